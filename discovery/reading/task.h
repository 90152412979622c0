/* One item that waits to be read, and a queue of them that may be far larger than memory. */
#pragma once
#include "discovery/reading/allowance.h"
#include "discovery/reading/revision.h"

typedef struct {
    uint64_t assignment; /* its index among those of one run */
    uint64_t depth;
    uint64_t outer; /* 1 plus the index of its parent's allowance; 0 if it has none */
    uint64_t ocr;
    ItemDetail item; /* at first, only where it sits and its content; borrows from `held` */
    GString *held;

    /* While it is being read. */
    Spool *bytes;
    GString *payload; /* of those bytes, if they are in memory */
    Digest md5, sha1;
    Allowance *allowance;
    uint64_t allowance_index; /* as `outer`, once it is kept for the children */
    Revision *revision;       /* NULL if it was never described */
} Task;

void task_free(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* First in, first out, so that a parent is done before its children. */
typedef struct {
    Spool *spool;
    uint64_t taken; /* bytes */
    GString *scratch;
} TaskQueue;

TaskQueue task_queue_start(const char *scratch_folder);
bool task_queue_is_empty(const TaskQueue *queue);
bool task_queue_push(TaskQueue *queue, const Task *task, GError **error);
Task *task_queue_pop(TaskQueue *queue, GError **error);

void task_queue_clear(TaskQueue *queue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TaskQueue, task_queue_clear)
