#include "discovery/reading/task.h"

#include "base/fault.h"
#include "base/timestamp.h"

static const Member TASK_MEMBERS[] = {
    MEMBER(1, NUMBER, Task, assignment),   MEMBER(2, NUMBER, Task, depth),
    MEMBER(3, NUMBER, Task, outer),        MEMBER(4, NUMBER, Task, ocr),
    MEMBER(5, NUMBER, Task, item.number),  MEMBER(6, NUMBER, Task, item.parent),
    MEMBER(7, TEXT, Task, item.name),      MEMBER(8, TEXT, Task, item.place),
    MEMBER(9, TEXT, Task, item.charset),   MEMBER(10, TEXT, Task, item.folder),
    MEMBER(11, TIME, Task, item.listed),   MEMBER(12, TEXT, Task, item.attached),
    MEMBER(13, BYTES, Task, item.content), {0},
};

void task_free(Task *task)
{
    g_string_free(task->held, true);
    if (task->payload)
        g_string_free(task->payload, true);
    g_clear_pointer(&task->bytes, spool_free);
    g_clear_pointer(&task->revision, revision_free);
    if (!task->allowance_index)
        g_free(task->allowance);
    g_free(task);
}

TaskQueue task_queue_start(const char *scratch_folder)
{
    return (TaskQueue){spool_new(scratch_folder), 0, g_string_new(NULL)};
}

bool task_queue_is_empty(const TaskQueue *queue)
{
    return queue->taken == spool_size(queue->spool);
}

bool task_queue_push(TaskQueue *queue, const Task *task, GError **error)
{
    GString *bytes = g_string_set_size(queue->scratch, sizeof(size_t));
    message_encode(TASK_MEMBERS, task, bytes);
    size_t size = bytes->len - sizeof size;
    memcpy(bytes->str, &size, sizeof size);
    return spool_write(queue->spool, slice_of_buffer(bytes), error);
}

static bool take(TaskQueue *queue, void *into, size_t size, GError **error)
{
    queue->taken += size;
    return spool_read_at(queue->spool, into, size, queue->taken - size, error);
}

Task *task_queue_pop(TaskQueue *queue, GError **error)
{
    size_t size = 0;
    if (!take(queue, &size, sizeof size, error))
        return NULL;
    g_autoptr(Task) task = g_new(Task, 1);
    *task = (Task){.item.date = TIMESTAMP_UNKNOWN, .held = g_string_sized_new(size)};
    if (!take(queue, g_string_set_size(task->held, size)->str, size, error))
        return NULL;
    if (message_decode(TASK_MEMBERS, slice_of_buffer(task->held), task))
        return g_steal_pointer(&task);
    fault_set(error, FAULT_FAILED, "a scratch file has changed");
    return NULL;
}

void task_queue_clear(TaskQueue *queue)
{
    spool_free(queue->spool);
    g_string_free(queue->scratch, true);
}
