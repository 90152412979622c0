#include "discovery/extract/filters/program.h"

#include "base/size.h"
#include "discovery/extract/filters/launcher.h"

#include <poll.h>
#include <stdio.h>
#include <sys/wait.h>

enum { PIECE = 256 * 1024, TURN_MS = 100, TICKS = 4 /* in extract.seconds */ };

static int launcher = -1;

struct Program {
    const WorkerSetup *setup;
    Inbox inbox;
    char *name;
    Slice unread;
    bool running;
    Outcome outcome;
    Output *timed;  /* or NULL */
    int64_t waited; /* in microseconds */
};

void programs_connect(int socket)
{
    launcher = socket;
}

/* If the launcher is gone, the next reading says so. */
static void send_all(LaunchFrame kind, Slice bytes)
{
    for (; bytes.size; bytes = slice_from(bytes, MIN(bytes.size, PIECE)))
        launch_send(launcher, kind, slice_first(bytes, PIECE), -1);
}

static bool write_input(G_GNUC_UNUSED void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    send_all(LAUNCH_INPUT, bytes);
    return true;
}

Program *program_new_on(const Input *input, Source bytes)
{
    Program *program = g_new(Program, 1);
    *program = (Program){.setup = input->setup};
    inbox_init(&program->inbox);
    source_stream(bytes, (Sink){write_input, NULL}, NULL);
    return program;
}

Program *program_new(const Input *input)
{
    if (input->file >= 0)
        launch_send(launcher, LAUNCH_INPUT_FILE, (Slice){0}, input->file);
    return program_new_on(input, source_of_slice(input->file < 0 ? &input->memory : &(Slice){0}));
}

void program_start(Program *program, unsigned command, const char *password, Slice list)
{
    g_assert(!program->running);
    g_auto(Command) found = {0};
    g_free(program->name);
    program->name = g_strdup(command_find(program->setup, command, &found) ? found.words[0] : "");
    g_autofree char *typed = g_strconcat(password ? password : "", "\n", NULL);
    send_all(LAUNCH_TYPED, slice_of_text(typed));
    send_all(LAUNCH_LIST, list);
    send_all(LAUNCH_RUN, slice_of(&command, sizeof command));
    program->running = true;
    program->outcome = (Outcome){0};
    program->waited = 0;
}

void program_keep_time(Program *program, Output *output)
{
    program->timed = output;
}

G_GNUC_PRINTF(3, 4)
static void blame(Program *program, const char *reason, const char *format, ...)
{
    if (program->outcome.reason)
        return;
    program->outcome.reason = reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(program->outcome.message, sizeof program->outcome.message, format, arguments);
    va_end(arguments);
}

static void note_end(Program *program, Slice payload)
{
    int status = LAUNCH_UNABLE;
    memcpy(&status, payload.data, sizeof status);
    g_autofree char *words = g_strstrip(slice_dup_text(slice_from(payload, sizeof status)));
    const char *name = program->name, *colon = *words ? ": " : "";
    program->running = false;
    program->outcome.ran = status != LAUNCH_UNABLE;
    if (!program->outcome.ran)
        blame(program, REASON_UNSUPPORTED, "cannot run %s: %s", name, words);
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ)
        blame(program, REASON_LIMIT, "%s wrote too large a file (extract.expansion)", name);
    else if (WIFSIGNALED(status))
        blame(program, REASON_CRASHED, "%s died of signal %d%s%s", name, WTERMSIG(status), colon,
              words);
    else if (WEXITSTATUS(status))
        blame(program, REASON_CORRUPT, "%s ended with status %d%s%s", name, WEXITSTATUS(status),
              colon, words);
}

/* Waits until the launcher has something to say, as it will once the program is stopped. */
static void await_in_time(Program *program)
{
    int64_t tick = (int64_t)program->setup->seconds * G_USEC_PER_SEC / TICKS;
    for (int ready = 0; !ready && !program->outcome.reason;) {
        int64_t start = g_get_monotonic_time(), ticks = program->waited / tick;
        ready = poll(&(struct pollfd){launcher, POLLIN, 0}, 1, TURN_MS);
        /* A turn that took far longer means that the machine was suspended. */
        program->waited += CLAMP(g_get_monotonic_time() - start, 0, G_USEC_PER_SEC);
        if (program->waited / tick > ticks)
            output_progress(program->timed);
        if (program->waited / tick >= TICKS) {
            blame(program, REASON_LIMIT, "%s took more than %s s (extract.seconds)", program->name,
                  count_text(program->setup->seconds).text);
            launch_send(launcher, LAUNCH_STOP, (Slice){0}, -1);
        }
    }
}

static void take_frame(Program *program)
{
    Frame frame;
    while (!inbox_take(&program->inbox, &frame)) {
        if (program->timed && launcher >= 0)
            await_in_time(program);
        if (inbox_receive(&program->inbox, launcher, NULL) <= 0) {
            blame(program, REASON_CRASHED, "cannot run %s: its launcher is gone", program->name);
            program->running = false;
            return;
        }
    }
    if ((LaunchFrame)frame.kind == LAUNCH_OUTPUT)
        program->unread = frame.payload;
    else
        note_end(program, frame.payload);
}

Slice program_read(Program *program, size_t most)
{
    while (program->running && !program->unread.size)
        take_frame(program);
    Slice bytes = slice_first(program->unread, most);
    program->unread = slice_from(program->unread, bytes.size);
    return bytes;
}

bool program_read_line(Program *program, GString *line)
{
    g_string_truncate(line, 0);
    for (Slice bytes; (bytes = program_read(program, SIZE_MAX)).size;) {
        const uint8_t *end = memchr(bytes.data, '\n', bytes.size);
        size_t size = end ? (size_t)(end - bytes.data) : bytes.size;
        buffer_append(line, slice_first(bytes, size));
        if (end) {
            program->unread = slice_from(bytes, size + 1);
            return true;
        }
    }
    return line->len;
}

Outcome program_finish(Program *program)
{
    bool stopped = program->running && !program->outcome.reason;
    if (stopped)
        launch_send(launcher, LAUNCH_STOP, (Slice){0}, -1);
    while (program_read(program, SIZE_MAX).size)
        continue;
    return stopped && program->outcome.ran ? (Outcome){.ran = true} : program->outcome;
}

const char *program_name(const Program *program)
{
    return program->name;
}

void program_free(Program *program)
{
    program_finish(program);
    launch_send(launcher, LAUNCH_FORGET, (Slice){0}, -1);
    inbox_clear(&program->inbox);
    g_free(program->name);
    g_free(program);
}
