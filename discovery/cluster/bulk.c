#include "discovery/cluster/bulk.h"

#include "discovery/cluster/documents.h"

enum {
    REQUEST_BYTES = 2 * 1000 * 1000,
    UNDER_WAY = 4,
    FIRST_PAUSE_MS = 100,
    PAUSE_MOST_MS = 5000,
};

typedef struct {
    GString *lines;
    GArray *ends; /* of size_t: where each action ends */
    unsigned pause;
    int64_t refused_since; /* 0 until some of it is */
} Batch;

struct Bulk {
    ClusterLine *line;
    char *index, *path;
    Batch *open, *sent[UNDER_WAY];
    bool unseen;
};

static Batch *batch_new(void)
{
    Batch *batch = g_new(Batch, 1);
    *batch =
        (Batch){g_string_new(NULL), g_array_new(false, false, sizeof(size_t)), FIRST_PAUSE_MS, 0};
    return batch;
}

static void batch_add(Batch *batch, Slice lines)
{
    buffer_append(batch->lines, lines);
    g_array_append_val(batch->ends, batch->lines->len);
}

static Slice batch_action(const Batch *batch, unsigned number)
{
    size_t start = number ? g_array_index(batch->ends, size_t, number - 1) : 0;
    return slice_of(batch->lines->str + start, g_array_index(batch->ends, size_t, number) - start);
}

static void batch_free(Batch *batch)
{
    g_string_free(batch->lines, true);
    g_array_unref(batch->ends);
    g_free(batch);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

Bulk *bulk_new(ClusterLine *line, const char *index)
{
    Bulk *bulk = g_new(Bulk, 1);
    *bulk = (Bulk){line, g_strdup(index),
                   g_strconcat("/", index,
                               ALIAS_ENDING "/_bulk?require_alias=true&timeout=5s"
                                            "&filter_path=error,items.*.status,items.*.error",
                               NULL),
                   .open = batch_new()};
    return bulk;
}

/* Takes the batch. */
static bool dispatch(Bulk *bulk, size_t place, Batch *batch, GError **error)
{
    bulk->sent[place] = batch;
    bulk->unseen = true;
    LineRequest request = {"POST", bulk->path, slice_of_buffer(batch->lines), .tag = place};
    return line_send(bulk->line, &request, error);
}

static bool fail_refused(const Json *outcome, GError **error)
{
    line_fail_with((unsigned)json_count_of(outcome, "status"), outcome, error);
    g_prefix_error(error, "an item was not indexed: ");
    return false;
}

/* Takes one reply, and sends again what was put off. */
static bool take_reply(Bulk *bulk, GError **error)
{
    g_auto(LineReply) reply = {0};
    if (!line_receive(bulk->line, &reply, error))
        return false;
    g_autoptr(Batch) batch = g_steal_pointer(&bulk->sent[reply.tag]);
    const Json *items = json_object_get(reply.body, "items"), *put_off = NULL;
    if (reply.status != 200 || json_array_size(items) != batch->ends->len)
        return line_fail_with(reply.status, reply.body, error);
    g_autoptr(Batch) again = batch_new();
    for (unsigned i = 0; i < batch->ends->len; i++) {
        const Json *deletion = json_object_get(json_array_get(items, i), "delete");
        const Json *outcome =
            deletion ? deletion : json_object_get(json_array_get(items, i), "index");
        uint64_t status = json_count_of(outcome, "status");
        if (!json_object_get(outcome, "error") &&
            (status / 100 == 2 || (deletion && status == 404)))
            continue;
        if (status != 429 && status != 503)
            return fail_refused(outcome, error);
        batch_add(again, batch_action(batch, i));
        put_off = outcome;
    }
    if (!put_off)
        return true;
    int64_t now = g_get_monotonic_time();
    bool stuck = batch->refused_since && again->ends->len == batch->ends->len;
    again->refused_since = stuck ? batch->refused_since : now;
    again->pause = stuck ? MIN(2 * batch->pause, PAUSE_MOST_MS) : FIRST_PAUSE_MS;
    if ((uint64_t)(now - again->refused_since) >
        line_settings(bulk->line)->seconds * G_USEC_PER_SEC)
        return fail_refused(put_off, error);
    return line_pause(again->pause, error) &&
           dispatch(bulk, reply.tag, g_steal_pointer(&again), error);
}

static bool send_open(Bulk *bulk, GError **error)
{
    while (bulk->open->ends->len) {
        for (size_t place = 0; place < UNDER_WAY; place++) {
            if (bulk->sent[place])
                continue;
            Batch *full = bulk->open;
            bulk->open = batch_new();
            return dispatch(bulk, place, full, error);
        }
        if (!take_reply(bulk, error))
            return false;
    }
    return true;
}

bool bulk_add(Bulk *bulk, Slice lines, GError **error)
{
    batch_add(bulk->open, lines);
    return bulk->open->lines->len < REQUEST_BYTES || send_open(bulk, error);
}

bool bulk_finish(Bulk *bulk, GError **error)
{
    if (!send_open(bulk, error))
        return false;
    for (size_t place = 0; place < UNDER_WAY; place++)
        while (bulk->sent[place])
            if (!take_reply(bulk, error))
                return false;
    if (!bulk->unseen)
        return true;
    bulk->unseen = false;
    /* A mirror that is down counts as neither done nor failed. */
    g_autoptr(Json) answer = line_ask(bulk->line, "POST", NULL, error, "/%s/_refresh", bulk->index);
    return answer && (json_integer_value(json_at(answer, "_shards.failed")) == 0 ||
                      line_check_shards(answer, error));
}

void bulk_free(Bulk *bulk)
{
    for (size_t place = 0; place < UNDER_WAY; place++)
        g_clear_pointer(&bulk->sent[place], batch_free);
    batch_free(bulk->open);
    g_free(bulk->index);
    g_free(bulk->path);
    g_free(bulk);
}
