#include "discovery/unpack.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "discovery/backlog.h"
#include "discovery/items.h"
#include "discovery/worker.h"

#include <inttypes.h>

enum {
    JOBS_MOST = 256,
    PART_SIZE = 32 * 1024, /* of one event's items, so that followers take them in small steps */
};

#define UNKNOWN_TYPE "application/octet-stream"

/* One record's items so far. */
typedef struct {
    uint64_t entry;
    uint64_t last_number;
    GPtrArray *parts; /* of GString, each a list of items */
} Contents;

/* One item to read. */
typedef struct {
    Contents *contents;
    uint64_t number, parent, depth, children;
    char *name, *place, *charset;
    GString *address;
    Spool *bytes;
} Task;

struct Unpacker {
    Writer *writer;
    Catalog *catalog;
    Archive *archive;
    Worker *worker;
    uint64_t depth_most;
    GQueue tasks; /* of Task; first in, first out, so that a parent is done before its children */
    GString *text, *properties, *item;
    uint64_t exceptions;
};

static void free_buffer(void *buffer)
{
    g_string_free(buffer, true);
}

static void task_free(void *pointer)
{
    Task *task = pointer;
    g_free(task->name);
    g_free(task->place);
    g_free(task->charset);
    free_buffer(task->address);
    g_clear_pointer(&task->bytes, spool_free);
    g_free(task);
}

static void contents_clear(void *contents)
{
    g_ptr_array_unref(((Contents *)contents)->parts);
}

Unpacker *unpacker_new(Writer *writer, Catalog *catalog, const Settings *settings)
{
    Archive *archive = catalog_archive(catalog);
    WorkerSetup limits = {settings->extract_seconds, settings->extract_memory,
                           settings->extract_text};
    Unpacker *unpacker = g_new(Unpacker, 1);
    *unpacker = (Unpacker){writer,
                           catalog,
                           archive,
                           worker_new(archive->scratch, &limits),
                           settings->extract_depth,
                           .text = g_string_new(NULL),
                           .properties = g_string_new(NULL),
                           .item = g_string_new(NULL)};
    return unpacker;
}

/* `item` says what was read; where it sits comes from the task. */
static void finish_task(Unpacker *unpacker, const Task *task, ItemDetail item)
{
    item.number = task->number;
    item.parent = task->parent;
    item.name = task->name;
    item.place = task->place;
    item.charset = task->charset;
    item.content = task->number ? slice_of_buffer(task->address) : (Slice){0};
    item.children = task->children;
    unpacker->exceptions += item.reason != NULL;
    message_encode(ITEM_MEMBERS, &item, g_string_truncate(unpacker->item, 0));
    GPtrArray *parts = task->contents->parts;
    if (parts->len == 0 || ((GString *)parts->pdata[parts->len - 1])->len > PART_SIZE)
        g_ptr_array_add(parts, g_string_new(NULL));
    list_append(parts->pdata[parts->len - 1], slice_of_buffer(unpacker->item));
}

static void finish_unread(Unpacker *unpacker, const Task *task, const char *reason,
                          const char *message)
{
    finish_task(
        unpacker, task,
        (ItemDetail){
            .type = UNKNOWN_TYPE, .date = TIMESTAMP_UNKNOWN, .reason = reason, .message = message});
}

static bool on_child(void *context, const WorkerJob *job, const WorkerChild *child, GError **error)
{
    Unpacker *unpacker = context;
    Task *parent = job->tag, *task = g_new(Task, 1);
    parent->children++;
    *task = (Task){.contents = parent->contents,
                   .number = ++parent->contents->last_number,
                   .parent = parent->number,
                   .depth = parent->depth + 1,
                   .name = g_strdup(child->name),
                   .place = g_strdup(child->place),
                   .charset = g_strdup(child->charset),
                   .address = g_string_new(NULL)};
    g_queue_push_tail(&unpacker->tasks, task);
    Blob blob;
    return blob_of_spool(&blob, child->content, error) &&
           writer_keep(unpacker->writer, &blob, (Slice){0}, task->address, error);
}

static Slice encode_properties(Unpacker *unpacker, const GPtrArray *properties)
{
    g_string_truncate(unpacker->properties, 0);
    for (unsigned i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        message_encode(PROPERTY_MEMBERS, &(PropertyDetail){property->name, property->value},
                       g_string_truncate(unpacker->item, 0));
        list_append(unpacker->properties, slice_of_buffer(unpacker->item));
    }
    return slice_of_buffer(unpacker->properties);
}

static bool on_done(void *context, const WorkerJob *job, const Reading *reading, GError **error)
{
    Unpacker *unpacker = context;
    const Task *task = job->tag;
    const Spool *text = reading->verbatim ? task->bytes : reading->text;
    Slice twin = reading->verbatim ? slice_of_buffer(task->address) : (Slice){0};
    g_string_truncate(unpacker->text, 0);
    if (spool_size(text) && !writer_keep_text(unpacker->writer, text, twin, unpacker->text, error))
        return false;
    finish_task(unpacker, task,
                (ItemDetail){.type = reading->type,
                             .extractor = reading->extractor,
                             .text = slice_of_buffer(unpacker->text),
                             .date = reading->date,
                             .properties = encode_properties(unpacker, reading->properties),
                             .container = reading->container,
                             .reason = reading->reason,
                             .message = reading->message});
    return true;
}

static bool write_unless_stopped(void *spool, Slice bytes, GError **error)
{
    return interrupt_check(error) && spool_write(spool, bytes, error);
}

/* Loads the task's bytes, unless it can be finished without a worker. */
static bool prepare(Unpacker *unpacker, Task *task, GError **error)
{
    if (task->depth > unpacker->depth_most) {
        g_autofree char *message = g_strdup_printf(
            "it is nested more than %" PRIu64 " deep (extract.depth)", unpacker->depth_most);
        finish_unread(unpacker, task, REASON_LIMIT, message);
        return true;
    }
    Address address;
    g_auto(Event) event = {0};
    ItemDetail twin;
    bool found = false;
    if (!address_parse(&address, slice_of_buffer(task->address), error) ||
        !item_find_twin(unpacker->catalog, &address.sha256, task->charset, &event, &twin, &found,
                        error))
        return false;
    if (found) {
        finish_task(unpacker, task, twin);
        return true;
    }
    g_autoptr(Spool) bytes = spool_new(unpacker->archive->scratch);
    g_autoptr(GError) cause = NULL;
    if (store_read(unpacker->archive->store, slice_of_buffer(task->address),
                   (Sink){write_unless_stopped, bytes}, &cause))
        task->bytes = g_steal_pointer(&bytes);
    else if (store_fault_is_loss(cause))
        finish_unread(unpacker, task, REASON_DAMAGED, cause->message);
    else
        return fail_with(error, &cause);
    return true;
}

static bool read_some(Unpacker *unpacker, GError **error)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(task_free);
    WorkerJob jobs[JOBS_MOST];
    size_t count = 0;
    if (!writer_flush(unpacker->writer, error))
        return false;
    for (uint64_t bytes = 0;
         unpacker->tasks.length && count < JOBS_MOST && bytes <= SPOOL_MEMORY;) {
        Task *task = g_queue_pop_head(&unpacker->tasks);
        g_ptr_array_add(taken, task);
        if (!prepare(unpacker, task, error))
            return false;
        if (task->bytes) {
            jobs[count++] = (WorkerJob){task->bytes, task->charset, task};
            bytes += spool_size(task->bytes);
        }
    }
    return count == 0 || worker_read(unpacker->worker, jobs, count,
                                     &(WorkerHandler){on_child, on_done, unpacker}, error);
}

static bool add_events(Unpacker *unpacker, const Contents *contents, GError **error)
{
    for (unsigned i = 0; i < contents->parts->len; i++) {
        Extraction part = {slice_of_buffer(contents->parts->pdata[i]),
                           i + 1 < contents->parts->len};
        if (!writer_add(unpacker->writer, ACTION_EXTRACTED, contents->entry, &part, error))
            return false;
    }
    return true;
}

bool unpacker_run(Unpacker *unpacker, const GArray *records, GError **error)
{
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(Contents), records->len);
    g_array_set_clear_func(all, contents_clear);
    for (unsigned i = 0; i < records->len; i++) {
        const Unread *record = &g_array_index(records, Unread, i);
        Contents contents = {record->record, 0, g_ptr_array_new_with_free_func(free_buffer)};
        g_array_append_val(all, contents);
        Task *task = g_new(Task, 1);
        *task = (Task){.contents = &g_array_index(all, Contents, i), .address = g_string_new(NULL)};
        buffer_append(task->address, slice_of_buffer(record->content));
        g_queue_push_tail(&unpacker->tasks, task);
    }
    while (unpacker->tasks.length)
        if (!read_some(unpacker, error))
            return false;
    for (unsigned i = 0; i < all->len; i++)
        if (!add_events(unpacker, &g_array_index(all, Contents, i), error))
            return false;
    return true;
}

uint64_t unpacker_exceptions(const Unpacker *unpacker)
{
    return unpacker->exceptions;
}

void unpacker_free(Unpacker *unpacker)
{
    worker_free(unpacker->worker);
    g_queue_clear_full(&unpacker->tasks, task_free);
    free_buffer(unpacker->text);
    free_buffer(unpacker->properties);
    free_buffer(unpacker->item);
    g_free(unpacker);
}
