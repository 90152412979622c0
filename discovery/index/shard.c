#include "discovery/index/shard.h"

#include "base/fault.h"
#include "base/message.h"
#include "discovery/index/row_fields.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

const SeriesLayout SHARD_LAYOUT = {
    .stem = "shard",
    .version = 7,
    .schema = "CREATE TABLE manifest(data BLOB); INSERT INTO manifest VALUES (x'');"
              "CREATE TABLE items(id INTEGER PRIMARY KEY, data BLOB);"
              "CREATE TABLE strips(id INTEGER PRIMARY KEY, data BLOB);"
              "CREATE TABLE retired(id INTEGER PRIMARY KEY, data BLOB);"
              "CREATE TABLE blocks(id INTEGER PRIMARY KEY, data BLOB)",
};

static uint64_t checksum(const Shard *shard, RowKind kind, uint64_t id, Slice bytes)
{
    uint64_t seed = kind == ROW_MANIFEST ? 0 : shard->salt + (id << 3 | kind);
    return GUINT64_TO_LE(XXH3_64bits_withSeed(bytes.data, bytes.size, seed));
}

void shard_seal(const Shard *shard, RowKind kind, uint64_t id, GString *row)
{
    uint64_t sum = checksum(shard, kind, id, slice_of_buffer(row));
    buffer_append(row, slice_of(&sum, sizeof sum));
}

bool shard_unseal(const Shard *shard, RowKind kind, uint64_t id, Slice *row)
{
    if (row->size < sizeof(uint64_t))
        return false;
    row->size -= sizeof(uint64_t);
    uint64_t sum = checksum(shard, kind, id, *row);
    return memcmp(row->data + row->size, &sum, sizeof sum) == 0;
}

bool shard_save(Shard *shard, Mark mark, GError **error)
{
    if (!shard_save_tile(shard, error))
        return false;
    shard->mark = mark;
    shard->committed = true;
    g_autoptr(GString) row = g_string_new(NULL);
    buffer_append(row, digest_slice(&mark.anchor));
    uint64_t head[] = {mark.position,      shard->salt,        shard->items,
                       shard->exceptions,  shard->next_block,  shard->segments->len,
                       shard->retirements, shard->words_entry, shard->cluster};
    put_numbers(row, head, G_N_ELEMENTS(head));
    list_append(row, slice_of_buffer(shard->voids));
    for (unsigned i = 0; i < shard->spreads->len; i++) {
        const Spread *at = &g_array_index(shard->spreads, Spread, i);
        put_numbers(row, (uint64_t[]){(uint64_t)at->low, (uint64_t)at->high, at->gaps}, 3);
    }
    for (unsigned i = 0; i < shard->segments->len; i++) {
        const Extent *at = &g_array_index(shard->segments, Extent, i);
        uint64_t extent[] = {at->first_block,    at->postings_size, at->dictionary_size,
                             at->directory_size, at->first_item,    at->last_item};
        put_numbers(row, extent, G_N_ELEMENTS(extent));
    }
    put_numbers(row, (const uint64_t *)shard->overflows->data, shard->overflows->len);
    shard_seal(shard, ROW_MANIFEST, 0, row);

    g_auto(Statement) update = database_statement(shard->database, "UPDATE manifest SET data = ?");
    statement_bind_bytes(&update, slice_of_buffer(row));
    return statement_run(&update, error);
}

static bool decode_manifest(Shard *shard, Slice row)
{
    uint64_t head[9], at[6];
    Slice voids;
    if (!shard_unseal(shard, ROW_MANIFEST, 0, &row) || !take_digest(&row, &shard->mark.anchor) ||
        !take_numbers(&row, head, G_N_ELEMENTS(head)) || !list_take(&row, &voids))
        return false;
    buffer_append(shard->voids, voids);
    shard->committed = true;
    shard->mark.position = head[0];
    shard->salt = head[1];
    shard->items = (uint32_t)head[2];
    shard->exceptions = (uint32_t)head[3];
    shard->next_block = head[4];
    shard->retirements = head[6];
    shard->words_entry = head[7];
    shard->cluster = head[8];
    for (uint64_t i = 0; i < (head[2] + STRIP_MOST - 1) / STRIP_MOST * TILE_SPREADS; i++) {
        if (!take_numbers(&row, at, 3))
            return false;
        g_array_append_vals(shard->spreads, &(Spread){(int64_t)at[0], (int64_t)at[1], at[2]}, 1);
    }
    for (uint64_t i = 0; i < head[5]; i++) {
        if (!take_numbers(&row, at, G_N_ELEMENTS(at)))
            return false;
        Extent extent = {at[0], at[1], at[2], at[3], (uint32_t)at[4], (uint32_t)at[5]};
        g_array_append_val(shard->segments, extent);
    }
    for (uint64_t first = 0; varint_take(&row, &first);)
        g_array_append_val(shard->overflows, first);
    return row.size == 0;
}

Shard *shard_load(Database *database, GError **error)
{
    g_autoptr(Shard) shard = g_new(Shard, 1);
    *shard = (Shard){.database = database,
                     .segments = g_array_new(false, false, sizeof(Extent)),
                     .overflows = g_array_new(false, false, sizeof(uint64_t)),
                     .voids = g_string_new(NULL),
                     .spreads = g_array_new(false, false, sizeof(Spread))};
    g_auto(Statement) row = database_statement(database, "SELECT data FROM manifest");
    bool sound = statement_step(&row) && (statement_bytes(&row, 0).size == 0 ||
                                          decode_manifest(shard, statement_bytes(&row, 0)));
    if (!statement_finish(&row, error) || !(sound || shard_fail(shard, "its manifest", error)))
        return NULL;
    if (!shard->committed)
        randombytes_buf(&shard->salt, sizeof shard->salt);
    return g_steal_pointer(&shard);
}

char *shard_overflow_path(const Shard *shard, size_t index)
{
    const char *path = database_path(shard->database);
    return g_strdup_printf("%.*s.%zu.db", (int)(strlen(path) - strlen(".db")), path, index + 1);
}

static bool check_overflows(const Shard *shard, GError **error)
{
    for (size_t i = 0; i < shard->overflows->len; i++) {
        g_autofree char *path = shard_overflow_path(shard, i);
        if (access(path, F_OK) < 0)
            return errno == ENOENT ? fail(error, FAULT_DAMAGED, "%s is missing", path)
                                   : fail_errno(error, "cannot open %s", path);
    }
    return true;
}

Shard *shard_open(const Series *series, size_t index, GError **error)
{
    g_autoptr(Shard) shard = shard_load(series_part(series, index), error);
    if (!shard)
        return NULL;
    /* The last may be ahead: a writer can have committed since the series was read. */
    uint64_t end = shard->committed ? shard->mark.position : series_start(series, index);
    bool fits = index + 1 < series_count(series) ? end == series_start(series, index + 1)
                                                 : end >= series_mark(series).position;
    if (!(fits || shard_fail(shard, "its manifest", error)) || !check_overflows(shard, error))
        return NULL;
    return g_steal_pointer(&shard);
}

void shard_free(Shard *shard)
{
    g_array_unref(shard->segments);
    g_array_unref(shard->overflows);
    g_string_free(shard->voids, true);
    g_array_unref(shard->spreads);
    if (shard->changed)
        tile_clear(shard->changed);
    g_free(shard->changed);
    g_free(shard);
}
