/* Builds one job's reading from a worker's frames, believing none of them unchecked. */
#pragma once
#include "discovery/worker/protocol.h"
#include "discovery/worker/worker.h"

/* For one item. Passing one gives REASON_LIMIT. */
enum {
    PROPERTIES_MOST = 100 * 1000,
    PROPERTY_BYTES_MOST = 16 * 1000 * 1000,
};

typedef enum {
    ANSWER_OPEN,
    ANSWER_DONE,
    ANSWER_REFUSED, /* the reading has its reason, and the worker must be stopped */
} AnswerState;

typedef struct {
    const char *scratch;
    const WorkerSetup *setup;
    const WorkerJob *job;
    const WorkerHandler *handler;
    Reading *reading;
    AnswerState state;
    bool begun;      /* a frame has come */
    bool progressed; /* set by a frame that starts its time anew, and cleared by the caller */
    uint64_t property_bytes, steps;
    Allowance own_allowance, *allowance;
    char *child_name, *child_place, *child_charset, *child_folder;
    int64_t child_date;
    Spool *child; /* NULL between children */
} Answer;

/* All arguments are borrowed for the answer's life. */
Answer *answer_new(const char *scratch, const WorkerSetup *setup, const WorkerJob *job,
                   const WorkerHandler *handler);

/* Hands each finished child to the handler. Fails only as worker_read does. */
bool answer_take(Answer *answer, Frame frame, GError **error);

/* Ends the answer early, keeping the text so far. */
void answer_refuse(Answer *answer, const char *reason, const char *format, ...) G_GNUC_PRINTF(3, 4);

void answer_refuse_nonsense(Answer *answer);

void answer_free(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_free)
