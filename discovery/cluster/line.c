#include "discovery/cluster/line.h"

#include "base/fault.h"
#include "base/file.h"
#include "base/helper.h"
#include "base/interrupt.h"
#include "discovery/cluster/frames.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { LOOK_MS = 50, PATIENT_SECONDS = 86400 };

#define CHILD_GONE "the process that talks to the cluster has ended"

G_DEFINE_QUARK(muniment_cluster_fault, cluster_fault)

struct ClusterLine {
    ClusterSettings *settings;
    GPid child; /* 0 for none */
    int socket;
    size_t awaited;
};

ClusterLine *line_new(ClusterSettings *settings)
{
    ClusterLine *line = g_new0(ClusterLine, 1);
    line->settings = settings;
    return line;
}

const ClusterSettings *line_settings(const ClusterLine *line)
{
    return line->settings;
}

static bool hang_up(ClusterLine *line)
{
    if (line->child) {
        close(line->socket);
        kill(line->child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(line->child, NULL, 0));
    }
    line->child = 0;
    line->awaited = 0;
    return false;
}

void line_reset(ClusterLine *line)
{
    /* An idle child has nothing to say, unless it has ended. */
    if (line->awaited || (line->child && poll(&(struct pollfd){line->socket, POLLIN, 0}, 1, 0) > 0))
        hang_up(line);
}

/* Moves all the bytes, in the direction of POLLIN or POLLOUT. */
static bool transfer(ClusterLine *line, short direction, void *bytes, size_t size, GError **error)
{
    for (char *at = bytes; size;) {
        if (!interrupt_check(error))
            return hang_up(line);
        ssize_t count = direction == POLLIN
                            ? recv(line->socket, at, size, MSG_DONTWAIT)
                            : send(line->socket, at, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count > 0) {
            at += count;
            size -= (size_t)count;
        } else if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
            poll(&(struct pollfd){line->socket, direction, 0}, 1, LOOK_MS);
        } else {
            return hang_up(line) || cluster_fail(error, CHILD_GONE);
        }
    }
    return true;
}

static bool put(ClusterLine *line, LineFrame frame, Slice head, Slice body, GError **error)
{
    frame.head_size = head.size;
    frame.body_size = body.size;
    return transfer(line, POLLOUT, &frame, sizeof frame, error) &&
           transfer(line, POLLOUT, (void *)head.data, head.size, error) &&
           transfer(line, POLLOUT, (void *)body.data, body.size, error);
}

static bool start_child(ClusterLine *line, GError **error)
{
    g_autofree char *program = helper_path("muniment-net", error);
    int ends[2];
    if (!program)
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot start %s", program);
    g_auto(Fd) theirs = ends[1];
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_fds(NULL, (char *[]){program, RELAY_OPTION, NULL}, NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &line->child, theirs, theirs,
                                -1, &cause)) {
        close(ends[0]);
        return fail(error, FAULT_FAILED, "cannot start %s: %s", program, cause->message);
    }
    line->socket = ends[0];
    return put(line, (LineFrame){0}, (Slice){0}, slice_of_text(line->settings->text), error);
}

bool line_send(ClusterLine *line, const LineRequest *request, GError **error)
{
    if (!line->child && !start_child(line, error))
        return false;
    g_autofree char *head = g_strconcat(request->method, " ", request->path, NULL);
    LineFrame frame = {request->tag, .seconds = request->patient
                                                    ? PATIENT_SECONDS
                                                    : (uint32_t)line->settings->seconds};
    line->awaited++;
    return put(line, frame, slice_of_text(head), request->body, error);
}

bool line_receive(ClusterLine *line, LineReply *reply, GError **error)
{
    g_assert(line->awaited);
    LineFrame frame;
    if (!transfer(line, POLLIN, &frame, sizeof frame, error))
        return false;
    g_autofree char *body = g_malloc(frame.body_size + 1);
    if (!transfer(line, POLLIN, body, frame.body_size, error))
        return false;
    body[frame.body_size] = '\0';
    line->awaited--;
    /* The next child fetches the password afresh. */
    if (frame.status == 0)
        return hang_up(line) || cluster_fail(error, "%s", body);
    line_reply_clear(reply);
    *reply = (LineReply){frame.tag, frame.status, json_loadb(body, frame.body_size, 0, NULL)};
    return true;
}

void line_reply_clear(LineReply *reply)
{
    g_clear_pointer(&reply->body, json_decref);
}

Json *json_at(const Json *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
        object = json_object_getn(object, path, (size_t)(dot - path));
    return json_object_get(object, path);
}

bool line_fail_with(unsigned status, const Json *body, GError **error)
{
    const Json *fault = json_object_get(body, "error");
    const char *type = json_text_of(fault, "type");
    if (g_strcmp0(type, "index_not_found_exception") == 0)
        return fail(error, FAULT_DAMAGED,
                    "the cluster no longer has this archive's index; run 'muniment rebuild'");
    if (g_strcmp0(type, "search_phase_execution_exception") == 0 && status == 503)
        return cluster_fail(error, "a partition of the index is missing from the cluster; bring "
                                   "its node back, or run 'muniment rebuild'");
    const Json *root = json_array_get(json_object_get(fault, "root_cause"), 0);
    const char *reason = json_text_of(root ? root : fault, "reason");
    reason = reason ? reason : json_string_value(fault);
    return cluster_fail(error, "the cluster answered with status %u: %.400s", status,
                        reason ? reason : "not as OpenSearch does");
}

Json *line_exchange(ClusterLine *line, const LineRequest *request, GError **error)
{
    g_auto(LineReply) reply = {0};
    line_reset(line);
    return line_send(line, request, error) && line_receive(line, &reply, error) &&
                   ((reply.status == 200 && reply.body) ||
                    line_fail_with(reply.status, reply.body, error))
               ? g_steal_pointer(&reply.body)
               : NULL;
}

Json *line_ask(ClusterLine *line, const char *method, Json *body, GError **error,
               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Json) taken = body;
    g_autofree char *text = taken ? json_text(taken, false) : NULL;
    return line_exchange(line, &(LineRequest){method, path, .body = slice_of_text(text)}, error);
}

bool line_check_shards(const Json *answer, GError **error)
{
    const Json *shards = json_object_get(answer, "_shards");
    uint64_t total = json_count_of(shards, "total"), done = json_count_of(shards, "successful");
    const Json *failure = json_array_get(json_object_get(shards, "failures"), 0);
    const char *reason = json_string_value(json_at(failure, "reason.reason"));
    if (!total || done != total || json_count_of(shards, "failed"))
        return cluster_fail(error,
                            "only %u of the index's %u shards in the cluster answered; %.400s",
                            (unsigned)done, (unsigned)total,
                            reason ? reason : "a node is down, or a mirror is not yet in place");
    return !json_is_true(json_object_get(answer, "timed_out")) ||
           cluster_fail(error, "the cluster cut a search short; raise its time-out for searches");
}

bool line_pause(unsigned milliseconds, GError **error)
{
    for (unsigned slept = 0; slept < milliseconds && !interrupt_requested(); slept += LOOK_MS)
        g_usleep(LOOK_MS * 1000UL);
    return interrupt_check(error);
}

void line_free(ClusterLine *line)
{
    hang_up(line);
    cluster_settings_free(line->settings);
    g_free(line);
}
