#include "archive/batch.h"

#include "archive/actor.h"
#include "base/timestamp.h"

struct Batch {
    char *actor, *login;
    GArray *entries;     /* of Entry */
    GStringChunk *bytes; /* what they borrow */
    int64_t started;
};

Batch *batch_new(void)
{
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){actor_of_process(), actor_of_login(), g_array_new(false, false, sizeof(Entry)),
                     g_string_chunk_new(64 * 1024), 0};
    return batch;
}

static Slice keep(Batch *batch, Slice bytes)
{
    if (bytes.size == 0)
        return (Slice){0};
    return slice_of(
        g_string_chunk_insert_len(batch->bytes, (const char *)bytes.data, (gssize)bytes.size),
        bytes.size);
}

void batch_add(Batch *batch, const Entry *entry)
{
    if (batch->entries->len == 0)
        batch->started = g_get_monotonic_time();
    const char *user = actor_assumed();
    Entry copy = {.actor = user ? g_string_chunk_insert_const(batch->bytes, user) : batch->actor,
                  .login = user ? NULL : batch->login,
                  .action = entry->action,
                  .action_name = action_name(entry->action),
                  .subject = entry->subject,
                  .body = keep(batch, entry->body),
                  .detail = keep(batch, entry->detail),
                  .commitment = keep(batch, entry->commitment),
                  .precedes = entry->precedes,
                  .instalment = entry->instalment,
                  .original = entry->original,
                  .occurred = entry->occurred};
    g_array_append_val(batch->entries, copy);
}

size_t batch_count(const Batch *batch)
{
    return batch->entries->len;
}

int64_t batch_age(const Batch *batch)
{
    return batch->entries->len ? g_get_monotonic_time() - batch->started : 0;
}

static void settle_successor(Batch *batch, Entry *rename, uint64_t first)
{
    Observation observation;
    g_autoptr(GString) body = g_string_new(NULL);
    message_decode(action_members(ACTION_RENAMED), rename->body, &observation);
    observation.successor = entry_settled(observation.successor, first);
    message_encode(action_members(ACTION_RENAMED), &observation, body);
    rename->body = keep(batch, slice_of_buffer(body));
}

GString *batch_take(Batch *batch, Head *head)
{
    int64_t now = timestamp_now();
    head->time = MAX(head->time, now);
    GString *list = g_string_new(NULL);
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (unsigned i = 0; i < batch->entries->len; i++) {
        Entry *entry = &g_array_index(batch->entries, Entry, i);
        entry->number = head->checkpoint.size + i;
        entry->epoch = head->epoch;
        entry->time = now;
        entry->subject = entry_settled(entry->subject, head->checkpoint.size);
        entry->instalment = entry_settled(entry->instalment, head->checkpoint.size);
        if (entry->action == ACTION_RENAMED)
            settle_successor(batch, entry, head->checkpoint.size);
        head->actions.has[entry->action] = true;
        if (entry->action == ACTION_CONFIGURED)
            head->settings = entry->number;
        if (entry->action == ACTION_DESTROYED)
            head->destroyed = entry->number;
        if (entry->action == ACTION_DESTROYED || entry->action == ACTION_DISPOSAL_FINISHED)
            head->unfinished = entry->action == ACTION_DESTROYED;
        if (entry->action == ACTION_RESTORED)
            head->restored = entry->number;
        if (entry->action == ACTION_RESTORED || entry->action == ACTION_RESTORE_CONFIRMED)
            head->unconfirmed = entry->action == ACTION_RESTORED;
        entry_encode(entry, g_string_truncate(bytes, 0));
        list_append(list, slice_of_buffer(bytes));
    }
    g_array_set_size(batch->entries, 0);
    g_string_chunk_clear(batch->bytes);
    return list;
}

void batch_free(Batch *batch)
{
    g_free(batch->actor);
    g_free(batch->login);
    g_array_unref(batch->entries);
    g_string_chunk_free(batch->bytes);
    g_free(batch);
}
