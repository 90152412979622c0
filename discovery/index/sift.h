/* Picks out items by their columns. Tiles that cannot have one, and so whole shards, stay unread.
 */
#pragma once
#include "discovery/index/index.h"

/* Ends included. */
typedef struct {
    int64_t low, high;
    bool unknown_too; /* TIMESTAMP_UNKNOWN passes */
} Between;

/* Each gives those of `among` that pass. */

ItemSet *index_between(const Index *index, TileColumn column, Between range, const ItemSet *among,
                       GError **error);

ItemSet *index_with_hash(const Index *index, HashKind kind, Slice hash, const ItemSet *among,
                         GError **error);

/* They are, or lie in, one of the records. */
ItemSet *index_in_records(const Index *index, const NumberSet *records, const ItemSet *among,
                          GError **error);

/* They are not wholly searchable. */
ItemSet *index_flawed(const Index *index, const ItemSet *among, GError **error);

/* The slot of the item of `among` with that id, or SLOT_NONE. */
bool index_find(const Index *index, uint64_t record, uint64_t number, const ItemSet *among,
                uint32_t *slot, GError **error);

/* Adds to `records` those that the items are or lie in. */
bool index_add_records(const Index *index, const ItemSet *slots, NumberSet *records,
                       GError **error);
