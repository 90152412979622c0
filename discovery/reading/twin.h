/* Finds an earlier reading of the same bytes, so that no content is read twice. */
#pragma once
#include "archive/catalog/catalog.h"
#include "discovery/reading/read_options.h"

typedef struct {
    Catalog *catalog;
    const ReadOptions *options;
    const WorkerSetup *setup;
    const char *extractors; /* as worker_extractors gives them */
    Event event;
} Twins;

/*
 * `found` says whether there is a reading that has no children, would come out the same today, and
 * whose text can be read back. `twin` is good until the next call.
 */
bool twins_find(Twins *twins, const ItemDetail *item, bool ocr, ItemDetail *twin, bool *found,
                GError **error);
