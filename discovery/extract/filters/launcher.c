#include "discovery/extract/filters/launcher.h"

#include "base/fault.h"
#include "base/file.h"
#include "discovery/extract/filters/run.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

typedef struct {
    const WorkerSetup *setup;
    int socket;
    RunFiles files;
    GError *failure; /* of keeping them */
} Launcher;

bool launch_send(int socket, LaunchFrame kind, Slice payload, int file)
{
    g_autoptr(GString) frame = g_string_new(NULL);
    frame_put(frame, (FrameKind)kind, payload);
    for (Slice rest = slice_of_buffer(frame); rest.size; file = -1) {
        ssize_t sent = frames_send(socket, rest, file);
        if (sent < 0)
            return false;
        rest = slice_from(rest, (size_t)sent);
    }
    return true;
}

static void forget(int *file)
{
    if (*file >= 0)
        close(*file);
    *file = -1;
}

static void append(Launcher *launcher, int *file, Slice bytes)
{
    if (launcher->failure)
        return;
    if (*file < 0) {
        g_autofree char *path = g_build_filename(launcher->setup->scratch, "input-XXXXXX", NULL);
        *file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
        if (*file < 0 || unlink(path) < 0) {
            fault_set_errno(&launcher->failure, "cannot make a scratch file");
            return;
        }
    }
    file_write(*file, bytes, "a scratch file", &launcher->failure);
}

/* A password is short enough for a pipe, and so never reaches a disk. */
static void type(Launcher *launcher, Slice bytes)
{
    int ends[2];
    forget(&launcher->files.typed);
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return;
    file_write(ends[1], bytes, "a pipe", NULL);
    close(ends[1]);
    launcher->files.typed = ends[0];
}

static void run(Launcher *launcher, unsigned number)
{
    /* Even an empty one must be a file. */
    append(launcher, &launcher->files.list, (Slice){0});
    if (launcher->files.input < 0)
        append(launcher, &launcher->files.input, (Slice){0});
    g_autoptr(GString) complaint =
        g_string_new(launcher->failure ? launcher->failure->message : "");
    int status = launcher->failure ? LAUNCH_UNABLE
                                   : run_command(launcher->setup, number, launcher->files,
                                                 launcher->socket, complaint);
    forget(&launcher->files.typed);
    forget(&launcher->files.list);
    g_string_prepend_len(complaint, (const char *)&status, sizeof status);
    launch_send(launcher->socket, LAUNCH_ENDED, slice_of_buffer(complaint), -1);
}

static void obey(Launcher *launcher, Frame frame, GQueue *received)
{
    RunFiles *files = &launcher->files;
    LaunchFrame kind = (LaunchFrame)frame.kind;
    unsigned number = 0;
    if (kind == LAUNCH_INPUT) {
        append(launcher, &files->input, frame.payload);
    } else if (kind == LAUNCH_INPUT_FILE && !g_queue_is_empty(received)) {
        forget(&files->input);
        files->input = GPOINTER_TO_INT(g_queue_pop_head(received));
    } else if (kind == LAUNCH_TYPED) {
        type(launcher, frame.payload);
    } else if (kind == LAUNCH_LIST) {
        append(launcher, &files->list, frame.payload);
    } else if (kind == LAUNCH_RUN && frame.payload.size == sizeof number) {
        memcpy(&number, frame.payload.data, sizeof number);
        run(launcher, number);
    } else if (kind == LAUNCH_FORGET) {
        forget(&files->input);
        g_clear_error(&launcher->failure);
    }
}

static void serve(const WorkerSetup *setup, int socket)
{
    /* It must outlast the worker, whatever is sent to them all. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "muniment-launch");

    Launcher launcher = {setup, socket, {-1, -1, -1}, NULL};
    g_autoptr(GQueue) received = g_queue_new();
    g_auto(Inbox) inbox = {0};
    inbox_init(&inbox);
    while (!inbox.broken && inbox_receive(&inbox, socket, received) > 0)
        for (Frame frame; inbox_take(&inbox, &frame);)
            obey(&launcher, frame, received);
}

int launcher_start(const WorkerSetup *setup, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        fault_set_errno(error, "cannot make a socket for the launcher of filters");
        return -1;
    }
    long pid = syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
    if (pid == 0) {
        close(WORKER_SOCKET);
        close(ends[0]);
        serve(setup, ends[1]);
        _exit(0);
    }
    if (pid < 0) {
        fault_set_errno(error, "cannot start the launcher of filters");
        forget(&ends[0]);
    }
    close(ends[1]);
    return ends[0];
}
