#include "discovery/index/blocks.h"

#include "base/fault.h"
#include "base/file.h"

/* With its checksum a block fills one page of the database, so a small read costs one. */
enum { BLOCK_SIZE = 4040, BLOCKS_CACHED = 61 };

struct BlockWriter {
    Shard *shard;
    uint64_t cap;
    Database *overflow; /* the one being filled */
    GString *block;
    uint64_t sure; /* how many more of this run fit into the open file without asking */
};

static bool remove_leftovers(const Shard *shard, GError **error)
{
    size_t end = shard->overflows->len;
    for (;; end++) {
        g_autofree char *path = shard_overflow_path(shard, end);
        if (access(path, F_OK) < 0)
            break;
    }
    /* From the last, so that a kill here leaves a run that the next writer finds. */
    while (end-- > shard->overflows->len) {
        g_autofree char *path = shard_overflow_path(shard, end);
        if (!database_remove(path, error))
            return false;
    }
    return true;
}

BlockWriter *block_writer_open(Shard *shard, uint64_t cap, GError **error)
{
    if (!remove_leftovers(shard, error))
        return NULL;
    BlockWriter *writer = g_new(BlockWriter, 1);
    *writer = (BlockWriter){.shard = shard, .cap = cap, .block = g_string_new(NULL)};
    return writer;
}

bool block_writer_sync(BlockWriter *writer, GError **error)
{
    g_autoptr(Database) overflow = g_steal_pointer(&writer->overflow);
    if (!overflow)
        return true;
    g_autofree char *folder = g_path_get_dirname(database_path(overflow));
    return database_run(overflow, "COMMIT", error) && database_flush(overflow, error) &&
           folder_sync(folder, error);
}

static bool start_overflow(BlockWriter *writer, GError **error)
{
    Shard *shard = writer->shard;
    g_autofree char *path = shard_overflow_path(shard, shard->overflows->len);
    if (!block_writer_sync(writer, error) || !database_remove(path, error))
        return false;
    g_array_append_val(shard->overflows, shard->next_block);
    writer->overflow = database_open(path, true, error);
    return writer->overflow &&
           database_run(writer->overflow,
                        "BEGIN; CREATE TABLE blocks(id INTEGER PRIMARY KEY, data BLOB)", error);
}

/* While a log is moved into its file, what it holds is there twice; and it may start at an eighth.
 */
static uint64_t file_most(const BlockWriter *writer)
{
    return writer->cap / 5 * 2;
}

bool block_writer_has_room(BlockWriter *writer, uint64_t size, bool *room, GError **error)
{
    uint64_t used = 0;
    if (!database_size(writer->shard->database, &used, error))
        return false;
    /* The margin is for SQLite's own bytes and the last, partly filled block. */
    *room = writer->shard->overflows->len == 0 &&
            used + size + size / 8 + 2 * BLOCK_SIZE <= file_most(writer);
    return true;
}

static Database *open_file(const BlockWriter *writer)
{
    return writer->overflow ? writer->overflow : writer->shard->database;
}

/* To ask a file's size takes as long as to add a block. */
static bool make_room(BlockWriter *writer, GError **error)
{
    if (writer->sure) {
        writer->sure--;
        return true;
    }
    bool closed = !writer->overflow && writer->shard->overflows->len;
    uint64_t used = 0;
    if (!database_size(open_file(writer), &used, error))
        return false;
    if (closed || used + BLOCK_SIZE > file_most(writer))
        return start_overflow(writer, error);
    writer->sure = (file_most(writer) - used) / (4 * BLOCK_SIZE);
    return true;
}

static bool write_block(BlockWriter *writer, GError **error)
{
    Shard *shard = writer->shard;
    if (!make_room(writer, error))
        return false;
    shard_seal(shard, ROW_BLOCK, shard->next_block, writer->block);
    g_auto(Statement) insert =
        database_statement(open_file(writer), "INSERT INTO blocks VALUES (?, ?)");
    statement_bind_count(&insert, shard->next_block++);
    statement_bind_bytes(&insert, slice_of_buffer(writer->block));
    bool written = statement_run(&insert, error);
    g_string_truncate(writer->block, 0);
    return written;
}

bool block_writer_add(BlockWriter *writer, Slice bytes, GError **error)
{
    while (bytes.size) {
        Slice part = slice_first(bytes, BLOCK_SIZE - writer->block->len);
        buffer_append(writer->block, part);
        bytes = slice_from(bytes, part.size);
        if (writer->block->len == BLOCK_SIZE && !write_block(writer, error))
            return false;
    }
    return true;
}

bool block_writer_end_run(BlockWriter *writer, GError **error)
{
    bool written = writer->block->len == 0 || write_block(writer, error);
    writer->sure = 0;
    return written;
}

static uint64_t last_block(const Extent *extent)
{
    return extent->first_block + (extent_size(extent) - 1) / BLOCK_SIZE;
}

bool block_writer_drop(BlockWriter *writer, const Extent *extent, GError **error)
{
    g_auto(Statement) drop =
        database_statement(writer->shard->database, "DELETE FROM blocks WHERE id BETWEEN ? AND ?");
    statement_bind_count(&drop, extent->first_block);
    statement_bind_count(&drop, last_block(extent));
    return statement_run(&drop, error);
}

static bool scrub_overflow(const char *path, const NumberSet *used, const char *scratch,
                           GError **error)
{
    g_autoptr(Database) overflow = database_open(path, true, error);
    if (!overflow || !database_begin_erasure(overflow, error))
        return false;
    g_auto(Statement) drop =
        database_statement(overflow, "DELETE FROM blocks WHERE NOT has(?, id)");
    statement_bind_set(&drop, used);
    return statement_run(&drop, error) && database_commit_erasure(overflow, error) &&
           database_scrub(overflow, scratch, error);
}

bool blocks_scrub(const Shard *shard, const char *scratch, GError **error)
{
    g_autoptr(NumberSet) used = numberset_new();
    for (unsigned i = 0; i < shard->segments->len; i++) {
        const Extent *extent = &g_array_index(shard->segments, Extent, i);
        for (uint64_t id = extent->first_block; id <= last_block(extent); id++)
            numberset_add(used, id);
    }
    for (size_t i = 0; i < shard->overflows->len; i++) {
        g_autofree char *path = shard_overflow_path(shard, i);
        if (!scrub_overflow(path, used, scratch, error))
            return false;
    }
    return true;
}

void block_writer_free(BlockWriter *writer)
{
    g_clear_pointer(&writer->overflow, database_free);
    g_string_free(writer->block, true);
    g_free(writer);
}

typedef struct {
    uint64_t id;
    size_t size; /* 0 while the slot is empty */
    uint8_t *data;
} CachedBlock;

struct BlockReader {
    const Shard *shard;
    Database *overflow; /* only one is open, however many there are */
    size_t overflow_index;
    CachedBlock cache[BLOCKS_CACHED];
};

BlockReader *block_reader_new(const Shard *shard)
{
    BlockReader *reader = g_new0(BlockReader, 1);
    reader->shard = shard;
    return reader;
}

static Database *file_of_block(BlockReader *reader, uint64_t id, GError **error)
{
    const GArray *firsts = reader->shard->overflows;
    size_t count = 0;
    while (count < firsts->len && g_array_index(firsts, uint64_t, count) <= id)
        count++;
    if (count == 0)
        return reader->shard->database;
    if (!reader->overflow || reader->overflow_index != count - 1) {
        g_clear_pointer(&reader->overflow, database_free);
        reader->overflow_index = count - 1;
        g_autofree char *path = shard_overflow_path(reader->shard, count - 1);
        reader->overflow = database_open(path, false, error);
    }
    return reader->overflow;
}

static bool fetch(BlockReader *reader, uint64_t id, CachedBlock *slot, GError **error)
{
    Database *file = file_of_block(reader, id, error);
    if (!file)
        return false;
    g_auto(Statement) select = database_statement(file, "SELECT data FROM blocks WHERE id = ?");
    statement_bind_count(&select, id);
    Slice row = statement_step(&select) ? statement_bytes(&select, 0) : (Slice){0};
    if (!shard_unseal(reader->shard, ROW_BLOCK, id, &row) || row.size > BLOCK_SIZE)
        return statement_finish(&select, error) &&
               fail(error, FAULT_DAMAGED, "%s is damaged (a block of words)", database_path(file));
    *slot = (CachedBlock){id, row.size, slot->data ? slot->data : g_malloc(BLOCK_SIZE)};
    memcpy(slot->data, row.data, row.size);
    return statement_finish(&select, error);
}

bool block_reader_read(BlockReader *reader, const Extent *extent, uint64_t offset, uint64_t size,
                       GString *out, GError **error)
{
    if (offset > extent_size(extent) || size > extent_size(extent) - offset)
        return shard_fail(reader->shard, "a segment's size", error);
    while (size) {
        uint64_t id = extent->first_block + offset / BLOCK_SIZE;
        CachedBlock *slot = &reader->cache[id % BLOCKS_CACHED];
        if ((slot->size == 0 || slot->id != id) && !fetch(reader, id, slot, error))
            return false;
        size_t start = offset % BLOCK_SIZE, part = MIN(size, BLOCK_SIZE - start);
        if (start + part > slot->size)
            return shard_fail(reader->shard, "a segment's size", error);
        buffer_append(out, slice_of(slot->data + start, part));
        offset += part;
        size -= part;
    }
    return true;
}

void block_reader_free(BlockReader *reader)
{
    g_clear_pointer(&reader->overflow, database_free);
    for (size_t i = 0; i < BLOCKS_CACHED; i++)
        g_free(reader->cache[i].data);
    g_free(reader);
}
