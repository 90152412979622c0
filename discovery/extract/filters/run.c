#include "discovery/extract/filters/run.h"

#include "base/fault.h"
#include "base/file.h"
#include "discovery/extract/filters/jail.h"
#include "discovery/extract/filters/launcher.h"
#include "discovery/extract/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { PIECE = 64 * 1024, COMPLAINT_MOST = 400, ABANDONED_SECONDS = 60 };

#define FOLDER_PREFIX "filter-"

typedef struct {
    int reading, writing;
} Pipe;

static void pipe_clear(Pipe *pipe)
{
    close(pipe->reading);
    close(pipe->writing);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pipe, pipe_clear)

/* The launcher keeps both ends, and tells by the program's exit when all has come. */
static Pipe pipe_open(void)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0)
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return (Pipe){ends[0], ends[1]};
}

/* What has come, if anything. It lasts until the next call. */
static Slice pipe_read(Pipe pipe)
{
    static uint8_t bytes[PIECE];
    ssize_t count = read(pipe.reading, bytes, sizeof bytes);
    return slice_of(bytes, count > 0 ? (size_t)count : 0);
}

typedef struct {
    Jail jail;
    RunFiles files;
    int socket;
    GString *complaint;
} Run;

/* Read-only, and at its start. */
static int reopen(int file)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool place_files(const Run *run, int output, int errors, int *failure, GError **error)
{
    const Command *command = run->jail.command;
    int standard = command->site && !command->ending ? reopen(run->files.input)
                   : run->files.typed >= 0           ? run->files.typed
                                                     : open("/dev/null", O_RDONLY | O_CLOEXEC);
    int files[] = {standard, output, errors, reopen(run->files.input), reopen(run->files.list)};
    const int count = G_N_ELEMENTS(files);
    *failure = fcntl(*failure, F_DUPFD_CLOEXEC, count);
    for (int i = 0; i < count; i++)
        files[i] = fcntl(files[i], F_DUPFD_CLOEXEC, count);
    for (int i = 0; i < count; i++)
        if (dup2(files[i], i) < 0)
            return fail_errno(error, "cannot hand it its files");
    return close_range((unsigned)count, UINT_MAX, CLOSE_RANGE_CLOEXEC) == 0 ||
           fail_errno(error, "cannot close other files");
}

/*
 * Only the launcher keeps this pipe. If it dies, the closing of one end has the kernel signal the
 * owner of the other, which is this process's whole group.
 */
static bool hang_on(Pipe lifeline)
{
    const int ends[] = {lifeline.reading, lifeline.writing};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (fcntl(ends[i], F_SETOWN, -getpid()) < 0 || fcntl(ends[i], F_SETSIG, SIGKILL) < 0 ||
            fcntl(ends[i], F_SETFL, O_ASYNC) < 0)
            return false;
    return true;
}

G_GNUC_NORETURN static void become_program(const Run *run, int output, int errors, int failure,
                                           Pipe lifeline)
{
    GError *error = NULL;
    sigset_t none;
    sigemptyset(&none);
    if (setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || !hang_on(lifeline) ||
        sigprocmask(SIG_SETMASK, &none, NULL) < 0)
        fault_set_errno(&error, "cannot set up its process");
    else if (place_files(run, output, errors, &failure, &error))
        jail_run(&run->jail, &error);
    file_write(failure, slice_of_text(error ? error->message : strerrordesc_np(errno)), "a pipe",
               NULL);
    _exit(1);
}

/* The last words are the likeliest to say what went wrong. */
static bool note_errors(const Run *run, Pipe errors)
{
    Slice bytes = pipe_read(errors);
    buffer_append(run->complaint, bytes);
    if (run->complaint->len > COMPLAINT_MOST)
        g_string_erase(run->complaint, 0, (gssize)(run->complaint->len - COMPLAINT_MOST));
    return bytes.size;
}

static bool relay(const Run *run, Pipe output)
{
    Slice bytes = pipe_read(output);
    return bytes.size && launch_send(run->socket, LAUNCH_OUTPUT, bytes, -1);
}

/* It stays unreaped, so that its number, which is its group's, can be no other's. */
static bool has_ended(pid_t pid, int signals)
{
    struct signalfd_siginfo signal;
    siginfo_t info = {0};
    return read(signals, &signal, sizeof signal) > 0 &&
           waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

static int kill_all(pid_t pid)
{
    /* It has no group until it has set itself up. */
    kill(pid, SIGKILL);
    kill(-pid, SIGKILL);
    int status = 0;
    waitpid(pid, &status, 0);
    while (wait(NULL) > 0)
        continue;
    return status;
}

static int supervise(const Run *run, GError **error)
{
    g_auto(Pipe) output = pipe_open(), errors = pipe_open(), failure = pipe_open(),
                 lifeline = pipe_open();
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    g_auto(Fd) signals = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
    pid_t pid = signals < 0 || failure.reading < 0 ? -1 : fork();
    if (pid < 0) {
        fault_set_errno(error, "cannot make a process");
        return LAUNCH_UNABLE;
    }
    if (pid == 0)
        become_program(run, output.writing, errors.writing, failure.writing, lifeline);

    struct pollfd watches[] = {{run->socket, POLLIN, 0},
                               {signals, POLLIN, 0},
                               {output.reading, POLLIN, 0},
                               {errors.reading, POLLIN, 0}};
    while (poll(watches, G_N_ELEMENTS(watches), -1) > 0 && !watches[0].revents &&
           !(watches[1].revents && has_ended(pid, signals))) {
        if (watches[2].revents)
            relay(run, output);
        if (watches[3].revents)
            note_errors(run, errors);
    }
    int status = kill_all(pid);
    while (relay(run, output) || note_errors(run, errors))
        continue;
    Slice why = pipe_read(failure);
    if (!why.size)
        return status;
    fault_set(error, FAULT_FAILED, "%.*s", (int)why.size, why.data);
    return LAUNCH_UNABLE;
}

static bool write_copy(void *file, Slice bytes, GError **error)
{
    return file_write(*(int *)file, bytes, "its input", error);
}

/* Many programs want a real path with the right ending, so {} names a copy. */
static bool copy_input(Command *command, const char *folder, int input, uint64_t size,
                       GError **error)
{
    g_autofree char *path = g_strconcat(folder, "/input", command->ending, NULL);
    for (char **word = command->words + 1; *word; word++) {
        GString *text = g_string_new(*word);
        g_string_replace(text, "{}", path, 0);
        g_free(*word);
        *word = g_string_free(text, false);
    }
    g_auto(Fd) copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return copy < 0 ? fail_errno(error, "cannot copy its input")
                    : file_stream(input, size, (Sink){write_copy, &copy}, "its input", error);
}

/* A power cut leaves a program's folder behind. One that is in use is locked. */
static void remove_abandoned(const char *scratch)
{
    g_autoptr(GPtrArray) names = folder_list(scratch, NULL);
    for (unsigned i = 0; names && i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], FOLDER_PREFIX))
            continue;
        g_autofree char *path = g_build_filename(scratch, names->pdata[i], NULL);
        g_auto(Fd) folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        struct stat status;
        if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
            status.st_mtime < time(NULL) - ABANDONED_SECONDS &&
            flock(folder, LOCK_EX | LOCK_NB) == 0)
            folder_remove(path, NULL);
    }
}

static int run_in_folder(Run run, Command *command, GError **error)
{
    const WorkerSetup *setup = run.jail.setup;
    remove_abandoned(setup->scratch);
    g_autofree char *scratch = realpath(setup->scratch, NULL);
    g_autofree char *folder = g_build_filename(scratch, FOLDER_PREFIX "XXXXXX", NULL);
    struct stat input;
    if (!scratch || fstat(run.files.input, &input) < 0 || !mkdtemp(folder)) {
        fault_set_errno(error, "cannot make a folder for it");
        return LAUNCH_UNABLE;
    }
    g_auto(Fd) lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_SH);
    uint64_t size = (uint64_t)input.st_size;
    run.jail.folder = folder;
    run.jail.file_most = setup_unpacked_most(setup, size);
    int status = !command->ending || copy_input(command, folder, run.files.input, size, error)
                     ? supervise(&run, error)
                     : LAUNCH_UNABLE;
    folder_remove(folder, NULL);
    return status;
}

int run_command(const WorkerSetup *setup, unsigned number, RunFiles files, int socket,
                GString *complaint)
{
    g_auto(Command) command = {0};
    g_autofree char *program =
        command_find(setup, number, &command) ? command_program(&command) : NULL;
    g_autoptr(GError) error = NULL;
    Run run = {{setup, &command, program, NULL, 0}, files, socket, complaint};
    int status = LAUNCH_UNABLE;
    if (!program)
        g_string_assign(complaint, "it is not installed");
    else if (!landlock_is_present())
        g_string_assign(complaint, "without the kernel's Landlock it cannot be confined");
    else
        status = run_in_folder(run, &command, &error);
    if (error)
        g_string_assign(complaint, error->message);
    return status;
}
