/* muniment-worker: confines itself, then reads the documents that muniment sends it. */
#include "app/worker/imaging/office.h"
#include "app/worker/imaging/orders.h"
#include "app/worker/links.h"
#include "app/worker/memory.h"
#include "app/worker/press.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/wire.h"
#include "discovery/extract/containers/unpacking.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/filters/launcher.h"
#include "discovery/extract/filters/program.h"
#include "discovery/extract/landlock.h"
#include "discovery/extract/pages/ocr.h"
#include "discovery/extract/sandbox.h"
#include "discovery/worker/imaging.h"
#include "discovery/worker/links.h"
#include "discovery/worker/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

static bool restrain(const WorkerSetup *setup, GError **error)
{
    /* If the parent is gone already, the first write to it ends us. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || setrlimit(RLIMIT_CORE, &(struct rlimit){0}) < 0)
        return fail_errno(error, "cannot set up the process");
#ifndef __SANITIZE_ADDRESS__
    /* A core that is piped to a collector ignores the limit. */
    prctl(PR_SET_DUMPABLE, 0);
#endif
    if (setup->languages && !landlock_is_present())
        ocr_preload(setup);
    return memory_limit(setup->memory, error);
}

static bool confine(const WorkerSetup *setup, GError **error)
{
    return restrain(setup, error) && sandbox_enter(setup->archive, error);
}

static bool confine_for_imaging(const WorkerSetup *setup, GError **error)
{
    if (!landlock_is_present())
        return fail(error, FAULT_FAILED, "without the kernel's Landlock it can open no font");
    return restrain(setup, error) && sandbox_enter_threaded(setup->archive, error);
}

static bool run_job(Slice job, Input input, GQueue *files, Output *output)
{
    static uint8_t head[INPUT_HEAD];
    bool in_file = false, careful = false;
    Wire wire = {.rest = job};
    while (wire_next(&wire)) {
        if (wire.field == JOB_BYTES) {
            input.memory = wire.bytes;
            input.size = wire.bytes.size;
        } else if (wire.field == JOB_FILE_SIZE) {
            in_file = true;
            input.size = wire.number;
        } else if (wire.field == JOB_CHARSET) {
            input.charset = wire_text(&wire);
        } else if (wire.field == JOB_CAREFUL) {
            careful = true;
        } else if (wire.field == JOB_NAME) {
            input.name = wire_text(&wire);
        } else if (wire.field == JOB_OCR) {
            input.ocr = true;
        }
    }
    if (wire.broken || (in_file && g_queue_is_empty(files)))
        return false;
    if (careful || in_file)
        output_announce(output);

    g_auto(Fd) file = in_file ? GPOINTER_TO_INT(g_queue_pop_head(files)) : -1;
    input.file = file;
    input.head = slice_first(in_file ? slice_of(head, input.size) : input.memory, INPUT_HEAD);
    if (in_file && !file_read_at(file, head, input.head.size, 0, "the item", NULL))
        return false;
    extract(&input, output);
    input_unmap();
    memory_exit_if_refused();
    output_done(output);
    return true;
}

/* The setup borrows its text from the result. */
static GBytes *await_setup(Inbox *inbox, WorkerSetup *setup)
{
    Frame frame;
    while (!inbox_take(inbox, &frame))
        if (inbox->broken || inbox_receive(inbox, WORKER_SOCKET, NULL) <= 0)
            return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new(frame.payload.data, frame.payload.size);
    return frame.kind == FRAME_SETUP &&
                   message_decode(WORKER_SETUP_MEMBERS, slice_of_bytes(bytes), setup)
               ? g_steal_pointer(&bytes)
               : NULL;
}

static int serve(bool imaging)
{
    g_auto(Inbox) inbox = {0};
    inbox_init(&inbox);
    WorkerSetup setup;
    g_autoptr(GBytes) setup_bytes = await_setup(&inbox, &setup);
    if (!setup_bytes)
        return 1;
    g_auto(GStrv) passwords = g_strsplit(setup.passwords ? setup.passwords : "", "\n", -1);
    const Input blank = {.file = -1,
                         .memory = slice_of_text(""),
                         .passwords = (const char *const *)passwords,
                         .setup = &setup};
    g_autofree char *extractors = extractor_labels();
    g_autoptr(Output) output = output_new(WORKER_SOCKET, setup.text);
    g_autoptr(GQueue) files = g_queue_new();
    g_autoptr(GString) greeting = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_auto(Fd) launcher = launcher_start(&setup, &error);
    programs_connect(launcher);
    unpacking_preload();
    if (launcher >= 0 && (imaging ? confine_for_imaging : confine)(&setup, &error))
        frame_put(greeting, FRAME_READY, slice_of_text(extractors));
    else
        frame_put(greeting, FRAME_UNABLE, slice_of_text(error->message));
    if (!file_write(WORKER_SOCKET, slice_of_buffer(greeting), "the socket", NULL) || error)
        return 1;
    if (imaging)
        orders_serve(&inbox, &blank);

    while (inbox_receive(&inbox, WORKER_SOCKET, files) > 0) {
        for (Frame frame; inbox_take(&inbox, &frame);)
            if (frame.kind != FRAME_JOB || !run_job(frame.payload, blank, files, output))
                return 1;
        if (inbox.broken)
            return 1;
        output_flush(output);
    }
    return 0;
}

/* Takes `descriptor`, and returns whether there was one. */
static bool report_attempt(const char *what, int descriptor)
{
    g_auto(Fd) held = descriptor;
    printf("%s: %s\n", what, held < 0 ? "refused" : "ALLOWED");
    return held >= 0;
}

static bool report_process(void)
{
    /* Without a program to run, it fails in any case: what counts is how. */
    execve("", (char *[]){"", NULL}, (char *[]){NULL});
    bool allowed = errno != EPERM;
    printf("running a program: %s\n", allowed ? "ALLOWED" : "refused");
    return allowed;
}

/* Shows an administrator that on this machine a worker cannot reach `path` or the network. */
static int check_sandbox(const char *path)
{
    g_autoptr(GError) error = NULL;
    if (access(path, R_OK) < 0) {
        fault_set_errno(&error, "cannot read %s even outside the sandbox", path);
        fprintf(stderr, "muniment-worker: %s\n", error->message);
        return 2;
    }
    printf("Landlock: %s\n",
           landlock_is_present() ? "in use" : "missing, so no file can be opened");
    if (!confine(&(WorkerSetup){.memory = INT64_MAX}, &error)) {
        fprintf(stderr, "muniment-worker: %s\n", error->message);
        return 1;
    }
    bool open_to = report_attempt("reading the file", open(path, O_RDONLY));
    open_to |= report_attempt("writing the file", open(path, O_WRONLY));
    open_to |= report_attempt("making a network socket", socket(AF_INET, SOCK_STREAM, 0));
    open_to |= report_attempt("making a local socket", socket(AF_UNIX, SOCK_STREAM, 0));
    open_to |= report_process();
    fflush(stdout);
    return open_to;
}

int main(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], "--serve"))
        return serve(false);
    if (argc == 2 && g_str_equal(argv[1], IMAGING_MODE))
        return serve(true);
    if (argc == 3 && g_str_equal(argv[1], OFFICE_MODE))
        office_run(argv[2]);
    if (argc == 2 && g_str_equal(argv[1], PRESS_MODE))
        press_run();
    if (argc == 2 && g_str_equal(argv[1], LINKS_MODE))
        return confine(&(WorkerSetup){.memory = 16 * WEB_PAGE_MOST}, NULL) ? links_serve() : 1;
    if (argc == 3 && g_str_equal(argv[1], "--check-sandbox"))
        return check_sandbox(argv[2]);
    fputs("muniment starts this program to read documents.\n"
          "To see that it is confined: muniment-worker --check-sandbox FILE\n",
          stderr);
    return 2;
}
