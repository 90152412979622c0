#include "discovery/reading/unpack.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "discovery/reading/delivered.h"
#include "discovery/reading/task.h"
#include "discovery/reading/twin.h"
#include "discovery/worker/worker.h"

#include <inttypes.h>

enum { JOBS_MOST = 256 };

#define UNKNOWN_TYPE "application/octet-stream"

struct Unpacker {
    Writer *writer;
    Archive *archive;
    const ReadOptions *options;
    WorkerSetup setup;
    Worker *worker;
    char *extractors; /* NULL until the worker is first needed */
    Twins twins;
    FreshTexts *texts; /* or NULL */
    GString *address, *properties, *property;
};

/* One call of unpacker_run or unpacker_attach. */
typedef struct {
    Unpacker *unpacker;
    TaskQueue tasks;
    GArray *findings;      /* of Findings, one for each assignment */
    GPtrArray *allowances; /* of the items that have children */
} Run;

static Run run_start(Unpacker *unpacker, const Assignment *assignments, unsigned count)
{
    Run run = {unpacker, task_queue_start(unpacker->archive->scratch),
               g_array_sized_new(false, false, sizeof(Findings), count),
               g_ptr_array_new_with_free_func(g_free)};
    for (unsigned i = 0; i < count; i++) {
        Findings findings =
            findings_start(&assignments[i], unpacker->writer, unpacker->options->cause);
        g_array_append_val(run.findings, findings);
    }
    return run;
}

static void run_clear(Run *run)
{
    task_queue_clear(&run->tasks);
    for (unsigned i = 0; i < run->findings->len; i++)
        findings_clear(&g_array_index(run->findings, Findings, i));
    g_array_unref(run->findings);
    g_ptr_array_unref(run->allowances);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static Findings *findings_of(const Run *run, const Task *task)
{
    return &g_array_index(run->findings, Findings, task->assignment);
}

/* NULL unless the task is to read a production's document itself. */
static Delivered *delivered_for(const Run *run, const Task *task)
{
    return task->item.number ? NULL : findings_of(run, task)->assignment->delivered;
}

Unpacker *unpacker_new(Writer *writer, Catalog *catalog, const ReadOptions *options)
{
    Unpacker *unpacker = g_new(Unpacker, 1);
    *unpacker = (Unpacker){writer,
                           catalog_archive(catalog),
                           options,
                           read_options_setup(options),
                           .twins = {catalog, options, &unpacker->setup},
                           .address = g_string_new(NULL),
                           .properties = g_string_new(NULL),
                           .property = g_string_new(NULL)};
    unpacker->setup.archive = unpacker->archive->path;
    unpacker->worker = worker_new(unpacker->archive->scratch, &unpacker->setup);
    return unpacker;
}

void unpacker_offer_texts(Unpacker *unpacker, FreshTexts *texts)
{
    unpacker->texts = texts;
}

/* `text`, if not NULL, is still to be stored; with `verbatim` it is the item's own bytes. */
static bool finish_task(Run *run, Task *task, const Spool *text, bool verbatim, GError **error)
{
    Unpacker *unpacker = run->unpacker;
    ItemDetail item = task->item;
    if (item.number == 0) {
        item.name = NULL;
        item.content = (Slice){0};
    }
    bool changed = true, storing = text && spool_size(text);
    if (task->revision) {
        Blob blob = {.size = address_size(item.text)};
        if ((storing && !blob_of_spool(&blob, text, error)) ||
            !revision_settle(task->revision, &item, &blob, &storing, &changed, error))
            return false;
    }
    if (storing) {
        TwinObject twin = {task->item.content,
                           task->payload ? slice_of_buffer(task->payload) : (Slice){0}};
        if (!writer_keep_text(unpacker->writer, text, verbatim ? &twin : NULL, unpacker->address,
                              error))
            return false;
        item.text = slice_of_buffer(unpacker->address);
        fresh_texts_offer(unpacker->texts, item.text, text);
    }
    return !changed || findings_describe(findings_of(run, task), &item, error);
}

static bool finish_unread(Run *run, Task *task, const char *reason, const char *message,
                          GError **error)
{
    task->item.type = UNKNOWN_TYPE;
    task->item.reason = reason;
    task->item.message = message;
    return finish_task(run, task, NULL, false, error);
}

static bool finish_as_twin(Run *run, Task *task, const ItemDetail *twin, GError **error)
{
    item_detail_copy_reading(&task->item, twin);
    return finish_task(run, task, NULL, false, error);
}

static bool add_child(Run *run, Task *parent, ItemDetail *child, const Spool *content,
                      GError **error)
{
    Unpacker *unpacker = run->unpacker;
    Blob blob;
    if (!blob_of_spool(&blob, content, error) ||
        !writer_keep(unpacker->writer, &blob, (Slice){0}, unpacker->address, error))
        return false;
    child->parent = parent->item.number;
    child->content = slice_of_buffer(unpacker->address);
    parent->item.children++;
    ChildStanding standing = CHILD_NEW;
    if (parent->revision && !revision_match(parent->revision, child, &standing, error))
        return false;
    if (standing == CHILD_SAME)
        return true;
    if (standing == CHILD_NEW)
        child->number = findings_count_new(findings_of(run, parent), blob.size);
    if (parent->allowance && !parent->allowance_index) {
        g_ptr_array_add(run->allowances, parent->allowance);
        parent->allowance_index = run->allowances->len;
    }
    Task task = {parent->assignment, parent->depth + 1, parent->allowance_index, .item = *child};
    return task_queue_push(&run->tasks, &task, error);
}

static bool on_child(void *run, const WorkerJob *job, const WorkerChild *child, GError **error)
{
    ItemDetail item = {.name = child->name,
                       .place = child->place,
                       .charset = child->charset,
                       .folder = child->folder,
                       .listed = child->date};
    return add_child(run, job->tag, &item, child->content, error);
}

static Slice encode_properties(Unpacker *unpacker, const GPtrArray *properties)
{
    g_string_truncate(unpacker->properties, 0);
    for (unsigned i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        message_encode(PROPERTY_MEMBERS, &(PropertyDetail){property->name, property->value},
                       g_string_truncate(unpacker->property, 0));
        list_append(unpacker->properties, slice_of_buffer(unpacker->property));
    }
    return slice_of_buffer(unpacker->properties);
}

/* It waits its turn like any child, so that it is described after its parent. */
static bool add_bundle(Run *run, Task *parent, ItemDetail *child, GError **error)
{
    parent->item.children++;
    ChildStanding standing = CHILD_NEW;
    if (parent->revision && !revision_match(parent->revision, child, &standing, error))
        return false;
    if (standing != CHILD_NEW)
        return true;
    child->number = findings_count_new(findings_of(run, parent), address_size(child->content));
    return task_queue_push(&run->tasks, &(Task){parent->assignment, .item = *child}, error);
}

static bool finish_delivered(Run *run, Task *task, const Spool *text, bool verbatim, GError **error)
{
    const Unpacker *unpacker = run->unpacker;
    Delivered *delivered = delivered_for(run, task);
    delivered_amend(delivered, &task->item);
    g_autoptr(Spool) joined = NULL;
    ItemDetail bundle;
    return delivered_join_text(delivered, unpacker->archive, text, unpacker->setup.text,
                               &task->item, &joined, error) &&
           (!delivered_bundle(delivered, &bundle) || add_bundle(run, task, &bundle, error)) &&
           finish_task(run, task, joined ? joined : text, verbatim && !joined, error);
}

static bool on_done(void *context, const WorkerJob *job, const Reading *reading, GError **error)
{
    Run *run = context;
    Task *task = job->tag;
    item_detail_copy_reading(
        &task->item,
        &(ItemDetail){.type = reading->type,
                      .extractor = reading->extractor,
                      .date = reading->date,
                      .properties = encode_properties(run->unpacker, reading->properties),
                      .container = reading->container,
                      .reason = reading->reason,
                      .message = reading->message,
                      .md5 = slice_of(task->md5.bytes, hash_size(HASH_MD5)),
                      .sha1 = slice_of(task->sha1.bytes, hash_size(HASH_SHA1))});
    const Spool *text = reading->verbatim ? task->bytes : reading->text;
    return delivered_for(run, task) ? finish_delivered(run, task, text, reading->verbatim, error)
                                    : finish_task(run, task, text, reading->verbatim, error);
}

typedef struct {
    Spool *bytes;
    Hasher *md5, *sha1;
} Loading;

static bool load_piece(void *context, Slice bytes, GError **error)
{
    const Loading *loading = context;
    hasher_add(loading->md5, bytes);
    hasher_add(loading->sha1, bytes);
    return interrupt_check(error) && spool_write(loading->bytes, bytes, error);
}

static bool load(Run *run, Task *task, GError **error)
{
    Archive *archive = run->unpacker->archive;
    g_autoptr(Spool) bytes = spool_new(archive->scratch);
    g_autoptr(Hasher) md5 = hasher_new(HASH_MD5);
    g_autoptr(Hasher) sha1 = hasher_new(HASH_SHA1);
    g_autoptr(GError) cause = NULL;
    Slice content = task->item.content;
    Sink sink = {load_piece, &(Loading){bytes, md5, sha1}};
    task->payload = address_size(content) <= SPOOL_MEMORY ? g_string_new(NULL) : NULL;
    if (!(task->payload ? store_read_keeping(archive->store, content, sink, task->payload, &cause)
                        : store_read(archive->store, content, sink, &cause)))
        return store_fault_is_loss(cause)
                   ? finish_unread(run, task, REASON_DAMAGED, cause->message, error)
                   : fail_with(error, &cause);
    task->md5 = hasher_digest(md5);
    task->sha1 = hasher_digest(sha1);
    task->bytes = g_steal_pointer(&bytes);
    return true;
}

static Allowance *allowance_of(const Run *run, const Task *task, Allowance *outer)
{
    const WorkerSetup *setup = &run->unpacker->setup;
    Allowance allowance = allowance_for(setup, address_size(task->item.content), outer);
    const Assignment *assignment = findings_of(run, task)->assignment;
    if (assignment->outline && task->item.number == assignment->number)
        outline_narrow(assignment->outline, assignment->number, setup, &allowance);
    return g_memdup2(&allowance, sizeof allowance);
}

/* Loads the task's bytes, unless it can be finished without a worker. */
static bool prepare(Run *run, Task *task, GError **error)
{
    Unpacker *unpacker = run->unpacker;
    Findings *findings = findings_of(run, task);
    const Outline *outline = findings->assignment->outline;
    if (outline && outline_has(outline, task->item.number)) {
        task->revision = revision_new(findings, unpacker->archive, task->item.number, error);
        if (!task->revision)
            return false;
    }
    if (item_is_bundle(&task->item))
        return finish_as_twin(run, task,
                              &(ItemDetail){.type = "application/x-tar", .date = TIMESTAMP_UNKNOWN},
                              error);
    uint64_t depth_most = unpacker->options->settings->extract_depth;
    if (task->depth > depth_most) {
        g_autofree char *message =
            g_strdup_printf("it is nested more than %" PRIu64 " deep (extract.depth)", depth_most);
        return finish_unread(run, task, REASON_LIMIT, message, error);
    }
    ItemDetail twin;
    bool found = false;
    if (!delivered_for(run, task) &&
        !twins_find(&unpacker->twins, &task->item, task->ocr, &twin, &found, error))
        return false;
    if (found)
        return finish_as_twin(run, task, &twin, error);
    Allowance *outer = task->outer ? run->allowances->pdata[task->outer - 1] : NULL;
    if (allowance_is_abused(outer))
        return finish_unread(run, task, REASON_LIMIT, allowance_lack(outer), error);
    task->allowance = allowance_of(run, task, outer);
    return load(run, task, error);
}

static void free_task(void *task)
{
    task_free(task);
}

static bool read_some(Run *run, GError **error)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(free_task);
    WorkerJob jobs[JOBS_MOST];
    size_t count = 0;
    /* A child's bytes are read back from its pack. */
    if (!writer_flush(run->unpacker->writer, error))
        return false;
    for (uint64_t bytes = 0;
         !task_queue_is_empty(&run->tasks) && taken->len < JOBS_MOST && bytes <= SPOOL_MEMORY;) {
        Task *task = task_queue_pop(&run->tasks, error);
        if (!task)
            return false;
        g_ptr_array_add(taken, task);
        if (!prepare(run, task, error))
            return false;
        if (task->bytes) {
            const Delivered *delivered = delivered_for(run, task);
            const char *charset = delivered ? delivered_charset(delivered) : task->item.charset;
            jobs[count++] = (WorkerJob){task->bytes,     charset,   task,
                                        task->item.name, task->ocr, task->allowance};
            bytes += spool_size(task->bytes);
        }
    }
    return interrupt_check(error) &&
           (count == 0 || worker_read(run->unpacker->worker, jobs, count,
                                      &(WorkerHandler){on_child, on_done, run}, error));
}

static bool run_finish(Run *run, GError **error)
{
    Unpacker *unpacker = run->unpacker;
    if (!unpacker->extractors)
        unpacker->extractors = worker_extractors(unpacker->worker, error);
    unpacker->twins.extractors = unpacker->extractors;
    if (!unpacker->extractors)
        return false;
    while (!task_queue_is_empty(&run->tasks))
        if (!read_some(run, error))
            return false;
    for (unsigned i = 0; i < run->findings->len; i++)
        if (!findings_finish(&g_array_index(run->findings, Findings, i), error))
            return false;
    return true;
}

/* The task's item borrows from `event` and from the assignment. */
static bool task_for(const Run *run, unsigned index, Event *event, Task *task, GError **error)
{
    const Assignment *assignment = g_array_index(run->findings, Findings, index).assignment;
    *task = (Task){index, .ocr = run->unpacker->options->ocr, .item.listed = TIMESTAMP_UNKNOWN};
    if (assignment->outline) {
        task->depth = outline_depth(assignment->outline, assignment->number);
        if (!outline_describe(assignment->outline, run->unpacker->archive, assignment->number,
                              event, &task->item, error))
            return false;
    }
    if (assignment->number == 0) {
        task->item.name = assignment->name;
        task->item.content = slice_of_buffer(assignment->content);
    }
    return true;
}

bool unpacker_run(Unpacker *unpacker, const GArray *assignments, GError **error)
{
    g_auto(Run) run = run_start(unpacker, (const Assignment *)assignments->data, assignments->len);
    g_auto(Event) event = {0};
    for (unsigned i = 0; i < assignments->len; i++) {
        Task task;
        if (!task_for(&run, i, &event, &task, error) || !task_queue_push(&run.tasks, &task, error))
            return false;
    }
    return run_finish(&run, error);
}

bool unpacker_attach(Unpacker *unpacker, const Assignment *assignment, const Copy *copy,
                     uint64_t *number, GError **error)
{
    g_auto(Run) run = run_start(unpacker, assignment, 1);
    g_auto(Event) event = {0};
    Task original;
    if (!task_for(&run, 0, &event, &original, error))
        return false;
    g_autofree char *place =
        g_strdup_printf("attached-%" PRIu64, assignment->outline->last_number + 1);
    ItemDetail child = {
        .name = copy->name, .place = place, .listed = TIMESTAMP_UNKNOWN, .attached = copy->reason};
    original.item.copies++;
    if (!add_child(&run, &original, &child, copy->content, error) ||
        !finish_task(&run, &original, NULL, false, error))
        return false;
    *number = child.number;
    return run_finish(&run, error);
}

void unpacker_free(Unpacker *unpacker)
{
    worker_free(unpacker->worker);
    g_free(unpacker->extractors);
    event_clear(&unpacker->twins.event);
    g_string_free(unpacker->address, true);
    g_string_free(unpacker->properties, true);
    g_string_free(unpacker->property, true);
    g_free(unpacker);
}
