#include "app/daemon/runner.h"

#include "base/helper.h"
#include "base/notice.h"
#include "base/timestamp.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_UNSTARTED = 127, STATUS_SIGNAL = 128, DOUBLINGS_MOST = 12 };
enum { SHORT_TURN = G_USEC_PER_SEC, HURRIES_MOST = 10 };

static void add_crawl(GStrvBuilder *words, Runner *runner)
{
    const Job *job = &runner->job;
    g_autoptr(GPtrArray) paths =
        job->watched ? watcher_take(job->post->watcher) : g_ptr_array_new();
    g_strv_builder_add_many(words, "crawl", job->post->source->name, "--scheduled", "--no-ocr",
                            job->full ? "--full" : NULL, NULL);
    for (unsigned i = 0; i < paths->len; i++)
        g_strv_builder_add_many(words, "--only", paths->pdata[i], NULL);
    runner->partial = paths->len > 0;
    job->post->walk_wanted &= runner->partial;
}

static void add_chore(GStrvBuilder *words, const Agenda *agenda, ChoreKind kind,
                      const JobOptions *options)
{
    static const char *const verbs[CHORES] = {
        [CHORE_RETENTION] = "run", [CHORE_STAMP] = "take", [CHORE_WITNESS] = "publish"};

    /* `ocr` first reads the text that waits, and finds no scan below a folder of the archive. */
    if (kind == CHORE_TEXT)
        g_strv_builder_add_many(words, "ocr", agenda->archive->state, NULL);
    else if (kind == CHORE_ALERTS)
        g_strv_builder_add_many(words, "alert", "run", NULL);
    else
        g_strv_builder_add_many(words, CHORE_NAMES[kind], verbs[kind], NULL);
    if (kind == CHORE_RETENTION && options->run_approved)
        g_strv_builder_add(words, "--run-approved");
    if (kind == CHORE_VERIFY && options->verify_slice)
        g_strv_builder_add_many(words, "--slice", options->verify_slice, NULL);
}

/* It stands beside this one in a build, and in bin/ once installed. */
static char *main_program(GError **error)
{
    char *beside = helper_path("muniment", NULL);
    if (beside && !g_file_test(beside, G_FILE_TEST_IS_DIR))
        return beside;
    g_free(beside);
    return helper_path("../../bin/muniment", error);
}

/* In a group of its own, so that a Ctrl-C reaches it only once, through us. */
static void prepare_child(G_GNUC_UNUSED void *context)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGNAL_YIELD, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
}

static Runs *runs_of(const Runner *runner, Agenda *agenda)
{
    Post *post = agenda_post(agenda, runner->entry);
    return post ? &post->runs : (runner->entry ? NULL : &agenda->chores[runner->job.chore].runs);
}

/* Status 1 alone is no setback: a file that cannot be read is no reason to put off the others. */
static void note_crawl(const Runner *runner, Post *post, int status)
{
    g_auto(Diary) diary = diary_load(post->folder);
    bool begun = diary.started >= runner->launched;
    post->walk_wanted |= runner->partial ? status > 1 : runner->job.watched && !begun;
    if (runner->partial || post->runs.unfinished)
        return;
    bool setback = status > 1 || !begun || diary.trouble || (diary.waiting && !status);
    post->setbacks = setback ? post->setbacks + 1 : 0;
    post->setback_at = timestamp_now();
}

static void note_chore(const Runner *runner, Agenda *agenda, int status)
{
    Chore *chore = &agenda->chores[runner->job.chore];
    Ledger *ledger = agenda->archive->ledger;
    bool stalled = chore->runs.unfinished && ledger_refresh(ledger, NULL) &&
                   ledger_size(ledger) == runner->entries;
    agenda->chores[CHORE_TEXT].runs.unfinished |=
        runner->job.chore == CHORE_OCR && chore->runs.unfinished;
    chore->stalls = stalled && !runner->hurried ? MIN(chore->stalls + 1, DOUBLINGS_MOST) : 0;
    chore->succeeded = status ? chore->succeeded : timestamp_now();
}

static void note_end(Runner *runner, Agenda *agenda, int status)
{
    Runs *runs = runs_of(runner, agenda);
    Post *post = agenda_post(agenda, runner->entry);
    runner->pid = 0;
    if (runner->job.rank != RANK_FRESH && (post || runner->job.chore < CHORE_REPLICATE))
        agenda->backlog_turn = g_get_monotonic_time();
    if (!runs)
        return;
    runs->runs++;
    runs->unfinished = runner->asked && status;
    runs->status = runs->unfinished ? runs->status : status;
    runs->failures += status && !runs->unfinished;
    if (post) {
        note_crawl(runner, post, status);
        agenda->chores[CHORE_TEXT].runs.unfinished |= runs->unfinished || status >= STATUS_SIGNAL;
    } else {
        note_chore(runner, agenda, status);
    }
    if (status >= STATUS_SIGNAL && !runs->unfinished)
        notice("the job for %s ended with signal %d",
               post ? post->source->name : CHORE_NAMES[runner->job.chore], status - STATUS_SIGNAL);
    agenda_save(agenda);
}

void runner_start(Runner *runner, Agenda *agenda, Job job, const JobOptions *options)
{
    *runner = (Runner){0,
                       job,
                       job.post ? job.post->source->entry : 0,
                       .since = g_get_monotonic_time(),
                       .launched = timestamp_now(),
                       .entries = ledger_size(agenda->archive->ledger)};
    runs_of(runner, agenda)->served = runner->since;

    /* Even under a stream of changes, both the fresh ones and the rest must get whole turns. */
    if (runner->since - agenda->hurried > 2 * agenda->slice)
        agenda->hurries = 0;
    runner->keeps_turn =
        agenda->hurries >= HURRIES_MOST || (!job.post && agenda->chores[job.chore].stalls);
    g_autoptr(GError) cause = NULL;
    g_autofree char *program = main_program(&cause);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (!job.post) {
        agenda->chores[job.chore].started = timestamp_now();
        agenda->chores[job.chore].runs.unfinished = true;
        agenda_save(agenda);
    }
    g_strv_builder_add_many(words, program ? program : "", "-C", agenda->archive->path,
                            options->json ? "--json" : NULL, NULL);
    if (options->passphrase_file)
        g_strv_builder_add_many(words, "--passphrase-file", options->passphrase_file, NULL);
    if (job.post)
        add_crawl(words, runner);
    else
        add_chore(words, agenda, job.chore, options);
    g_auto(GStrv) line = g_strv_builder_end(words);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD |
                        (!job.post && job.chore <= CHORE_OCR ? G_SPAWN_STDOUT_TO_DEV_NULL : 0);
    if (program &&
        g_spawn_async(NULL, line, NULL, flags, prepare_child, NULL, &runner->pid, &cause))
        return;
    notice("cannot start a job: %s", cause->message);
    note_end(runner, agenda, STATUS_UNSTARTED);
}

bool runner_reap(Runner *runner, Agenda *agenda, bool wait)
{
    int status = 0;
    if (!runner->pid || TEMP_FAILURE_RETRY(waitpid(runner->pid, &status, wait ? 0 : WNOHANG)) == 0)
        return false;
    note_end(runner, agenda,
             WIFSIGNALED(status) ? STATUS_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status));
    return true;
}

static bool is_outranked(const Runner *runner, const Agenda *agenda)
{
    Job own = runner->job;
    own.post = agenda_post(agenda, runner->entry);
    Job next = agenda_next(agenda, &own);
    Rank rank = own.post ? (own.post->held ? RANK_HELD : RANK_BACKLOG) : own.rank;
    return next.rank < rank || (next.rank == rank && next.post && own.post &&
                                next.post->source->priority <= own.post->source->priority);
}

static bool hurry(Runner *runner, Agenda *agenda)
{
    int64_t now = g_get_monotonic_time();
    if (runner->keeps_turn || now - runner->since < SHORT_TURN ||
        !(agenda_has_fresh_change(agenda) || agenda_is_awaited(agenda)))
        return false;
    agenda->hurried = now;
    agenda->hurries++;
    return runner->hurried = true;
}

/* A document that takes longer than a turn to read would never be done, so that turn grows. */
void runner_make_way(Runner *runner, Agenda *agenda)
{
    bool crawl = runner->entry;
    if (!runner->pid || (!crawl && (runner->job.chore > CHORE_OCR || runner->asked)))
        return;
    unsigned stalls = crawl ? 0 : agenda->chores[runner->job.chore].stalls;
    bool has_had_turn = g_get_monotonic_time() - runner->since >= agenda->slice << stalls;
    if (has_had_turn ? !is_outranked(runner, agenda) && !agenda_is_awaited(agenda)
                     : !runner->hurried && !hurry(runner, agenda))
        return;

    /* A crawl that has only just started may not hear it, so it is asked again. */
    runner->asked = true;
    kill(runner->pid, crawl ? SIGNAL_YIELD : SIGTERM);
}

void runner_stop(Runner *runner)
{
    if (runner->pid && !(runner->asked && !runner->entry))
        kill(runner->pid, SIGTERM);
    runner->asked = true;
}
