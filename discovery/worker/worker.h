/* A confined process that reads documents, started when needed and replaced when it dies. */
#pragma once
#include "discovery/reading/allowance.h"
#include "discovery/worker/reading.h"

typedef struct {
    const Spool *content;
    const char *charset; /* what the item's parent declared, or NULL */
    void *tag;           /* the caller's own */
    const char *name;    /* may be NULL */
    bool ocr;
    Allowance *allowance; /* its children are taken from this; NULL for one of its own */
} WorkerJob;

/* Something found inside an item. It is read by a later job of its own. */
typedef struct {
    const char *name;    /* UTF-8, never empty */
    const char *place;   /* where it sits in its parent, the same at every reading, as "2.1" */
    const char *charset; /* as declared, or NULL */
    const char *folder;  /* within its parent, or NULL */
    int64_t date;        /* as its parent gives it, or TIMESTAMP_UNKNOWN */
    const Spool *content;
} WorkerChild;

/* Arguments are borrowed for the call. False stops worker_read with that error. */
typedef struct {
    bool (*child)(void *context, const WorkerJob *job, const WorkerChild *child, GError **error);
    bool (*done)(void *context, const WorkerJob *job, const Reading *reading, GError **error);
    void *context;
} WorkerHandler;

/* Use it from one thread, which must outlive it. */
typedef struct Worker Worker;

/* Starts nothing yet. `scratch` is a folder for spools. The text of `setup` stays borrowed. */
Worker *worker_new(const char *scratch, const WorkerSetup *setup);

/*
 * Reads the jobs in order: for each, `child` for whatever is inside it and then `done`, once.
 * A document never makes this fail: a crash, a hang or a limit is its reading's reason, and the
 * other jobs go on in a new process. It fails if no worker can be started or confined, if scratch
 * space runs out, if a handler fails, or promptly with FAULT_INTERRUPTED.
 */
bool worker_read(Worker *worker, const WorkerJob *jobs, size_t count, const WorkerHandler *handler,
                 GError **error);

/* The program's extractors, as NAME/VERSION with a space after each. Fails as worker_read does. */
char *worker_extractors(Worker *worker, GError **error);

void worker_free(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_free)
