/* The worker as a process: batches, crashes, limits and the sandbox. */
#include "base/interrupt.h"
#include "base/wire.h"
#include "discovery/worker/answer.h"
#include "tests/unit/worker_fixture.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* The worker that `parent` has. Its launcher is a child too, but leads no group. */
static pid_t child_of(pid_t parent)
{
    g_autoptr(GPtrArray) names = folder_list("/proc", NULL);
    g_autofree char *line = g_strdup_printf("\nPPid:\t%d\n", parent);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_strdup_printf("/proc/%s/status", name);
        g_autofree char *status = NULL;
        pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (pid && g_file_get_contents(path, &status, NULL, NULL) && strstr(status, line) &&
            getpgid(pid) == pid)
            return pid;
    }
    g_assert_not_reached();
}

static void test_batch_keeps_order(void)
{
    enum { COUNT = 200 };
    WorkerJob jobs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        /* Some go by descriptor, and those with a BOM fill the socket on the way back. */
        g_autoptr(GString) text = repeated("filler text\n", i % 41 < 2 ? 100000 : 1000);
        g_string_append_printf(text, "number %d.", i);
        g_string_prepend(text, i % 2 ? "\xef\xbb\xbf" : "");
        jobs[i] = (WorkerJob){spool_of(slice_of_buffer(text)), .tag = result_new()};
    }
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &USUAL_SETUP);

    g_assert_true(worker_read(worker, jobs, COUNT, &KEEP, NULL));

    for (int i = 0; i < COUNT; i++) {
        g_autoptr(Result) result = jobs[i].tag;
        g_autoptr(Spool) content = (Spool *)jobs[i].content;
        g_autofree char *end = g_strdup_printf("number %d.", i);
        g_assert_true(g_str_has_suffix(result->text->str, end));
        g_assert_cmpuint(result->text->len + (i % 2 ? 3 : 0), ==, spool_size(content));
        g_assert_null(result->reason);
    }
}

static bool signal_at_child(void *signal, const WorkerJob *job, const WorkerChild *child,
                            GError **error)
{
    g_assert_cmpint(kill(child_of(getpid()), GPOINTER_TO_INT(signal)), ==, 0);
    return keep_child(NULL, job, child, error);
}

/* The mail's second attachment is more than the socket holds, so the worker cannot get past it. */
static void assert_costs_one_job(int signal, uint64_t seconds, const char *reason)
{
    g_autoptr(GString) mail = repeated("0123456789abcde\n", 200000);
    g_string_prepend(mail, "From: a@example.org\nContent-Type: multipart/mixed; boundary=b\n\n"
                           "--b\n\nthe body\n--b\nContent-Type: image/png\n\nfirst\n"
                           "--b\nContent-Type: image/png\n\n");
    g_autoptr(Spool) plain = spool_of(BYTES("plain"));
    g_autoptr(Spool) doomed = spool_of(slice_of_buffer(mail));
    g_autoptr(Result) before = result_new();
    g_autoptr(Result) during = result_new();
    g_autoptr(Result) after = result_new();
    WorkerJob jobs[] = {{plain, .tag = before}, {doomed, .tag = during}, {plain, .tag = after}};
    WorkerSetup setup = USUAL_SETUP;
    setup.seconds = seconds;
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &setup);
    WorkerHandler handler = {signal_at_child, keep_reading, GINT_TO_POINTER(signal)};

    g_assert_true(worker_read(worker, jobs, 3, &handler, NULL));

    g_assert_null(before->reason);
    g_assert_cmpstr(during->reason, ==, reason);
    assert_holds(during->text->str, "the body");
    g_assert_cmpuint(during->contents->len, ==, 1);
    assert_child(during, 0, BYTES("first"));
    g_assert_null(after->reason);
    g_assert_true(after->verbatim);
}

static void test_crash_costs_one_job(void)
{
    assert_costs_one_job(SIGKILL, 600, REASON_CRASHED);
}

static void test_hang_costs_one_job(void)
{
    assert_costs_one_job(SIGSTOP, 1, REASON_LIMIT);
}

static void test_death_while_idle_blames_nothing(void)
{
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &USUAL_SETUP);
    result_free(read_by(worker, BYTES("one"), NULL));
    kill(child_of(getpid()), SIGKILL);

    g_autoptr(Result) result = read_by(worker, BYTES("two"), NULL);

    g_assert_null(result->reason);
    g_assert_cmpstr(result->text->str, ==, "two");
}

static void test_stopped_worker_dies_with_parent(void)
{
    int ready[2];
    g_assert_cmpint(pipe(ready), ==, 0);
    g_assert_cmpint(prctl(PR_SET_CHILD_SUBREAPER, 1), ==, 0);
    pid_t parent = fork();
    if (parent == 0) {
        read_by(worker_new(g_get_tmp_dir(), &USUAL_SETUP), BYTES("one"), NULL);
        close(ready[1]);
        pause();
    }
    close(ready[1]);
    char none = 0;
    g_assert_cmpint(read(ready[0], &none, 1), ==, 0);
    close(ready[0]);
    pid_t worker = child_of(parent);
    g_assert_cmpint(getpgid(worker), ==, worker);
    kill(worker, SIGSTOP);

    kill(parent, SIGKILL);

    int status = 0;
    g_assert_cmpint(waitpid(parent, NULL, 0), ==, parent);
    g_assert_cmpint(waitpid(worker, &status, 0), ==, worker);
    g_assert_cmpint(WTERMSIG(status), ==, SIGKILL);
    g_assert_cmpint(waitpid(-worker, &status, 0), >, 0);
    g_assert_cmpint(status, ==, 0);
}

static void *interrupt_soon(G_GNUC_UNUSED void *nothing)
{
    g_usleep(100 * 1000);
    interrupt_request();
    return NULL;
}

static void test_interrupt_ends_a_hang(void)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 60 * G_USEC_PER_SEC, 0);
        g_test_trap_assert_passed();
        return;
    }
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &USUAL_SETUP);
    result_free(read_by(worker, BYTES("one"), NULL));
    kill(child_of(getpid()), SIGSTOP);
    g_autoptr(Spool) content = spool_of(BYTES("two"));
    g_autoptr(GError) error = NULL;
    GThread *thread = g_thread_new(NULL, interrupt_soon, NULL);

    g_assert_false(worker_read(worker, &(WorkerJob){.content = content}, 1, &KEEP, &error));

    g_assert_error(error, FAULT, FAULT_INTERRUPTED);
    g_thread_join(thread);
}

static void test_text_limit(void)
{
    WorkerSetup setup = USUAL_SETUP;
    setup.text = 6;

    g_autoptr(Result) fits = read_within(&setup, BYTES("résum"));
    g_autoptr(Result) over = read_within(&setup, BYTES("résué"));

    g_assert_null(fits->reason);
    g_assert_true(fits->verbatim);
    g_assert_cmpstr(over->reason, ==, REASON_LIMIT);
    g_assert_cmpstr(over->text->str, ==, "résu");
}

static void test_memory_limit(void)
{
#ifdef __SANITIZE_ADDRESS__
    g_test_skip("there is no memory limit under ASan");
#else
    WorkerSetup setup = USUAL_SETUP;
    setup.memory = 4000000;
    g_autoptr(GString) page = repeated("<html>some words ", 500000);
    g_autoptr(GString) parts = repeated("--b\na:\n\n", 100000);
    g_string_prepend(parts, "From: a@example.org\nContent-Type: multipart/mixed; boundary=b\n\n");
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &setup);

    g_autoptr(Result) large = read_by(worker, slice_of_buffer(page), NULL);
    g_autoptr(Result) mail = read_by(worker, slice_of_buffer(parts), NULL);
    g_autoptr(Result) small = read_by(worker, BYTES("<html>small"), NULL);

    g_assert_cmpstr(large->reason, ==, REASON_LIMIT);
    assert_holds(large->message, "extract.memory");
    assert_holds(mail->message, "extract.memory");
    g_assert_cmpstr(mail->type, ==, "message/rfc822");
    g_assert_null(small->reason);
#endif
}

static void assert_refused(FrameKind kind, Slice payload)
{
    g_autoptr(Spool) content = spool_of(BYTES("not \xff text"));
    WorkerJob job = {.content = content};
    WorkerSetup setup = USUAL_SETUP;
    setup.text = 10;
    g_autoptr(Answer) answer = answer_new(g_get_tmp_dir(), &setup, &job, &KEEP);

    g_assert_true(answer_take(answer, (Frame){kind, payload}, NULL));

    g_assert_cmpint(answer->state, ==, ANSWER_REFUSED);
    g_assert_cmpstr(answer->reading->reason, ==, REASON_CRASHED);
    g_assert_false(answer->reading->verbatim);
    g_assert_cmpuint(spool_size(answer->reading->text), ==, 0);
}

static void test_false_answers_are_refused(void)
{
    g_autoptr(GString) verbatim = g_string_new(NULL);
    wire_put_number(verbatim, FACT_VERBATIM, 1);
    g_autoptr(GString) reason = g_string_new(NULL);
    wire_put_text(reason, FACT_REASON, "bored");
    wire_put_text(reason, FACT_MESSAGE, "no such reason");

    assert_refused(FRAME_FACTS, slice_of_buffer(verbatim));
    assert_refused(FRAME_FACTS, slice_of_buffer(reason));
    assert_refused(FRAME_TEXT, BYTES("\xc3"));
    assert_refused(FRAME_TEXT, BYTES("past the limit"));
    assert_refused(FRAME_CHILD, BYTES(""));
    assert_refused(FRAME_CHILD_END, BYTES(""));
    assert_refused(FRAME_JOB, BYTES(""));
}

static void test_property_limit(void)
{
    g_autoptr(Spool) content = spool_of(BYTES(""));
    WorkerJob job = {.content = content};
    g_autoptr(Answer) answer = answer_new(g_get_tmp_dir(), &USUAL_SETUP, &job, &KEEP);
    g_autoptr(GString) facts = g_string_new(NULL);
    wire_put_text(facts, FACT_NAME, "to");
    wire_put_text(facts, FACT_VALUE, "x");
    Frame frame = {FRAME_FACTS, slice_of_buffer(facts)};
    for (int i = 0; i < PROPERTIES_MOST; i++)
        g_assert_true(answer_take(answer, frame, NULL));
    g_assert_null(answer->reading->reason);

    g_assert_true(answer_take(answer, frame, NULL));

    g_assert_cmpstr(answer->reading->reason, ==, REASON_LIMIT);
}

static char *check_sandbox(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *program = g_build_filename(folder, "..", "muniment-worker", NULL);
    g_autofree char *key = NULL;
    g_auto(Fd) file = g_file_open_tmp(NULL, &key, NULL);
    g_assert_cmpint(file, >=, 0);
    char *arguments[] = {program, "--check-sandbox", key, NULL}, *report = NULL;
    int status = -1;

    g_assert_true(g_spawn_sync(NULL, arguments, NULL, 0, NULL, NULL, &report, NULL, &status, NULL));

    unlink(key);
    assert_holds(report, "reading the file: refused\nwriting the file: refused\n"
                         "making a network socket: refused\nmaking a local socket: refused\n");
    g_assert_cmpint(status, ==, 0);
    return report;
}

static void test_sandbox(void)
{
    g_free(check_sandbox());
}

/* Makes the kernel seem to lack a call, for this process and its children. */
static void hide_call(unsigned number)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {G_N_ELEMENTS(steps), steps};
    g_assert_cmpint(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), ==, 0);
    g_assert_cmpint(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), ==, 0);
}

static void test_sandbox_without_landlock(void)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, 0);
        g_test_trap_assert_passed();
        return;
    }
    hide_call(SYS_landlock_create_ruleset);
    /* The leak check needs /proc. */
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", true);
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &USUAL_SETUP);

    g_autofree char *report = check_sandbox();
    g_autoptr(Result) result = read_by(worker, BYTES("\xe4\xee\xeb\xe3"), "windows-1251");

    assert_holds(report, "Landlock: missing");
    g_assert_cmpstr(result->text->str, ==, "долг");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/worker/batch-keeps-order", test_batch_keeps_order);
    g_test_add_func("/worker/crash-costs-one-job", test_crash_costs_one_job);
    g_test_add_func("/worker/hang-costs-one-job", test_hang_costs_one_job);
    g_test_add_func("/worker/death-while-idle", test_death_while_idle_blames_nothing);
    g_test_add_func("/worker/dies-with-parent", test_stopped_worker_dies_with_parent);
    g_test_add_func("/worker/interrupt-ends-a-hang", test_interrupt_ends_a_hang);
    g_test_add_func("/worker/text-limit", test_text_limit);
    g_test_add_func("/worker/memory-limit", test_memory_limit);
    g_test_add_func("/worker/false-answers-are-refused", test_false_answers_are_refused);
    g_test_add_func("/worker/property-limit", test_property_limit);
    g_test_add_func("/worker/sandbox", test_sandbox);
    g_test_add_func("/worker/sandbox-without-landlock", test_sandbox_without_landlock);
    return g_test_run();
}
