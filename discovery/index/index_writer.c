#include "discovery/index/index_writer.h"

#include "base/fault.h"
#include "discovery/index/keeper.h"
#include "discovery/index/merge.h"
#include "discovery/index/retired.h"

#include <sys/stat.h>

enum {
    MEMORY_BUDGET = 48 * 1000 * 1000,
    SHARD_MOST = 256 * 1000 * 1000,
    LOG_MOST = 64 * 1000 * 1000,
    COMMIT_EVERY = 2 * G_USEC_PER_SEC,
};

struct IndexWriter {
    Series *series;
    uint64_t cap;
    Shard *shard; /* the last, with what is not yet committed; NULL before the first */
    BlockWriter *blocks;
    Keeper *keeper;
    const SiteWords *site;
    Words *words;
    uint64_t words_entry;
    uint64_t cluster;
    bool words_fixed; /* both are, by what was committed before */
    Retirer *retirer;
    bool in_text; /* the open field is the item's text */

    Mark mark;             /* the last one given */
    bool past_mark;        /* an item was begun since */
    uint64_t entries;      /* that have added rows */
    int64_t pending_since; /* 0 with nothing to commit */
};

static bool open_last_shard(IndexWriter *writer, GError **error)
{
    g_clear_pointer(&writer->blocks, block_writer_free);
    g_clear_pointer(&writer->shard, shard_free);
    writer->shard = shard_open(writer->series, series_count(writer->series) - 1, error);
    writer->blocks = writer->shard ? block_writer_open(writer->shard, writer->cap, error) : NULL;
    return writer->blocks != NULL;
}

static bool load_words_entry(IndexWriter *writer, GError **error)
{
    g_autoptr(Shard) first = shard_load(series_part(writer->series, 0), error);
    writer->words_entry = first ? first->words_entry : 0;
    writer->cluster = first ? first->cluster : 0;
    writer->words_fixed = first && first->committed;
    return first != NULL;
}

IndexWriter *index_writer_open(const char *folder, uint64_t cap, GError **error)
{
    g_autoptr(IndexWriter) writer = g_new0(IndexWriter, 1);
    writer->cap = cap;
    index_writer_set_budget(writer, MEMORY_BUDGET);
    writer->series = series_open(folder, &SHARD_LAYOUT, true, error);
    if (!writer->series || (series_count(writer->series) &&
                            (!open_last_shard(writer, error) || !load_words_entry(writer, error))))
        return NULL;
    writer->retirer = retirer_new(writer->series);
    writer->mark = series_mark(writer->series);
    if (writer->shard && writer->shard->committed &&
        writer->shard->mark.position != writer->mark.position) {
        (void)shard_fail(writer->shard, "its place in the ledger", error);
        return NULL;
    }
    return g_steal_pointer(&writer);
}

void index_writer_set_budget(IndexWriter *writer, size_t bytes)
{
    index_writer_set_keeper(writer, own_keeper_new(bytes));
}

static void renew_words(IndexWriter *writer)
{
    g_clear_pointer(&writer->words, words_free);
    writer->words =
        words_new(WORDS_WITH_MARKERS, writer->site, writer->keeper->kind->take, writer->keeper);
}

void index_writer_set_keeper(IndexWriter *writer, Keeper *keeper)
{
    g_assert(!writer->pending_since);
    if (writer->keeper)
        writer->keeper->kind->free(writer->keeper);
    writer->keeper = keeper;
    renew_words(writer);
}

bool index_writer_cluster(const IndexWriter *writer, uint64_t *cluster)
{
    *cluster = writer->cluster;
    return writer->words_fixed;
}

bool index_writer_words_entry(const IndexWriter *writer, uint64_t *entry)
{
    *entry = writer->words_entry;
    return writer->words_fixed;
}

void index_writer_set_words(IndexWriter *writer, const SiteWords *site, uint64_t entry)
{
    g_assert(!writer->pending_since && (!writer->words_fixed || entry == writer->words_entry));
    writer->site = site;
    renew_words(writer);
    writer->words_entry = entry;
}

Mark index_writer_mark(const IndexWriter *writer)
{
    return series_mark(writer->series);
}

static bool shard_is_full(const IndexWriter *writer, bool *full, GError **error)
{
    uint64_t size = 0;
    if (writer->shard && !database_size(writer->shard->database, &size, error))
        return false;
    *full = !writer->shard || writer->shard->overflows->len > 0 ||
            size >= MIN(SHARD_MOST, writer->cap / 3);
    return true;
}

static bool start_shard(IndexWriter *writer, GError **error)
{
    return (!writer->shard ||
            database_run(writer->shard->database, "PRAGMA shrink_memory", error)) &&
           series_roll(writer->series, error) && open_last_shard(writer, error);
}

/* A transaction adds at most the file's size to the log, so the log must start out short. */
static bool shorten_log(const IndexWriter *writer, GError **error)
{
    Database *database = writer->shard->database;
    g_autofree char *path = g_strconcat(database_path(database), "-wal", NULL);
    struct stat status;
    if (stat(path, &status) == 0 && (uint64_t)status.st_size <= MIN(LOG_MOST, writer->cap / 8))
        return true;
    return database_flush(database, error);
}

static bool in_transaction(const IndexWriter *writer)
{
    return writer->shard && database_in_transaction(writer->shard->database);
}

static bool begin(IndexWriter *writer, GError **error)
{
    if (in_transaction(writer))
        return true;
    bool full = false;
    g_assert(!writer->words_fixed || writer->cluster == writer->keeper->cluster);
    if (!shard_is_full(writer, &full, error) ||
        !(full ? start_shard(writer, error) : shorten_log(writer, error)))
        return false;
    writer->keeper->shard = writer->shard;
    writer->keeper->blocks = writer->blocks;
    return series_begin(writer->series, error);
}

static void note_pending(IndexWriter *writer)
{
    if (!writer->pending_since)
        writer->pending_since = g_get_monotonic_time();
}

bool index_writer_begin_item(IndexWriter *writer, const Item *item, GError **error)
{
    writer->past_mark = true;
    note_pending(writer);
    return begin(writer, error) && shard_add_item(writer->shard, item, error);
}

bool index_writer_retire(IndexWriter *writer, uint64_t by, uint64_t entry, uint64_t number,
                         GError **error)
{
    writer->past_mark = true;
    note_pending(writer);
    return begin(writer, error) &&
           retirer_add(writer->retirer, writer->shard, by, (RowName){entry, number}, error);
}

static bool end_field(IndexWriter *writer, GError **error)
{
    if (!words_finish(writer->words, error))
        return false;
    if (!writer->in_text || writer->keeper->length == 0)
        return true;
    writer->in_text = false;
    return writer->keeper->kind->note_length(writer->keeper, error);
}

bool index_writer_begin_field(IndexWriter *writer, const char *field, Sink *text, GError **error)
{
    g_assert(writer->past_mark);
    if (!end_field(writer, error))
        return false;
    writer->in_text = g_str_equal(field, "text");
    writer->keeper->length = 0;
    *text = words_sink(writer->words);
    return writer->keeper->kind->select(writer->keeper, field, error);
}

bool index_writer_end_item(IndexWriter *writer, GError **error)
{
    return end_field(writer, error) && writer->keeper->kind->end_item(writer->keeper, error);
}

bool index_writer_advance(IndexWriter *writer, Mark mark, GError **error)
{
    if (mark.position != writer->mark.position)
        note_pending(writer);
    writer->mark = mark;
    /* To ask its size takes as long as to add a row, and a large shard can spare a few. */
    bool ask = writer->past_mark && ++writer->entries % MIN(1 + writer->cap / SHARD_MOST, 32) == 0;
    writer->past_mark = false;
    bool full = false;
    if (ask && in_transaction(writer) && !shard_is_full(writer, &full, error))
        return false;
    const Keeper *keeper = writer->keeper;
    bool due = full || keeper->spilled || keeper->kind->is_full(keeper, writer->cap / 4) ||
               g_get_monotonic_time() - writer->pending_since >= COMMIT_EVERY;
    return !due || index_writer_commit(writer, error);
}

bool index_writer_commit(IndexWriter *writer, GError **error)
{
    g_assert(!writer->past_mark);
    if (!writer->pending_since)
        return true;
    if (!begin(writer, error))
        return false;
    writer->shard->words_entry = writer->words_entry;
    writer->shard->cluster = writer->keeper->cluster;
    if (!writer->keeper->kind->flush(writer->keeper, error) ||
        !retirer_flush(writer->retirer, writer->shard, error) ||
        !merge_segments(writer->shard, writer->blocks, error) ||
        !block_writer_sync(writer->blocks, error) ||
        !shard_save(writer->shard, writer->mark, error) ||
        !series_commit(writer->series, writer->mark, error))
        return false;
    writer->keeper->spilled = false;
    writer->pending_since = 0;
    return true;
}

void index_writer_free(IndexWriter *writer)
{
    words_free(writer->words);
    writer->keeper->kind->free(writer->keeper);
    g_clear_pointer(&writer->retirer, retirer_free);
    g_clear_pointer(&writer->blocks, block_writer_free);
    g_clear_pointer(&writer->shard, shard_free);
    g_clear_pointer(&writer->series, series_free);
    g_free(writer);
}
