/* Chooses, by the index, the items that are to be read again. */
#pragma once
#include "discovery/reading/rework.h"
#include "discovery/search/searcher.h"

/* An item is chosen if it passes every test that is given. Everything is borrowed. */
typedef struct {
    const char *query; /* its warnings become notices */
    const char *reason;
    const char *within; /* its record's path is this or below it */
    /* As worker_extractors gives them: it is an exception, or an older extractor read it. */
    const char *extractors;
    uint64_t since; /* this ledger entry or a later one describes it; not with `query` */
} Selection;

/* An array of ItemKey. With neither `query` nor `extractors`, only exceptions are looked at. */
GArray *selection_find(Searcher *searcher, const Selection *selection, GError **error);
