#include "ingest/remote/child.h"

#include "base/fault.h"
#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { PIECE = 256 * 1024, LOOK_MS = 50, EXIT_LOOK_MS = 2, COMPLAINTS_KEPT = 128 * 1024 };

struct Child {
    Wiring wiring;
    GPid keeper, pid; /* the keeper leads the process group; each is 0 if it is not running */
    int status;
    Fd lifeline;
    Fd in[2]; /* a pipe's end for reading stays open here too, so that writing raises no SIGPIPE */
    Fd out, err;
    GString *untold, *complaints;
    bool hanging_up;
    uint8_t *buffer;
    Slice unread;
};

static void shut(Fd *file)
{
    if (*file >= 0)
        close(*file);
    *file = -1;
}

static void join_group(void *leader)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, *(GPid *)leader);
}

/*
 * The kernel can kill a child with its parent, but not that child's children. So a keeper waits for
 * its input to close, as it does however this process ends, and then kills their group.
 */
static bool start_keeper(Child *child, GError **error)
{
    char *words[] = {"/bin/sh", "-c", "read line; kill -s KILL 0", NULL};
    return g_spawn_async_with_pipes("/", words, (char *[]){NULL},
                                    G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES |
                                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                                    join_group, &(GPid){0}, &child->keeper, &child->lifeline, NULL,
                                    NULL, error);
}

static void leave_session(G_GNUC_UNUSED void *nothing)
{
    setsid();
}

static bool wire(Child *child, GError **error)
{
    if (child->wiring == WIRING_PIPES)
        return (pipe2(child->in, O_CLOEXEC) == 0 &&
                fcntl(child->in[1], F_SETFL, O_NONBLOCK) == 0) ||
               fail_errno(error, "cannot make a pipe");
    return (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, child->in) == 0 &&
            (child->out = fcntl(child->in[1], F_DUPFD_CLOEXEC, 0)) >= 0) ||
           fail_errno(error, "cannot make a socket");
}

static bool spawn(Child *child, const char *const *words, const char *const *variables,
                  const char *folder, GError **error)
{
    bool piped = child->wiring == WIRING_PIPES;
    int printed = child->wiring == WIRING_ALL_BY_SOCKET ? child->in[0] : -1;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES;
    if (child->wiring == WIRING_SOCKET)
        flags |= G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return (!piped || start_keeper(child, error)) &&
           g_spawn_async_with_pipes_and_fds(
               folder, words, variables, flags, piped ? join_group : leave_session, &child->keeper,
               child->in[0], printed, printed, NULL, NULL, 0, &child->pid, NULL,
               piped ? &child->out : NULL, piped ? &child->err : NULL, error);
}

Child *child_start(const char *const *words, const char *const *variables, const char *folder,
                   Wiring wiring, GError **error)
{
    g_autoptr(Child) child = g_new(Child, 1);
    *child = (Child){wiring, .lifeline = -1, .in = {-1, -1}, .out = -1, .err = -1};
    child->untold = g_string_new(NULL);
    child->complaints = g_string_new(NULL);
    child->buffer = g_malloc(PIECE);
    g_autoptr(GError) cause = NULL;
    if (!wire(child, &cause) || !spawn(child, words, variables, folder, &cause)) {
        fault_set(error, FAULT_FAILED, "%s", cause->message);
        return NULL;
    }
    if (wiring != WIRING_PIPES)
        shut(&child->in[0]);
    return g_steal_pointer(&child);
}

static void tell_more(Child *child)
{
    GString *untold = child->untold;
    bool piped = child->wiring == WIRING_PIPES;
    ssize_t count = !untold->len ? 0
                    : piped
                        ? write(child->in[1], untold->str, untold->len)
                        : send(child->in[1], untold->str, untold->len, MSG_NOSIGNAL | MSG_DONTWAIT);

    /* One that has ended needs no more. */
    if (count < 0 && errno != EAGAIN && errno != EINTR)
        count = (ssize_t)untold->len;
    if (count > 0) {
        explicit_bzero(untold->str, (size_t)count);
        g_string_erase(untold, 0, count);
    }
    if (untold->len || !child->hanging_up)
        return;
    if (!piped && child->in[1] >= 0)
        shutdown(child->in[1], SHUT_WR);
    shut(&child->in[1]);
}

void child_tell(Child *child, Slice bytes)
{
    buffer_append(child->untold, bytes);
    tell_more(child);
}

void child_hang_up(Child *child)
{
    child->hanging_up = true;
    tell_more(child);
}

/* Into the buffer. It shuts the file at its end. */
static Slice read_more(Child *child, Fd *file)
{
    ssize_t count = TEMP_FAILURE_RETRY(read(*file, child->buffer, PIECE));
    if (count <= 0)
        shut(file);
    return slice_of(child->buffer, (size_t)MAX(count, 0));
}

/* Its exit is what ends it, since something that it started may keep its streams open. */
static bool await_bytes(Child *child, Pace *pace, int64_t patience, GError **error)
{
    for (int64_t start = g_get_monotonic_time(); pace_check(pace, error);) {
        struct pollfd files[] = {{child->out, POLLIN, 0},
                                 {child->err, POLLIN, 0},
                                 {child->untold->len ? child->in[1] : -1, POLLOUT, 0}};
        int look = child->out < 0 ? EXIT_LOOK_MS : LOOK_MS;
        if (poll(files, G_N_ELEMENTS(files), child->pid ? look : 0) < 0)
            continue;
        if (files[2].revents)
            tell_more(child);
        if (files[1].revents)
            buffer_append(child->complaints, read_more(child, &child->err));
        if (child->complaints->len > 2 * (size_t)COMPLAINTS_KEPT)
            g_string_erase(child->complaints, 0, (gssize)child->complaints->len - COMPLAINTS_KEPT);
        child->unread = files[0].revents ? read_more(child, &child->out) : (Slice){0};
        if (child->unread.size || !child->pid)
            return true;
        if (waitpid(child->pid, &child->status, WNOHANG) == child->pid)
            child->pid = 0;
        else if (patience && g_get_monotonic_time() - start > patience)
            return fail(error, FAULT_OFFLINE, "nothing came within the timeout of %g s",
                        (double)patience / G_USEC_PER_SEC);
    }
    return false;
}

bool child_hear(Child *child, size_t most, Pace *pace, int64_t patience, Slice *bytes,
                GError **error)
{
    if (!child->unread.size && !await_bytes(child, pace, patience, error))
        return false;
    *bytes = slice_first(child->unread, most);
    child->unread = slice_from(child->unread, bytes->size);
    return true;
}

int child_status(const Child *child)
{
    return child->status;
}

const char *child_complaints(const Child *child)
{
    return child->complaints->str;
}

void child_free(Child *child)
{
    if (child->keeper)
        kill(-child->keeper, SIGKILL);
    GPid children[] = {child->pid, child->keeper};
    for (size_t i = 0; i < G_N_ELEMENTS(children); i++)
        if (children[i] && kill(children[i], SIGKILL) == 0)
            TEMP_FAILURE_RETRY(waitpid(children[i], NULL, 0));
    Fd *files[] = {&child->lifeline, &child->in[0], &child->in[1], &child->out, &child->err};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        shut(files[i]);
    explicit_bzero(child->untold->str, child->untold->len);
    g_string_free(child->untold, true);
    g_string_free(child->complaints, true);
    g_free(child->buffer);
    g_free(child);
}
