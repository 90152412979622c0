/* Has a worker read records and all that is inside them, and stores what it finds. */
#pragma once
#include "archive/settings.h"
#include "archive/writer.h"

/* Use it from one thread, which must outlive it. */
typedef struct Unpacker Unpacker;

/* The writer and its catalog are borrowed for its life. */
Unpacker *unpacker_new(Writer *writer, Catalog *catalog, const Settings *settings);

/*
 * Adds the extraction events of `records`, an array of Unread. After a failure the writer must not
 * commit: it would make evidence of objects that no event names.
 */
bool unpacker_run(Unpacker *unpacker, const GArray *records, GError **error);

/* How many of the items so far are not wholly searchable. */
uint64_t unpacker_exceptions(const Unpacker *unpacker);

void unpacker_free(Unpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unpacker, unpacker_free)
