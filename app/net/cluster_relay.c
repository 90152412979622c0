#include "app/net/cluster_relay.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/http.h"
#include "discovery/cluster/cluster_settings.h"
#include "discovery/cluster/frames.h"
#include "ingest/sources/secret.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    ROUNDS = 3, /* through all nodes, unless one only asks to wait */
    FIRST_PAUSE = 100 * 1000,
    PAUSE_MOST = 5 * G_USEC_PER_SEC,
    SHUNNED_FOR = 30 * G_USEC_PER_SEC,
};

typedef struct {
    ClusterSettings *settings;
    GPtrArray *headers;
    GError *unusable;
    _Atomic int64_t *shunned_until; /* by node */
    atomic_uint turn;
    GMutex output;
} Switchboard;

typedef struct {
    LineFrame frame;
    char *head, *body;
} Job;

static char *read_part(uint64_t size)
{
    char *bytes = g_malloc(size + 1);
    if (fread(bytes, 1, size, stdin) != size)
        _exit(0);
    bytes[size] = '\0';
    return bytes;
}

/* Ending at once also cancels the requests of a parent that was killed. */
static Job *read_job(void)
{
    Job *job = g_new(Job, 1);
    if (fread(&job->frame, sizeof job->frame, 1, stdin) != 1)
        _exit(0);
    job->head = read_part(job->frame.head_size);
    job->body = read_part(job->frame.body_size);
    return job;
}

static void free_job(Job *job)
{
    g_free(job->head);
    g_free(job->body);
    g_free(job);
}

typedef enum { OUTCOME_FINAL, OUTCOME_BUSY, OUTCOME_NO_ANSWER } Outcome;

/* Leaves in `out` the reply's body or, with a status of 0, the cause. */
static Outcome try_node(Switchboard *board, const Job *job, unsigned node, uint32_t *status,
                        GString *out)
{
    const char *address = board->settings->nodes->pdata[node];
    g_auto(GStrv) words = g_strsplit(job->head, " ", 2);
    g_autofree char *url = g_strconcat(address, words[1], NULL);
    HttpRequest request = {words[0],
                           url,
                           board->headers,
                           slice_of(job->body, job->frame.body_size),
                           .roots = board->settings->roots,
                           .out = buffer_sink(g_string_truncate(out, 0)),
                           .seconds = job->frame.seconds};
    g_auto(HttpReply) reply = {0};
    g_autoptr(GError) cause = NULL;
    *status = 0;
    if (!http_send(&request, &reply, &cause) || reply.status == 502 || reply.status == 504) {
        board->shunned_until[node] = g_get_monotonic_time() + SHUNNED_FOR;
        g_string_printf(out, "no node of the cluster answers; %s: %s", address,
                        cause ? cause->message : "its gateway cannot reach it");
        return OUTCOME_NO_ANSWER;
    }
    if (reply.status == 401) {
        g_string_printf(out, "%s refuses the login; check cluster.user and cluster.password",
                        address);
        return OUTCOME_FINAL;
    }
    *status = (uint32_t)reply.status;
    buffer_append(out, slice_of_buffer(reply.body));
    if (reply.status == 429)
        return OUTCOME_BUSY;
    return reply.status == 503 ? OUTCOME_NO_ANSWER : OUTCOME_FINAL;
}

static unsigned first_node(Switchboard *board)
{
    unsigned count = board->settings->nodes->len, turn = board->turn++;
    g_assert(count > 0);
    for (unsigned i = 0; i < count; i++)
        if (board->shunned_until[(turn + i) % count] <= g_get_monotonic_time())
            return (turn + i) % count;
    return turn % count;
}

static uint32_t perform(Switchboard *board, const Job *job, GString *out)
{
    int64_t deadline = g_get_monotonic_time() + (int64_t)board->settings->seconds * G_USEC_PER_SEC;
    unsigned count = board->settings->nodes->len, first = first_node(board);
    uint32_t status = 0;
    for (unsigned round = 1, pause = FIRST_PAUSE;; round++, pause = MIN(2 * pause, PAUSE_MOST)) {
        bool busy = false;
        for (unsigned i = 0; i < count; i++) {
            Outcome outcome = try_node(board, job, (first + i) % count, &status, out);
            if (outcome == OUTCOME_FINAL)
                return status;
            busy |= outcome == OUTCOME_BUSY;
        }
        if (g_get_monotonic_time() + pause > deadline || (!busy && round >= ROUNDS))
            return status;
        g_usleep(pause);
    }
}

static void serve(void *data, void *context)
{
    Job *job = data;
    Switchboard *board = context;
    g_autoptr(GString) out = g_string_new(board->unusable ? board->unusable->message : NULL);
    LineFrame frame = {job->frame.tag, .status = board->unusable ? 0 : perform(board, job, out)};
    frame.body_size = out->len;
    free_job(job);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->output);
    if (!file_write(STDOUT_FILENO, slice_of(&frame, sizeof frame), "", NULL) ||
        !file_write(STDOUT_FILENO, slice_of_buffer(out), "", NULL))
        _exit(0);
}

static void add_login(Switchboard *board)
{
    g_autoptr(Secret) password = secret_fetch(board->settings->password, &board->unusable);
    if (!password) {
        g_prefix_error(&board->unusable, "the cluster's password: ");
        return;
    }
    g_autoptr(Secret) pair = g_strconcat(board->settings->user, ":", password, NULL);
    g_autoptr(Secret) encoded = base64_text(slice_of_text(pair));
    g_ptr_array_add(board->headers, g_strconcat("Authorization: Basic ", encoded, NULL));
    /* Over http:// a proxy would see the password, which must not leave this machine so. */
    g_unsetenv("http_proxy");
    g_unsetenv("all_proxy");
    g_unsetenv("ALL_PROXY");
}

void cluster_relay_run(void)
{
    /* A terminal signals the parent too, which decides when this ends. */
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    static Switchboard board;
    Job *first = read_job();
    board.settings = cluster_settings_parse(first->body, NULL);
    free_job(first);
    if (!board.settings || board.settings->nodes->len == 0)
        _exit(2);
    board.shunned_until = g_malloc0_n(board.settings->nodes->len, sizeof *board.shunned_until);
    board.turn = g_random_int() % board.settings->nodes->len;
    board.headers = g_ptr_array_new();
    g_ptr_array_add(board.headers, "Content-Type: application/json");
    g_ptr_array_add(board.headers, "Expect:");
    if (board.settings->user)
        add_login(&board);
    GThreadPool *pool = g_thread_pool_new(serve, &board, RELAY_THREADS, true, NULL);
    while (pool)
        g_thread_pool_push(pool, read_job(), NULL);
    _exit(1);
}
