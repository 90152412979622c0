#include "discovery/worker/worker.h"

#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/size.h"
#include "base/wire.h"
#include "discovery/worker/answer.h"
#include "discovery/worker/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/wait.h>

enum {
    TURN_MS = 50,
    SEND_AHEAD = 128 * 1024,
    RESIDENT_MOST = 128 * 1000 * 1000, /* between jobs */
    LOOK_EVERY = 5 * 1000,
    FALSE_STARTS_MOST = 4,
    FAREWELL_MS = 5000, /* a leak check at exit takes a while */
};

struct Worker {
    char *scratch;
    WorkerSetup setup;
    WorkerProcess process;
};

/* One call of worker_read. */
typedef struct {
    Worker *worker;
    const WorkerJob *jobs;
    const WorkerHandler *handler;
    size_t count, queued, done;
    GString *outbox;
    size_t sent;           /* of the outbox */
    int file;              /* goes with the outbox's first byte, or -1 */
    bool deaf;             /* the worker takes no more, but may have answered some */
    bool careful;          /* a worker was lost with no job to blame */
    unsigned false_starts; /* how often in a row */
    Answer *answer;        /* to jobs[done] */
    int64_t waited;        /* for that answer, in microseconds */
    int64_t looked;        /* at the worker's memory */
} Batch;

Worker *worker_new(const char *scratch, const WorkerSetup *setup)
{
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.scratch = g_strdup(scratch), .setup = *setup};
    worker->setup.scratch = worker->scratch;
    return worker;
}

static void close_file(Batch *batch)
{
    if (batch->file >= 0)
        close(batch->file);
    batch->file = -1;
}

static void batch_clear(Batch *batch)
{
    close_file(batch);
    g_string_free(batch->outbox, true);
    g_clear_pointer(&batch->answer, answer_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

/* The jobs not yet done will go to the next process. Returns the wait status. */
static int dismiss(Batch *batch)
{
    close_file(batch);
    g_string_truncate(batch->outbox, 0);
    batch->sent = 0;
    batch->queued = batch->done;
    batch->deaf = false;
    batch->waited = 0;
    return worker_process_stop(&batch->worker->process, 0);
}

static bool queue_job(Batch *batch, const WorkerJob *job, GError **error)
{
    GString *out = batch->outbox;
    size_t start = frame_open(out, FRAME_JOB);
    if (spool_fd(job->content) < 0) {
        wire_put_bytes(out, JOB_BYTES, spool_memory(job->content));
    } else {
        /* Opened anew, so that the worker can neither write to it nor move our offset. */
        char path[40];
        snprintf(path, sizeof path, "/proc/self/fd/%d", spool_fd(job->content));
        batch->file = open(path, O_RDONLY | O_CLOEXEC);
        if (batch->file < 0)
            return fail_errno(error, "cannot hand a scratch file to a worker");
        wire_put_number(out, JOB_FILE_SIZE, spool_size(job->content));
    }
    if (job->charset && strlen(job->charset) <= LABEL_MOST)
        wire_put_text(out, JOB_CHARSET, job->charset);
    if (job->name) {
        size_t length = strlen(job->name);
        wire_put_text(out, JOB_NAME, job->name + length - MIN(length, LABEL_MOST));
    }
    if (job->ocr)
        wire_put_number(out, JOB_OCR, 1);
    if (batch->careful)
        wire_put_number(out, JOB_CAREFUL, 1);
    frame_close(out, start);
    return true;
}

static bool refill_outbox(Batch *batch, GError **error)
{
    g_string_truncate(batch->outbox, 0);
    batch->sent = 0;
    for (; batch->queued < batch->count && batch->outbox->len < SEND_AHEAD; batch->queued++) {
        const WorkerJob *job = &batch->jobs[batch->queued];
        if (spool_fd(job->content) >= 0 && batch->outbox->len)
            break;
        if (!queue_job(batch, job, error))
            return false;
    }
    return true;
}

static bool has_more_to_send(const Batch *batch)
{
    return !batch->deaf && (batch->sent < batch->outbox->len || batch->queued < batch->count);
}

static bool send_jobs(Batch *batch, GError **error)
{
    while (has_more_to_send(batch)) {
        if (batch->sent == batch->outbox->len && !refill_outbox(batch, error))
            return false;
        Slice rest = slice_from(slice_of_buffer(batch->outbox), batch->sent);
        ssize_t count = frames_send(batch->worker->process.socket, rest, batch->file);
        if (count < 0) {
            batch->deaf = errno == EPIPE || errno == ECONNRESET;
            return batch->deaf || errno == EAGAIN || fail_errno(error, "cannot write to a worker");
        }
        close_file(batch);
        batch->sent += (size_t)count;
    }
    return true;
}

static Answer *current_answer(Batch *batch)
{
    Worker *worker = batch->worker;
    if (!batch->answer)
        batch->answer =
            answer_new(worker->scratch, &worker->setup, &batch->jobs[batch->done], batch->handler);
    return batch->answer;
}

/* To look takes as long as to read a small item, and it cannot grow much in a moment. */
static bool is_swollen(Batch *batch)
{
    int64_t now = g_get_monotonic_time();
    if (now - batch->looked < LOOK_EVERY && batch->done < batch->queued)
        return false;
    batch->looked = now;
    return worker_process_resident(&batch->worker->process) > RESIDENT_MOST;
}

static bool finish_job(Batch *batch, GError **error)
{
    g_autoptr(Answer) answer = g_steal_pointer(&batch->answer);
    /* An answer to a job that was never sent would put the two sides out of step. */
    bool early = batch->done >= batch->queued;
    batch->done++;
    batch->waited = 0;
    batch->false_starts = 0;
    /* A worker that reports a crash may have lost its launcher, which later items would need. */
    bool crashed = g_strcmp0(answer->reading->reason, REASON_CRASHED) == 0;
    if (answer->state == ANSWER_REFUSED || early || crashed ||
        (!answer->reading->verbatim && is_swollen(batch)))
        dismiss(batch);
    return batch->handler->done(batch->handler->context, answer->job, answer->reading, error);
}

static bool lose_worker(Batch *batch, bool overdue, GError **error)
{
    const WorkerSetup *setup = &batch->worker->setup;
    Answer *answer = current_answer(batch);
    int status = dismiss(batch);
    if (!answer->begun) {
        batch->careful = true;
        return ++batch->false_starts < FALSE_STARTS_MOST ||
               fail(error, FAULT_FAILED, "muniment-worker keeps stopping before it reads anything");
    }
    if (overdue)
        answer_refuse(answer, REASON_LIMIT, "reading it took more than %s s (extract.seconds)",
                      count_text(setup->seconds).text);
    else if (WIFEXITED(status) && WEXITSTATUS(status) == WORKER_EXIT_MEMORY)
        answer_refuse(answer, REASON_LIMIT,
                      "reading it needs more than %s of memory (extract.memory)",
                      size_text(setup->memory).text);
    else if (WIFSIGNALED(status))
        answer_refuse(answer, REASON_CRASHED, "the parser died of signal %d", WTERMSIG(status));
    else
        answer_refuse(answer, REASON_CRASHED, "the parser ended with status %d",
                      WEXITSTATUS(status));
    return finish_job(batch, error);
}

static bool take_frames(Batch *batch, GError **error)
{
    WorkerProcess *process = &batch->worker->process;
    while (process->pid && batch->done < batch->count) {
        Frame frame;
        if (inbox_take(&process->inbox, &frame)) {
            if (!interrupt_check(error) || !answer_take(current_answer(batch), frame, error))
                return false;
            if (batch->answer->progressed)
                batch->waited = 0;
            batch->answer->progressed = false;
        } else if (process->inbox.broken) {
            answer_refuse_nonsense(current_answer(batch));
        } else {
            break;
        }
        if (batch->answer->state != ANSWER_OPEN && !finish_job(batch, error))
            return false;
    }
    return true;
}

static bool take_turn(Batch *batch, GError **error)
{
    Worker *worker = batch->worker;
    WorkerProcess *process = &worker->process;
    if (!interrupt_check(error) ||
        (!process->pid && !worker_process_start(process, &worker->setup, error)) ||
        !send_jobs(batch, error))
        return false;

    int64_t start = g_get_monotonic_time();
    struct pollfd watch = {.fd = process->socket,
                           .events = has_more_to_send(batch) ? POLLIN | POLLOUT : POLLIN};
    if (poll(&watch, 1, TURN_MS) < 0 && errno != EINTR)
        return fail_errno(error, "cannot wait for a worker");
    bool ended =
        (watch.revents & ~POLLOUT) && inbox_receive(&process->inbox, process->socket, NULL) <= 0;
    /* A turn that took far longer means that we were suspended, which is no document's fault. */
    batch->waited += CLAMP(g_get_monotonic_time() - start, 0, G_USEC_PER_SEC);

    if (ended)
        return lose_worker(batch, false, error);
    if (!take_frames(batch, error))
        return false;
    bool overdue =
        batch->waited && (uint64_t)batch->waited / G_USEC_PER_SEC >= worker->setup.seconds;
    return !overdue || lose_worker(batch, true, error);
}

bool worker_read(Worker *worker, const WorkerJob *jobs, size_t count, const WorkerHandler *handler,
                 GError **error)
{
    g_auto(Batch) batch = {.worker = worker,
                           .jobs = jobs,
                           .handler = handler,
                           .count = count,
                           .outbox = g_string_new(NULL),
                           .file = -1};
    while (batch.done < count) {
        if (!take_turn(&batch, error)) {
            dismiss(&batch);
            return false;
        }
    }
    /* Anything left over would be taken for the answer to a later job. */
    const Inbox *inbox = &worker->process.inbox;
    if (inbox->start != inbox->end || has_more_to_send(&batch))
        dismiss(&batch);
    return true;
}

char *worker_extractors(Worker *worker, GError **error)
{
    WorkerProcess *process = &worker->process;
    return process->pid || worker_process_start(process, &worker->setup, error)
               ? g_strdup(process->extractors)
               : NULL;
}

void worker_free(Worker *worker)
{
    worker_process_stop(&worker->process, FAREWELL_MS);
    g_free(worker->scratch);
    g_free(worker);
}
