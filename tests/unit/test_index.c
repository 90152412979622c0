#include "base/file.h"
#include "discovery/index/shard.h"
#include "tests/unit/search_fixture.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static char *path_of(const char *name)
{
    return g_build_filename(index_folder(), name, NULL);
}

static void assert_files_under(uint64_t cap)
{
    g_autoptr(GPtrArray) names = folder_list(index_folder(), NULL);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *path = path_of(names->pdata[i]);
        struct stat status;
        g_assert_cmpint(stat(path, &status), ==, 0);
        g_assert_cmpuint((uint64_t)status.st_size, <=, cap);
    }
}

static char *unique_words(unsigned first, unsigned count)
{
    GString *text = g_string_new(NULL);
    for (uint64_t i = first; i < first + count; i++)
        g_string_append_printf(text, "%016" G_GINT64_MODIFIER "x ", i * 0x9e3779b97f4a7c15);
    return g_string_free(text, false);
}

/* Leaves the item begun. */
static void write_large_item(IndexWriter *writer, uint64_t record, unsigned thousands)
{
    Item item = plain_item(record);
    Sink sink;
    assert_ok(index_writer_begin_item(writer, &item, &error) &&
              index_writer_begin_field(writer, "text", &sink, &error) &&
              sink_write(sink, slice_of_text("first "), &error));
    for (unsigned i = 0; i < thousands; i++) {
        g_autofree char *words = unique_words(i * 1000, 1000);
        assert_ok(sink_write(sink, slice_of_text(words), &error));
        if (i % 20 == 0)
            assert_files_under(SMALL_CAP);
    }
    assert_ok(sink_write(sink, slice_of_text("last"), &error));
}

static void add_large_item(IndexWriter *writer, uint64_t record, unsigned thousands)
{
    write_large_item(writer, record, thousands);
    assert_ok(index_writer_end_item(writer, &error) &&
              index_writer_advance(writer, (Mark){.position = record + 1}, &error));
    commit(writer);
}

static void test_no_shards_is_empty(void)
{
    g_autoptr(Index) index = open_index();
    g_assert_cmpuint(index_mark(index).position, ==, 0);
    assert_hits(index, "NOT a", "");
}

static bool check_exception(void *seen, const Item *item, G_GNUC_UNUSED GError **error)
{
    g_assert_true(item->record == 1 && item->number == 2 && item->parent == 3);
    g_assert_true(item->extraction == 4 && item->size == 5 && item->measures[MEASURE_DATE] == -6);
    g_assert_cmpuint(item->sha256.bytes[31], ==, 7);
    g_assert_cmpstr(item->name, ==, "a\xff");
    g_assert_cmpstr(item->type, ==, "x/y");
    g_assert_cmpstr(item->reason, ==, "corrupt");
    g_assert_cmpstr(item->message, ==, "cut short");
    ++*(int *)seen;
    return true;
}

static void test_items_come_back_as_given(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    add_text(writer, 0, "a");
    add_item(writer,
             (Item){.record = 1,
                    .number = 2,
                    .parent = 3,
                    .extraction = 4,
                    .name = "a\xff",
                    .type = "x/y",
                    .sha256 = {{[31] = 7}},
                    .size = 5,
                    .measures = {-6},
                    .extractor = "x/1",
                    .copied = true,
                    .reason = "corrupt",
                    .message = "cut short"},
             (const char *[]){NULL});
    Mark mark = {9, digest_of(slice_of_text("anchor"))};
    assert_ok(index_writer_advance(writer, mark, &error));
    commit(writer);

    g_autoptr(Index) index = open_index();
    int seen = 0;
    uint64_t items = 0, exceptions = 0;
    assert_ok(index_each_item(index, true, 0, check_exception, &seen, &error));
    items = itemset_count(index_current(index));
    exceptions = index_exceptions(index);
    g_assert_true(seen == 1 && items == 2 && exceptions == 1);
    Mark found = index_mark(index);
    g_assert_true(found.position == 9 && digest_equal(&found.anchor, &mark.anchor));
}

static void test_far_apart_items_and_words(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    g_autofree char *filler = repeated("x ", 20000);
    g_autofree char *text = g_strconcat("a ", filler, "a b", NULL);
    for (unsigned i = 0; i <= 17000; i++)
        add_text(writer, i, i == 0 || i == 200 || i == 17000 ? text : "");
    commit(writer);
    g_autoptr(Index) index = open_index();
    assert_hits(index, "a W/20001 a AND a b", "0 200 17000");
    assert_hits(index, "a W/20000 a", "");
}

static void test_item_far_larger_than_the_cap(void)
{
    g_autoptr(IndexWriter) writer = open_writer(SMALL_CAP);
    add_text(writer, 0, "before");
    add_large_item(writer, 1, 1200);
    add_text(writer, 2, "after");
    commit(writer);

    assert_files_under(SMALL_CAP);
    g_autoptr(Index) index = open_index();
    g_assert_cmpuint(index_shard(index, 0)->overflows->len, >, 15);
    assert_hits(index, "before OR after", "0 2");
    assert_hits(index, "first PRE/1200001 last", "1");
    assert_hits(index, "first PRE/1200000 last", "");
}

static void test_small_commits_are_merged_under_the_cap(void)
{
    g_autoptr(IndexWriter) writer = open_writer(SMALL_CAP);
    g_autofree char *name = repeated("n", 2100);
    for (unsigned i = 0; i < 400; i++) {
        g_autofree char *text = unique_words(i * 20, 40);
        Item item = plain_item(i);
        item.name = i > 300 ? name : "";
        add_item(writer, item, (const char *[]){"text", text, NULL});
        commit(writer);
        assert_files_under(SMALL_CAP);
    }

    g_autoptr(Index) index = open_index();
    g_assert_cmpuint(index_shard_count(index), >, 1);
    g_assert_cmpuint(index_shard(index, 0)->segments->len, <, 24);
    g_autofree char *phrase = unique_words(100, 20);
    assert_hits(index, phrase, "4 5");
}

static void test_uncommitted_work_leaves_no_trace(void)
{
    g_autoptr(IndexWriter) writer = open_writer(SMALL_CAP);
    index_writer_set_budget(writer, SMALL_CAP);
    add_text(writer, 0, "kept");
    commit(writer);
    write_large_item(writer, 1, 150);
    g_clear_pointer(&writer, index_writer_free);
    g_autofree char *leftover = path_of("shard-000001.2.db");
    g_assert_true(g_file_test(leftover, G_FILE_TEST_EXISTS));

    g_autoptr(Index) before = open_index();
    assert_hits(before, "kept OR first", "0");
    writer = open_writer(SMALL_CAP);
    g_assert_cmpuint(index_writer_mark(writer).position, ==, 1);
    g_assert_false(g_file_test(leftover, G_FILE_TEST_EXISTS));
    add_large_item(writer, 1, 60);
    g_autoptr(Index) after = open_index();
    assert_hits(after, "first W/60001 last", "1");
}

static bool write_while_listing(void *writer, G_GNUC_UNUSED const Item *item,
                                G_GNUC_UNUSED GError **error)
{
    for (int i = 0; i < 20; i++) {
        add_text(writer, index_writer_mark(writer).position, "a b");
        commit(writer);
        assert_files_under(SMALL_CAP);
    }
    return true;
}

static void test_reader_keeps_its_view_and_holds_up_no_writer(void)
{
    g_autoptr(IndexWriter) writer = open_writer(SMALL_CAP);
    for (unsigned i = 0; i < 3; i++) {
        add_text(writer, i, "a b");
        commit(writer);
    }
    g_autoptr(Index) index = open_index();

    assert_ok(index_each(index, index_current(index), write_while_listing, writer, &error));

    g_assert_cmpuint(index_writer_mark(writer).position, ==, 63);
    assert_hits(index, "a b", "0 1 2");
    assert_hits(index, "NOT c", "0 1 2");
}

static void test_a_sweep_goes_on_after_its_segments_were_merged(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    g_autofree char *text = unique_words(0, 2000);
    add_item(writer, plain_item(0), (const char *[]){"name", "first", "text", text, NULL});
    commit(writer);
    g_autoptr(Index) index = open_index();
    g_autoptr(Sweep) sweep = sweep_new(index);
    for (unsigned i = 1; i < 20; i++) {
        g_autoptr(Query) query = query_parse(i < 19 ? "name:first" : "text:f*", NULL, NULL);
        g_autoptr(ItemSet) hits = NULL;
        assert_ok(hits = hits_find(sweep, query, index_current(index), &(Judge){0}, &error));
        g_assert_cmpuint(itemset_count(hits), ==, 1);
        add_text(writer, i, text);
        commit(writer);
    }
}

static void *write_many(void *writer)
{
    g_autofree char *text = unique_words(0, 100);
    for (unsigned i = 1; i < 500; i++) {
        add_text(writer, i, text);
        commit(writer);
    }
    return NULL;
}

static void test_readers_beside_a_running_writer(void)
{
    g_autoptr(IndexWriter) writer = open_writer(SMALL_CAP);
    g_autofree char *text = unique_words(0, 2);
    g_autoptr(Query) query = query_parse(text, NULL, NULL);
    add_text(writer, 0, text);
    commit(writer);
    GThread *thread = g_thread_new("writer", write_many, writer);
    for (uint64_t count = 0; count < 500;) {
        g_autoptr(Index) index = open_index();
        g_autoptr(ItemSet) hits = NULL;
        g_autoptr(Sweep) sweep = sweep_new(index);
        assert_ok(hits = hits_find(sweep, query, index_current(index), &(Judge){0}, &error));
        count = itemset_count(hits);
        g_assert_cmpuint(count, ==, index_mark(index).position);
    }
    g_thread_join(thread);
}

static char *search_afresh(const char *text, GError **error)
{
    g_autoptr(Index) index = index_open(index_folder(), error);
    return index ? try_search(index, text, NULL, error) : NULL;
}

static void assert_damaged(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(search_afresh("a b OR first", &error));
    g_assert_error(error, FAULT, FAULT_DAMAGED);
}

static void write_small_index(void)
{
    g_autoptr(IndexWriter) writer = open_writer(SMALL_CAP);
    for (unsigned i = 0; i < 3; i++) {
        add_text(writer, i, "a b");
        commit(writer);
    }
}

static void test_lost_or_changed_rows_are_damage(void)
{
    static const char *const harms[] = {
        "DELETE FROM blocks WHERE id = 1",
        "UPDATE blocks SET data = (SELECT data FROM blocks WHERE id = 0)",
        "UPDATE blocks SET data = substr(data, 2)",
        "DELETE FROM items WHERE id = 1",
        "DELETE FROM items WHERE id = 2",
        "UPDATE items SET data = NULL",
        "DELETE FROM manifest",
        "UPDATE manifest SET data = x''",
        "UPDATE range SET position = 7",
        "DROP TABLE blocks",
    };
    g_autofree char *path = path_of("shard-000001.db");
    for (size_t i = 0; i < G_N_ELEMENTS(harms); i++) {
        assert_ok(database_remove(path, &error));
        write_small_index();
        g_autoptr(Database) database = database_open(path, true, NULL);
        assert_ok(database_run(database, harms[i], &error));
        assert_damaged();
    }
}

static void test_missing_overflow_file_is_damage(void)
{
    g_autoptr(IndexWriter) writer = open_writer(SMALL_CAP);
    add_large_item(writer, 0, 40);
    g_autofree char *path = path_of("shard-000001.1.db");
    g_assert_cmpint(unlink(path), ==, 0);
    assert_damaged();
}

static void test_changed_byte_never_changes_the_hits(void)
{
    write_small_index();
    g_autofree char *path = path_of("shard-000001.db");
    g_autoptr(GString) file = file_load(path, SMALL_CAP, NULL);
    g_auto(Fd) fd = open(path, O_WRONLY | O_CLOEXEC);
    unsigned noticed = 0;
    /* SQLite's own header comes first, and most of each page is unused. */
    for (size_t at = 100; at < file->len; at++) {
        if (!file->str[at])
            continue;
        char changed = (char)(file->str[at] ^ 1 << at % 8);
        assert_ok(file_write_at(fd, slice_of(&changed, 1), at, path, &error));
        g_autoptr(GError) cause = NULL;
        g_autofree char *hits = search_afresh("a b", &cause);
        if (hits)
            g_assert_cmpstr(hits, ==, "0 1 2");
        else
            g_assert_error(cause, FAULT, FAULT_DAMAGED);
        noticed += !hits;
        assert_ok(file_write_at(fd, slice_of(file->str + at, 1), at, path, &error));
    }
    g_assert_cmpuint(noticed, >, 200);
}

/* Root writes whatever the modes say, unless it lays that power down. */
static void obey_modes(bool obey)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct powers[_LINUX_CAPABILITY_U32S_3] = {0};
    g_assert_cmpint(syscall(SYS_capget, &header, powers), ==, 0);
    powers[0].effective = powers[0].permitted & ~(obey ? 1U << CAP_DAC_OVERRIDE : 0);
    g_assert_cmpint(syscall(SYS_capset, &header, powers), ==, 0);
}

static void test_read_only_folder(void)
{
    g_autoptr(IndexWriter) writer = open_writer(SMALL_CAP);
    add_large_item(writer, 0, 40);
    add_text(writer, 1, "last");
    commit(writer);
    g_clear_pointer(&writer, index_writer_free);
    g_autoptr(GPtrArray) names = folder_list(index_folder(), NULL);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *path = path_of(names->pdata[i]);
        g_assert_cmpint(chmod(path, 0400), ==, 0);
    }
    g_assert_cmpint(chmod(index_folder(), 0500), ==, 0);
    g_autofree char *probe = path_of("probe");
    obey_modes(true);
    g_assert_false(folder_make(probe, NULL));

    g_autofree char *hits = NULL;
    assert_ok(hits = search_afresh("last", &error));

    obey_modes(false);
    g_assert_cmpint(chmod(index_folder(), 0700), ==, 0);
    g_assert_cmpstr(hits, ==, "0 1");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/index/no-shards-is-empty", test_no_shards_is_empty);
    g_test_add_func("/index/items-come-back-as-given", test_items_come_back_as_given);
    g_test_add_func("/index/far-apart-items-and-words", test_far_apart_items_and_words);
    g_test_add_func("/index/item-far-larger-than-the-cap", test_item_far_larger_than_the_cap);
    g_test_add_func("/index/small-commits-are-merged-under-the-cap",
                    test_small_commits_are_merged_under_the_cap);
    g_test_add_func("/index/uncommitted-work-leaves-no-trace",
                    test_uncommitted_work_leaves_no_trace);
    g_test_add_func("/index/reader-keeps-its-view-and-holds-up-no-writer",
                    test_reader_keeps_its_view_and_holds_up_no_writer);
    g_test_add_func("/index/readers-beside-a-running-writer", test_readers_beside_a_running_writer);
    g_test_add_func("/index/lost-or-changed-rows-are-damage", test_lost_or_changed_rows_are_damage);
    g_test_add_func("/index/missing-overflow-file-is-damage", test_missing_overflow_file_is_damage);
    g_test_add_func("/index/changed-byte-never-changes-the-hits",
                    test_changed_byte_never_changes_the_hits);
    g_test_add_func("/index/read-only-folder", test_read_only_folder);
    g_test_add_func("/index/a-sweep-goes-on-after-its-segments-were-merged",
                    test_a_sweep_goes_on_after_its_segments_were_merged);
    return g_test_run();
}
