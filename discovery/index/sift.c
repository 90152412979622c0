#include "discovery/index/sift.h"

#include "base/timestamp.h"
#include "discovery/index/shard.h"

typedef struct {
    TileColumn column;
    Between range;
    const NumberSet *records;
    uint64_t sought, member; /* the least of those that is not below `sought` */
    ItemSet *found;
} Sifting;

static ItemSet *sift(const Index *index, const ItemSet *among, TileFunc *each, Sifting sifting,
                     GError **error)
{
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    sifting.found = found;
    return index_each_tile(index, among, each, &sifting, error) ? g_steal_pointer(&found) : NULL;
}

static bool is_between(Between range, int64_t value)
{
    return value == TIMESTAMP_UNKNOWN ? range.unknown_too
                                      : value >= range.low && value <= range.high;
}

static bool sift_by_range(void *context, Tile *tile, GError **error)
{
    const Sifting *sifting = context;
    Between range = sifting->range;
    uint64_t *found = sifting->found->words + tile->first_slot / 64;
    if (sifting->column < TILE_SPREADS) {
        Spread spread = tile_spread(tile, sifting->column);
        if ((spread.low > spread.high || spread.high < range.low || spread.low > range.high) &&
            !(spread.gaps && range.unknown_too))
            return true;
        if (spread.low >= range.low && spread.high <= range.high &&
            (!spread.gaps || range.unknown_too)) {
            memcpy(found, tile->rows->words, tile->rows->size * sizeof *found);
            return true;
        }
    }
    const Strip *strip = tile_strip(tile, sifting->column, error);
    for (uint32_t row = 0; strip && row < tile->rows->bound; row++)
        found[row / 64] |= (uint64_t)is_between(range, strip->values[row]) << row % 64;
    for (size_t i = 0; i < tile->rows->size; i++)
        found[i] &= tile->rows->words[i];
    return strip;
}

ItemSet *index_between(const Index *index, TileColumn column, Between range, const ItemSet *among,
                       GError **error)
{
    return sift(index, among, sift_by_range, (Sifting){column, .range = range}, error);
}

static ItemSet *with_value(const Index *index, TileColumn column, int64_t value,
                           const ItemSet *among, GError **error)
{
    return index_between(index, column, (Between){value, value, false}, among, error);
}

typedef struct {
    HashKind kind;
    Slice hash;
    ItemSet *found;
} Comparing;

static bool drop_if_other_hash(void *context, const Item *item, G_GNUC_UNUSED GError **error)
{
    const Comparing *comparing = context;
    if (!slice_equal(item_hash(item, comparing->kind), comparing->hash))
        itemset_remove(comparing->found, item->slot);
    return true;
}

ItemSet *index_with_hash(const Index *index, HashKind kind, Slice hash, const ItemSet *among,
                         GError **error)
{
    g_autoptr(ItemSet) found =
        with_value(index, (TileColumn)(TILE_HASHES + kind), tile_hash_value(hash), among, error);
    return found && index_each(index, found, drop_if_other_hash, &(Comparing){kind, hash, found},
                               error)
               ? g_steal_pointer(&found)
               : NULL;
}

static bool sift_by_records(void *context, Tile *tile, GError **error)
{
    Sifting *sifting = context;
    Spread spread = tile_spread(tile, TILE_RECORD);
    /* Tiles mostly ascend, so the member that was found for one serves the next too. */
    uint64_t low = (uint64_t)spread.low;
    if (low < sifting->sought || low > sifting->member) {
        sifting->sought = sifting->member = low;
        if (!numberset_next(sifting->records, &sifting->member))
            sifting->member = UINT64_MAX;
    }
    if (spread.low > spread.high || sifting->member > (uint64_t)spread.high)
        return true;
    const Strip *records = tile_strip(tile, TILE_RECORD, error);
    if (!records)
        return false;
    itemset_for_each (row, tile->rows)
        if (numberset_has(sifting->records, (uint64_t)records->values[row]))
            itemset_add(sifting->found, tile->first_slot + row);
    return true;
}

ItemSet *index_in_records(const Index *index, const NumberSet *records, const ItemSet *among,
                          GError **error)
{
    return sift(index, among, sift_by_records, (Sifting){.records = records}, error);
}

ItemSet *index_flawed(const Index *index, const ItemSet *among, GError **error)
{
    G_STATIC_ASSERT(TILE_IS_EXCEPTION > TILE_IS_CONTAINER);
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    Sifting sifting = {TILE_FLAGS, {TILE_IS_EXCEPTION, INT64_MAX, false}, .found = found};
    for (size_t i = 0; i < index_shard_count(index); i++)
        if (index_shard(index, i)->exceptions &&
            !shard_each_tile(index_shard(index, i), among, sift_by_range, &sifting, error))
            return NULL;
    return g_steal_pointer(&found);
}

bool index_find(const Index *index, uint64_t record, uint64_t number, const ItemSet *among,
                uint32_t *slot, GError **error)
{
    g_autoptr(ItemSet) found = with_value(index, TILE_RECORD, (int64_t)record, among, error);
    if (!found ||
        !itemset_replace(&found, with_value(index, TILE_NUMBER, (int64_t)number, found, error)))
        return false;
    *slot = itemset_is_empty(found) ? SLOT_NONE : itemset_next(found, 0);
    return true;
}

static bool note_records(void *records, Tile *tile, GError **error)
{
    const Strip *strip = tile_strip(tile, TILE_RECORD, error);
    if (!strip)
        return false;
    int64_t last = 0;
    itemset_for_each (row, tile->rows)
        if (strip->values[row] != last)
            numberset_add(records, (uint64_t)(last = strip->values[row]));
    return true;
}

bool index_add_records(const Index *index, const ItemSet *slots, NumberSet *records, GError **error)
{
    return index_each_tile(index, slots, note_records, records, error);
}
