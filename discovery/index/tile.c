#include "discovery/index/tile.h"

#include "base/fault.h"
#include "base/timestamp.h"
#include "discovery/index/shard.h"

/* A column's strips lie together, since most are so small that dozens share a page. */
static uint64_t row_id(const Tile *tile, TileColumn column)
{
    return (uint64_t)column << 20 | tile->number;
}

static int64_t none_in(TileColumn column)
{
    return column >= TILE_MEASURES && column <= TILE_EFFECTIVE ? TIMESTAMP_UNKNOWN : 0;
}

static uint32_t rows_in(const Shard *shard, uint32_t number)
{
    return MIN(shard->items - number * STRIP_MOST, STRIP_MOST);
}

/* It may have more items than the shard had when it was opened. */
static bool read_strip(const Tile *tile, TileColumn column, Strip *strip, GError **error)
{
    const Shard *shard = tile->shard;
    if (tile->number >= shard->spreads->len / TILE_SPREADS) {
        strip->count = 0;
        g_ptr_array_set_size(strip->texts, 1);
        return true;
    }
    g_auto(Statement) select =
        database_statement(shard->database, "SELECT data FROM strips WHERE id = ?");
    statement_bind_count(&select, row_id(tile, column));
    Slice row = statement_step(&select) ? statement_bytes(&select, 0) : (Slice){0};
    bool sound = shard_unseal(shard, ROW_STRIP, row_id(tile, column), &row) &&
                 strip_decode(strip, row, column >= TILE_TYPE) &&
                 strip->count >= rows_in(shard, tile->number);
    return statement_finish(&select, error) &&
           (sound || shard_fail(shard, "a column of its items", error));
}

const Strip *tile_strip(Tile *tile, TileColumn column, GError **error)
{
    if (!tile->strips[column])
        tile->strips[column] = strip_new(none_in(column));
    if (!(tile->loaded >> column & 1) && !read_strip(tile, column, tile->strips[column], error))
        return NULL;
    tile->loaded |= 1U << column;
    return tile->strips[column];
}

Spread tile_spread(const Tile *tile, TileColumn column)
{
    return g_array_index(tile->shard->spreads, Spread, tile->number * TILE_SPREADS + column);
}

void tile_clear(Tile *tile)
{
    for (TileColumn column = 0; column < TILE_COLUMNS; column++)
        g_clear_pointer(&tile->strips[column], strip_free);
    g_free(tile->rows);
}

bool shard_each_tile(const Shard *shard, const ItemSet *slots, TileFunc *each, void *context,
                     GError **error)
{
    g_auto(Tile) tile = {shard, .rows = itemset_new(STRIP_MOST)};
    for (; (uint64_t)tile.number * STRIP_MOST < shard->items; tile.number++) {
        tile.first_slot = shard->first_slot + tile.number * STRIP_MOST;
        tile.loaded = 0;
        tile.rows->bound = rows_in(shard, tile.number);
        tile.rows->size = (tile.rows->bound + 63) / 64;
        memcpy(tile.rows->words, slots->words + tile.first_slot / 64,
               tile.rows->size * sizeof(uint64_t));
        if (!itemset_is_empty(tile.rows) && !each(context, &tile, error))
            return false;
    }
    return true;
}

bool shard_save_tile(Shard *shard, GError **error)
{
    Tile *tile = shard->changed;
    if (!tile || !tile->loaded)
        return true;
    g_array_set_size(shard->spreads, MAX(shard->spreads->len, (tile->number + 1) * TILE_SPREADS));
    g_autoptr(GString) row = g_string_new(NULL);
    for (TileColumn column = 0; column < TILE_COLUMNS; column++) {
        if (column < TILE_SPREADS)
            g_array_index(shard->spreads, Spread, tile->number * TILE_SPREADS + column) =
                strip_spread(tile->strips[column]);
        strip_encode(tile->strips[column], g_string_truncate(row, 0));
        shard_seal(shard, ROW_STRIP, row_id(tile, column), row);
        g_auto(Statement) put =
            database_statement(shard->database, "REPLACE INTO strips VALUES (?, ?)");
        statement_bind_count(&put, row_id(tile, column));
        statement_bind_bytes(&put, slice_of_buffer(row));
        if (!statement_run(&put, error))
            return false;
    }
    tile->loaded = 0;
    return true;
}

static Tile *tile_to_change(Shard *shard, uint32_t number, GError **error)
{
    if (!shard->changed)
        shard->changed = g_memdup2(&(Tile){.shard = shard}, sizeof(Tile));
    Tile *tile = shard->changed;
    if (tile->loaded && tile->number == number)
        return tile;
    if (!shard_save_tile(shard, error))
        return NULL;
    tile->number = number;
    for (TileColumn column = 0; column < TILE_COLUMNS; column++) {
        if (!tile_strip(tile, column, error)) {
            tile->loaded = 0;
            return NULL;
        }
    }
    return tile;
}

static void values_of(const Item *item, Strip *const *strips, int64_t values[TILE_COLUMNS])
{
    static const Provenance unknown = {0, TIMESTAMP_UNKNOWN, TIMESTAMP_UNKNOWN,
                                       .effective = TIMESTAMP_UNKNOWN};
    const Provenance *provenance = item->provenance ? item->provenance : &unknown;
    values[TILE_RECORD] = (int64_t)item->record;
    memcpy(values + TILE_MEASURES, item->measures, sizeof item->measures);
    values[TILE_CAPTURED] = provenance->captured;
    values[TILE_MODIFIED] = provenance->modified;
    values[TILE_EFFECTIVE] = provenance->effective;
    values[TILE_EPOCH] = (int64_t)provenance->epoch;
    values[TILE_NUMBER] = (int64_t)item->number;
    values[TILE_PARENT] = (int64_t)item->parent;
    values[TILE_SIZE] = (int64_t)item->size;
    values[TILE_FLAGS] =
        (item->container ? TILE_IS_CONTAINER : 0) | (item->reason ? TILE_IS_EXCEPTION : 0);
    values[TILE_HASHES + HASH_SHA256] = tile_hash_value(digest_slice(&item->sha256));
    values[TILE_HASHES + HASH_SHA1] = tile_hash_value(item->sha1);
    values[TILE_HASHES + HASH_MD5] = tile_hash_value(item->md5);
    values[TILE_TYPE] = strip_intern(strips[TILE_TYPE], item->type);
    values[TILE_LANGUAGE] = strip_intern(strips[TILE_LANGUAGE], item->language);
    values[TILE_SOURCE] = strip_intern(strips[TILE_SOURCE], provenance->source);
    values[TILE_CUSTODIAN] = strip_intern(strips[TILE_CUSTODIAN], provenance->custodian);
}

bool shard_set_cells(Shard *shard, uint32_t place, const Item *item, GError **error)
{
    Tile *tile = tile_to_change(shard, place / STRIP_MOST, error);
    if (!tile)
        return false;
    int64_t values[TILE_COLUMNS];
    if (item)
        values_of(item, tile->strips, values);
    uint32_t row = place % STRIP_MOST;
    for (TileColumn column = 0; column < TILE_COLUMNS; column++) {
        Strip *strip = tile->strips[column];
        strip->values[row] = item ? values[column] : strip->none;
        strip->count = MAX(strip->count, row + 1);
    }
    return true;
}
