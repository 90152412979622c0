/*
 * The index as committed when it was opened, for reading. Writes nothing. Each row has a slot, a
 * number that holds while the index is open; slots ascend in the order indexed, with gaps.
 */
#pragma once
#include "base/series.h"
#include "discovery/index/tile.h"

#define SLOT_NONE UINT32_MAX

typedef struct Index Index;

/* With no shards it is empty, at position 0. FAULT_DAMAGED: it needs a rebuild. */
Index *index_open(const char *folder, GError **error);

/* Keeps these records' items out of the current ones for good. Call it first. */
bool index_hide(Index *index, const NumberSet *records, GError **error);

/* Makes the current items those that were so when the ledger had `position` entries. */
bool index_rewind(Index *index, uint64_t position, GError **error);

/* Makes them the items of the records captured by then, each in its newest reading. */
bool index_rewind_records(Index *index, uint64_t position, GError **error);

/* Makes the current items those of `slots` among all; with NULL, all again. */
bool index_confine(Index *index, const ItemSet *slots, GError **error);

/* What index_current gives when it is not confined. */
const ItemSet *index_unconfined(const Index *index);

Mark index_mark(const Index *index);

/* The ledger entry whose site words it was built with, or 0. False if nothing is committed. */
bool index_words_entry(const Index *index, uint64_t *entry);

size_t index_shard_count(const Index *index);

/* The slots of the rows that no later reading has replaced. */
const ItemSet *index_current(const Index *index);

/* The slots of the other rows that have been current since the ledger had `position` entries. */
ItemSet *index_replaced_since(const Index *index, uint64_t position, GError **error);

/* How many current rows have a reason. */
uint64_t index_exceptions(const Index *index);

/*
 * For the query engine: a shard as it was at the opening. Its items stay as they are, but a writer
 * may have merged its segments since, so load it again in a transaction before reading those.
 */
const struct Shard *index_shard(const Index *index, size_t number);

/* In the order of their slots. */
bool index_each(const Index *index, const ItemSet *slots, ItemFunc *each, void *context,
                GError **error);

/* Likewise, the tiles that have some of them. */
bool index_each_tile(const Index *index, const ItemSet *slots, TileFunc *each, void *context,
                     GError **error);

/* `item` borrows from `held`. */
bool index_read(const Index *index, uint32_t slot, GString *held, Item *item, GError **error);

/* Likewise, the current items that the ledger entry `since` or a later one describes. */
bool index_each_item(Index *index, bool only_exceptions, uint64_t since, ItemFunc *each,
                     void *context, GError **error);

void index_free(Index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Index, index_free)
