/* Sends documents to a real worker and keeps what comes back. */
#pragma once
#include "base/fault.h"
#include "base/file.h"
#include "base/timestamp.h"
#include "discovery/worker/worker.h"

#define BYTES(literal) slice_of(literal, sizeof(literal) - 1)

static const WorkerSetup USUAL_SETUP = {.seconds = 600,
                                        .memory = 2000000000,
                                        .text = 4000000000,
                                        .children = 1000000,
                                        .expansion = 200,
                                        .languages = "eng"};

typedef struct {
    char *type, *reason, *message;
    int64_t date;
    bool verbatim;
    GString *text;       /* the item's bytes, if verbatim */
    GString *properties; /* a "name=value" line each, but for the language */
    GString *children;   /* a "place name charset" line each */
    GPtrArray *contents; /* of GBytes, a child each */
} Result;

static inline Result *result_new(void)
{
    Result *result = g_new0(Result, 1);
    result->text = g_string_new(NULL);
    result->properties = g_string_new(NULL);
    result->children = g_string_new(NULL);
    result->contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return result;
}

static inline void result_free(Result *result)
{
    g_free(result->type);
    g_free(result->reason);
    g_free(result->message);
    g_string_free(result->text, true);
    g_string_free(result->properties, true);
    g_string_free(result->children, true);
    g_ptr_array_unref(result->contents);
    g_free(result);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

static inline bool keep_child(G_GNUC_UNUSED void *context, const WorkerJob *job,
                              const WorkerChild *child, GError **error)
{
    Result *result = job->tag;
    g_string_append_printf(result->children, "%s %s %s\n", child->place, child->name,
                           child->charset ? child->charset : "-");
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_assert_true(spool_stream(child->content, buffer_sink(bytes), error));
    g_ptr_array_add(result->contents, g_bytes_new(bytes->str, bytes->len));
    return true;
}

static inline bool keep_reading(G_GNUC_UNUSED void *context, const WorkerJob *job,
                                const Reading *reading, GError **error)
{
    Result *result = job->tag;
    g_assert_null(result->type);
    result->type = g_strdup(reading->type);
    result->reason = g_strdup(reading->reason);
    result->message = g_strdup(reading->message);
    result->date = reading->date;
    result->verbatim = reading->verbatim;
    for (unsigned i = 0; i < reading->properties->len; i++) {
        const Property *property = reading->properties->pdata[i];
        if (!g_str_equal(property->name, "language"))
            g_string_append_printf(result->properties, "%s=%s\n", property->name, property->value);
    }
    return spool_stream(reading->verbatim ? job->content : reading->text, buffer_sink(result->text),
                        error);
}

static const WorkerHandler KEEP = {keep_child, keep_reading, NULL};

static inline Spool *spool_of(Slice bytes)
{
    Spool *spool = spool_new(g_get_tmp_dir());
    g_assert_true(spool_write(spool, bytes, NULL));
    return spool;
}

static inline Result *read_by(Worker *worker, Slice bytes, const char *charset)
{
    g_autoptr(Spool) content = spool_of(bytes);
    g_autoptr(GError) error = NULL;
    WorkerJob job = {content, charset, .tag = result_new()};
    worker_read(worker, &job, 1, &KEEP, &error);
    g_assert_no_error(error);
    return job.tag;
}

static inline Result *read_within(const WorkerSetup *setup, Slice bytes)
{
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), setup);
    return read_by(worker, bytes, NULL);
}

static inline Result *read_bytes(Slice bytes)
{
    return read_within(&USUAL_SETUP, bytes);
}

static inline GString *repeated(const char *text, size_t times)
{
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < times; i++)
        g_string_append(all, text);
    return all;
}

#define assert_holds(haystack, needle)                                                             \
    g_assert_cmpstr(strstr(haystack, needle) ? (needle) : (haystack), ==, needle)

static inline void assert_child(const Result *result, unsigned index, Slice expected)
{
    g_assert_cmpuint(index, <, result->contents->len);
    g_assert_true(slice_equal(slice_of_bytes(result->contents->pdata[index]), expected));
}

/* No cut or changed byte in `document` may fail the batch or kill the parser. */
static inline void assert_survives_mangling(Slice document)
{
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &USUAL_SETUP);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        g_autofree uint8_t *copy = g_memdup2(document.data, document.size);
        size_t at = (size_t)g_rand_int_range(random, 0, (int)document.size);
        copy[at] = (uint8_t)g_rand_int(random);
        g_autoptr(Result) result =
            read_by(worker, slice_of(copy, round % 2 ? at : document.size), NULL);
        g_assert_cmpstr(result->reason, !=, REASON_CRASHED);
    }
}
