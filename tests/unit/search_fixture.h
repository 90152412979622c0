/* Builds small indexes in the test's private folder, and searches them. */
#pragma once
#include "base/fault.h"
#include "base/file.h"
#include "base/timestamp.h"
#include "discovery/index/index_writer.h"
#include "discovery/query/hits.h"

enum { SMALL_CAP = 1000 * 1000, LARGE_CAP = 2000 * 1000 * 1000 };

/* Every call that can fail takes `&error`, and is wrapped in this. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        g_autoptr(GError) error = NULL;                                                            \
        bool done = (call);                                                                        \
        g_assert_no_error(error);                                                                  \
        g_assert_true(done);                                                                       \
    } while (0)

/* Not G_TEST_OPTION_ISOLATE_DIRS, which leaks and so would fail under LeakSanitizer. */
static char *private_folder;

static inline void remove_index_folder(G_GNUC_UNUSED void *unused)
{
    assert_ok(folder_remove(private_folder, &error));
    g_clear_pointer(&private_folder, g_free);
}

static inline const char *index_folder(void)
{
    if (!private_folder) {
        assert_ok(private_folder = g_dir_make_tmp("muniment-index-XXXXXX", &error));
        g_test_queue_destroy(remove_index_folder, NULL);
    }
    return private_folder;
}

static inline IndexWriter *open_writer(uint64_t cap)
{
    IndexWriter *writer = NULL;
    assert_ok(writer = index_writer_open(index_folder(), cap, &error));
    return writer;
}

static inline Index *open_index(void)
{
    Index *index = NULL;
    assert_ok(index = index_open(index_folder(), &error));
    return index;
}

static inline Item plain_item(uint64_t record)
{
    return (Item){
        .record = record, .name = "", .type = "text/plain", .measures = {TIMESTAMP_UNKNOWN}};
}

/* `fields` holds names and texts in turn, then NULL. The mark goes to just after the record. */
static inline void add_item(IndexWriter *writer, Item item, const char *const *fields)
{
    assert_ok(index_writer_begin_item(writer, &item, &error));
    for (Sink sink; *fields; fields += 2)
        assert_ok(index_writer_begin_field(writer, fields[0], &sink, &error) &&
                  sink_write(sink, slice_of_text(fields[1]), &error));
    assert_ok(index_writer_end_item(writer, &error) &&
              index_writer_advance(writer, (Mark){.position = item.record + 1}, &error));
}

static inline void add_text(IndexWriter *writer, uint64_t record, const char *text)
{
    add_item(writer, plain_item(record), (const char *[]){"text", text, NULL});
}

static inline void commit(IndexWriter *writer)
{
    assert_ok(index_writer_commit(writer, &error));
}

static inline bool list_record(void *context, const Item *item, G_GNUC_UNUSED GError **error)
{
    GString *list = context;
    g_string_append_printf(list, "%s%" G_GUINT64_FORMAT, list->len ? " " : "", item->record);
    return true;
}

/* A query that starts with "kql " is in that syntax. `dialect` may be NULL. */
static inline Query *parse_typed(const char *text, const Dialect *dialect, GError **error)
{
    Dialect own = dialect ? *dialect : (Dialect){0};
    bool kql = g_str_has_prefix(text, "kql ");
    own.syntax = kql ? SYNTAX_KQL : SYNTAX_DTSEARCH;
    return query_parse(kql ? text + 4 : text, &own, error);
}

static inline void assert_mentions(const char *message, const char *part)
{
    if (!strstr(message, part))
        g_error("'%s' does not mention '%s'", message, part);
}

static inline void assert_refused(const char *text, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Query) query = parse_typed(text, NULL, &error);
    if (query)
        g_error("'%.200s' was accepted", text);
    g_assert_error(error, FAULT, FAULT_REFUSED);
    g_assert_null(strchr(error->message, '\n'));
    assert_mentions(error->message, part);
}

/* The hits' records, such as "0 2 5". NULL on failure. `among` and `judge` may be NULL. */
static inline char *try_search_in(Index *index, const char *text, const ItemSet *among,
                                  const Judge *judge, GError **error)
{
    g_autoptr(Query) query = parse_typed(text, NULL, error);
    g_autoptr(Sweep) sweep = sweep_new(index);
    g_autoptr(ItemSet) hits = query ? hits_find(sweep, query, among ? among : index_current(index),
                                                judge ? judge : &(Judge){0}, error)
                                    : NULL;
    g_autoptr(GString) list = g_string_new(NULL);
    return hits && index_each(index, hits, list_record, list, error) ? g_strdup(list->str) : NULL;
}

static inline char *try_search(Index *index, const char *text, const Judge *judge, GError **error)
{
    return try_search_in(index, text, NULL, judge, error);
}

static inline void assert_hits_in(Index *index, const ItemSet *among, const Judge *judge,
                                  const char *text, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *hits = try_search_in(index, text, among, judge, &error);
    if (g_strcmp0(hits, expected) != 0)
        g_printerr("query: %.500s\n", text);
    g_assert_no_error(error);
    g_assert_cmpstr(hits, ==, expected);
}

static inline void assert_hits(Index *index, const char *text, const char *expected)
{
    assert_hits_in(index, NULL, NULL, text, expected);
}

static inline char *repeated(const char *text, size_t count)
{
    GString *all = g_string_new(NULL);
    while (count--)
        g_string_append(all, text);
    return g_string_free(all, false);
}
