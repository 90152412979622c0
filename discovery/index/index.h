/* The index as committed when it was opened, for reading. Writes nothing. */
#pragma once
#include "base/series.h"
#include "discovery/index/item.h"

typedef struct Index Index;

/* With no shards it is empty, at position 0. FAULT_DAMAGED: it needs a rebuild. */
Index *index_open(const char *folder, GError **error);

Mark index_mark(const Index *index);
size_t index_shard_count(const Index *index);

/*
 * For the query engine: a shard as it was at the opening. Its items stay as they are, but a writer
 * may have merged its segments since, so load it again in a transaction before reading those.
 */
const struct Shard *index_shard(const Index *index, size_t number);

/* The item is borrowed for the call. False ends the listing with that error. */
typedef bool ItemFunc(void *context, const Item *item, GError **error);

/* In the order they were indexed: the items described by the ledger entry `since` or a later one.
 */
bool index_each_item(Index *index, bool only_exceptions, uint64_t since, ItemFunc *each,
                     void *context, GError **error);

bool index_count(Index *index, uint64_t *items, uint64_t *exceptions, GError **error);

void index_free(Index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Index, index_free)
