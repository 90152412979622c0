/*
 * What searches filter, sort and count by, kept by columns so that millions of items are read in
 * milliseconds. A tile is up to STRIP_MOST neighbouring items of a shard, with a strip a column.
 */
#pragma once
#include "discovery/index/item.h"
#include "discovery/index/itemset.h"
#include "discovery/index/strip.h"

/* A destroyed item has no value in any. */
typedef enum {
    TILE_RECORD,
    TILE_MEASURES, /* one for each Measure */
    TILE_DATE = TILE_MEASURES + MEASURE_DATE,
    TILE_CAPTURED = TILE_MEASURES + MEASURES,
    TILE_MODIFIED,
    TILE_EFFECTIVE,
    TILE_EPOCH,
    TILE_NUMBER,
    TILE_PARENT,
    TILE_SIZE,
    TILE_FLAGS,
    TILE_HASHES,                            /* one for each HashKind, as by tile_hash_value */
    TILE_TYPE = TILE_HASHES + HASH_MD5 + 1, /* from here on, texts */
    TILE_LANGUAGE,
    TILE_SOURCE,
    TILE_CUSTODIAN, /* as captured */
    TILE_COLUMNS
} TileColumn;

enum { TILE_IS_CONTAINER = 1, TILE_IS_EXCEPTION = 2 };

/* The manifest has the Spread of the first columns, so that a tile can be passed over unread. */
#define TILE_SPREADS (TILE_DATE + 1)

/* Enough of a hash to leave few rows to be read. */
static inline int64_t tile_hash_value(Slice hash)
{
    return hash.size < 2 ? 0 : hash.data[0] << 7 | hash.data[1] >> 1;
}

typedef struct Tile {
    const struct Shard *shard;
    uint32_t number; /* in its shard */
    uint32_t first_slot;
    ItemSet *rows;               /* those that are wanted; a row's slot is first_slot more */
    Strip *strips[TILE_COLUMNS]; /* use tile_strip */
    uint32_t loaded;             /* a bit for each column */
} Tile;

void tile_clear(Tile *tile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tile, tile_clear)

/* Reads it the first time. It is borrowed for as long as the tile. */
const Strip *tile_strip(Tile *tile, TileColumn column, GError **error);

/* For a column below TILE_SPREADS. It covers the rows that are not wanted too. */
Spread tile_spread(const Tile *tile, TileColumn column);

/* False ends the listing with that error. */
typedef bool TileFunc(void *context, Tile *tile, GError **error);

/* In order, the tiles that have some of `slots`. It holds no lock while `each` runs. */
bool shard_each_tile(const struct Shard *shard, const ItemSet *slots, TileFunc *each, void *context,
                     GError **error);

/* For the shard's writer: gives a place, which may be the next, an item's values, or else none. */
bool shard_set_cells(struct Shard *shard, uint32_t place, const Item *item, GError **error);

/* Writes what that has changed, in the caller's transaction. */
bool shard_save_tile(struct Shard *shard, GError **error);
