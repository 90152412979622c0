/* Takes destroyed records out of the index. Both are for its one writer, and may be repeated. */
#pragma once
#include "base/numberset.h"
#include "discovery/index/field_source.h"

/*
 * Voids their rows, and writes the segments that had their words again without them. Each shard
 * changes in one durable commit; one that has none of their items is not touched. Only a shard
 * whose postings are in a cluster uses `source`; those postings are left to cluster_purge.
 */
bool index_erase(const char *folder, uint64_t cap, const NumberSet *records,
                 const FieldSource *source, GError **error);

/* Then leaves none of their bytes in free pages, logs or unfinished files; see database_scrub. */
bool index_scrub(const char *folder, uint64_t cap, const char *scratch, GError **error);
