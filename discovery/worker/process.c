#include "discovery/worker/process.h"

#include "base/fault.h"
#include "base/file.h"
#include "base/helper.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define PROGRAM "muniment-worker"

enum { TURN_MS = 50, START_TURNS = 60 * 1000 / TURN_MS };

static GStrv environment(void)
{
    static const char *const kept[] = {"ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS"};
    GStrv variables = g_environ_setenv(NULL, "TZ", "UTC0", true);
    /* Tesseract would start threads, which the sandbox refuses. */
    variables = g_environ_setenv(variables, "OMP_THREAD_LIMIT", "1", true);
    /* With the cache below, malloc is quicker than GLib's own allocator. */
    variables = g_environ_setenv(variables, "G_SLICE", "always-malloc", true);
    /* What one item frees, the next will need: it is kept at hand, not given back to the kernel. */
    variables =
        g_environ_setenv(variables, "GLIBC_TUNABLES",
                         "glibc.malloc.tcache_count=1000:glibc.malloc.trim_threshold=16000000:"
                         "glibc.malloc.mmap_threshold=4000000",
                         true);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            variables = g_environ_setenv(variables, kept[i], g_getenv(kept[i]), true);
    return variables;
}

/* Returns an errno value. */
static int spawn(pid_t *pid, char *program, char *mode, int socket)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, WORKER_SOCKET);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
#ifndef __SANITIZE_ADDRESS__
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
#endif
    posix_spawn_file_actions_addclosefrom_np(&files, WORKER_SOCKET + 1);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    char *arguments[] = {program, mode, NULL};
    g_auto(GStrv) variables = environment();
    int result = posix_spawn(pid, program, &files, &attributes, arguments, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return result;
}

static bool await_ready(WorkerProcess *process, const WorkerSetup *setup, const char *program,
                        GError **error)
{
    g_autoptr(GString) greeting = g_string_new(NULL);
    size_t start = frame_open(greeting, FRAME_SETUP);
    message_encode(WORKER_SETUP_MEMBERS, setup, greeting);
    frame_close(greeting, start);
    Slice unsent = slice_of_buffer(greeting);
    Frame frame = {0};
    for (int turn = 0; !inbox_take(&process->inbox, &frame); turn++) {
        if (!interrupt_check(error))
            return false;
        if (turn == START_TURNS || process->inbox.broken)
            return fail(error, FAULT_FAILED, "%s does not answer", program);
        ssize_t sent = unsent.size ? frames_send(process->socket, unsent, -1) : 0;
        unsent = slice_from(unsent, (size_t)MAX(sent, 0));
        struct pollfd watch = {process->socket, unsent.size ? POLLIN | POLLOUT : POLLIN, 0};
        if (poll(&watch, 1, TURN_MS) > 0 && (watch.revents & ~POLLOUT) &&
            inbox_receive(&process->inbox, process->socket, NULL) <= 0)
            return fail(error, FAULT_FAILED, "%s ended as it started; run it alone to see why",
                        program);
    }
    g_autofree char *words = slice_dup_text(slice_first(frame.payload, LABEL_MOST));
    if (frame.kind != FRAME_READY)
        return fail(error, FAULT_FAILED, "%s cannot run safely: %s", program, words);
    process->extractors = g_steal_pointer(&words);
    return true;
}

bool worker_process_spawn(WorkerProcess *process, char *mode, GError **error)
{
    g_autofree char *program = helper_path(PROGRAM, error);
    if (!program)
        return false;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot make a socket for %s", program);
    pid_t pid = 0;
    int result = spawn(&pid, program, mode, ends[1]);
    close(ends[1]);
    if (result) {
        close(ends[0]);
        return fail(error, FAULT_FAILED, "cannot start %s: %s", program, g_strerror(result));
    }
    *process = (WorkerProcess){.pid = pid, .socket = ends[0]};
    inbox_init(&process->inbox);
    return true;
}

bool worker_process_start(WorkerProcess *process, const WorkerSetup *setup, GError **error)
{
    return worker_process_start_as(process, "--serve", setup, error);
}

bool worker_process_start_as(WorkerProcess *process, char *mode, const WorkerSetup *setup,
                             GError **error)
{
    g_autofree char *program = helper_path(PROGRAM, error);
    if (!program || !worker_process_spawn(process, mode, error))
        return false;
    if ((fcntl(process->socket, F_SETFL, O_NONBLOCK) == 0 ||
         fail_errno(error, "cannot start %s", program)) &&
        await_ready(process, setup, program, error))
        return true;
    worker_process_stop(process, 0);
    return false;
}

bool worker_process_run(char *mode, int file, GError **error)
{
    g_autofree char *program = helper_path(PROGRAM, error);
    if (!program)
        return false;
    pid_t pid = 0;
    int status = 0, result = spawn(&pid, program, mode, file);
    if (result)
        return fail(error, FAULT_FAILED, "cannot start %s: %s", program, g_strerror(result));
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return fail_errno(error, "cannot wait for %s", program);
    return status == 0 || fail(error, FAULT_FAILED, "%s %s ended with %s %d", program, mode,
                               WIFSIGNALED(status) ? "signal" : "status",
                               WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

uint64_t worker_process_resident(const WorkerProcess *process)
{
    char path[40], numbers[128] = "";
    snprintf(path, sizeof path, "/proc/%d/statm", process->pid);
    g_auto(Fd) file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, numbers, sizeof numbers - 1) <= 0)
        return 0;
    const char *second = strchr(numbers, ' ');
    return second ? g_ascii_strtoull(second, NULL, 10) * (uint64_t)getpagesize() : 0;
}

int worker_process_stop(WorkerProcess *process, int patience_ms)
{
    if (!process->pid)
        return 0;
    /* The socket hangs up only as the worker exits, when its status is already settled. */
    if (patience_ms) {
        struct pollfd watch = {.fd = process->socket};
        shutdown(process->socket, SHUT_WR);
        poll(&watch, 1, patience_ms);
    }
    kill(process->pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    /* The launcher of filters ends once it has cleared away all that it started. */
    TEMP_FAILURE_RETRY(waitpid(-process->pid, NULL, 0));
    close(process->socket);
    inbox_clear(&process->inbox);
    g_clear_pointer(&process->extractors, g_free);
    process->pid = 0;
    return status;
}
