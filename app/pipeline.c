#include "app/pipeline.h"

#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "discovery/cluster/line.h"
#include "discovery/indexer.h"
#include "discovery/reading/selection.h"
#include "discovery/worker/reading.h"
#include "ingest/fingerprints.h"
#include "retention/destruction/destruction.h"
#include "retention/space/refit.h"

#include <malloc.h>
#include <sys/resource.h>

enum { USUAL_WORKERS_MOST = 4, EXTRACTION_NICENESS = 10 };

typedef struct Line Line;

/* A thread that follows the ledger. The stages share only that, their relays and fresh texts. */
typedef struct {
    Line *line;
    Archive *archive;
    GThread *thread;
    GError *error;
} Stage;

/* The stages after the crawl, while they run. */
struct Line {
    const Pipeline *pipeline;
    Relay captured, extracted;
    ExtractionRun extraction;
    size_t workers;
    Stage *extractors, indexer;
};

static void *run_extraction(void *context)
{
    Stage *stage = context;
    /* Else the indexer, which is one thread, falls behind and ends the run alone on one core. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + EXTRACTION_NICENESS);
    if (!extraction_follow(&stage->line->extraction, stage->archive, &stage->error))
        interrupt_request();
    return NULL;
}

/* Capture goes on while the cluster is down, and a later run lets the index catch up. */
static void stop_unless_cluster(GError **cause)
{
    if (cluster_is_to_blame(*cause))
        g_prefix_error(cause, "all that was captured is kept, and becomes searchable with the next "
                              "ingest or crawl that reaches the cluster: ");
    else
        interrupt_request();
}

static void *run_indexer(void *context)
{
    Stage *stage = context;
    Line *line = stage->line;
    if (!indexer_follow(stage->archive, &line->extracted, line->extraction.texts,
                        &line->pipeline->progress->indexing, &stage->error))
        stop_unless_cluster(&stage->error);
    return NULL;
}

static void *run_survey(void *request)
{
    crawl_survey(request);
    return NULL;
}

static void stage_start(Stage *stage, Line *line, const char *name, GThreadFunc run)
{
    *stage = (Stage){line, archive_copy(line->pipeline->archive), NULL, NULL};
    stage->thread = g_thread_new(name, run, stage);
}

/* Keeps the first cause, unless that was only the request to stop that a real failure made. */
static void stage_join(Stage *stage, GError **cause)
{
    g_thread_join(stage->thread);
    archive_free(stage->archive);
    if (stage->error && (!*cause || fault_is(*cause, FAULT_INTERRUPTED))) {
        g_clear_error(cause);
        *cause = g_steal_pointer(&stage->error);
    }
    g_clear_error(&stage->error);
}

/* What one batch frees the next will need, and the kernel would have to clear it again. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 4 * 1000 * 1000);
    mallopt(M_TRIM_THRESHOLD, 16 * 1000 * 1000);
    mallopt(M_TOP_PAD, 1000 * 1000);
}

/* `extraction` needs no relays. */
static void line_start(Line *line, const Pipeline *pipeline, ExtractionRun extraction)
{
    keep_freed_memory();
    uint64_t workers = pipeline->settings.extract_workers;
    *line = (Line){pipeline, .extraction = extraction,
                   .workers = workers ? workers : MIN(g_get_num_processors(), USUAL_WORKERS_MOST)};
    line->extraction.captured = &line->captured;
    line->extraction.extracted = &line->extracted;
    line->extraction.texts = fresh_texts_new();
    line->extractors = g_new(Stage, line->workers);
    for (size_t i = 0; i < line->workers; i++)
        stage_start(&line->extractors[i], line, "extract", run_extraction);
    stage_start(&line->indexer, line, "index", run_indexer);
}

/* Waits until all is read and indexed. `cause` may have a failure already. */
static void line_finish(Line *line, GError **cause)
{
    relay_close(&line->captured);
    for (size_t i = 0; i < line->workers; i++)
        stage_join(&line->extractors[i], cause);
    line->pipeline->progress->extraction.finished = true;
    relay_close(&line->extracted);
    stage_join(&line->indexer, cause);
    relay_clear(&line->captured);
    relay_clear(&line->extracted);
    fresh_texts_free(line->extraction.texts);
    g_free(line->extractors);
}

static void crawl(Line *line, Catalog *catalog, CrawlRequest *request, bool survey,
                  CrawlReport *report, GError **cause)
{
    request->progress = &line->pipeline->progress->capture;
    request->committed = request->brings_text ? &line->extracted : &line->captured;
    GThread *surveyor = survey ? g_thread_new("survey", run_survey, request) : NULL;
    request->run(catalog, request, report, cause);
    request->progress->finished = true;
    if (surveyor)
        g_thread_join(surveyor);
}

static char *rebuild_marker(const Archive *archive)
{
    return g_build_filename(archive->index, "rebuilding", NULL);
}

/* Earlier work that waits for the cluster holds up no capture. */
static bool put_off_for_cluster(GError **cause, GError **error)
{
    if (!cluster_is_to_blame(*cause))
        return fail_with(error, cause);
    notice("%s", (*cause)->message);
    return true;
}

static bool take_bearings(Pipeline *pipeline, GError **error)
{
    Archive *archive = pipeline->archive;
    g_autoptr(GError) cause = NULL;
    if (!destruction_finish(archive, &cause) && !put_off_for_cluster(&cause, error))
        return false;
    pipeline->start = ledger_size(archive->ledger);
    return settings_in_effect(archive, &pipeline->settings, error);
}

bool pipeline_refit(Pipeline *pipeline, GError **error)
{
    if (!take_bearings(pipeline, error) || !refit_cut(pipeline->archive, error) ||
        !pipeline_run(pipeline, NULL, false, NULL, error))
        return false;
    refit_end(pipeline->archive);
    return true;
}

bool pipeline_prepare(Pipeline *pipeline, GError **error)
{
    if (!refit_is_unfinished(pipeline->archive))
        return take_bearings(pipeline, error);
    notice("first refitting the index to the cap, which an earlier command left unfinished");
    PipelineProgress unseen = {0};
    Pipeline earlier = {pipeline->archive, &unseen, .passwords = pipeline->passwords};
    g_autoptr(GError) cause = NULL;
    return (pipeline_refit(&earlier, &cause) || put_off_for_cluster(&cause, error)) &&
           take_bearings(pipeline, error);
}

ReadOptions pipeline_read_options(const Pipeline *pipeline, const char *cause, bool ocr)
{
    return (ReadOptions){&pipeline->settings, pipeline->passwords, cause, ocr, pipeline->start};
}

bool pipeline_run(const Pipeline *pipeline, CrawlRequest *request, bool survey, CrawlReport *report,
                  GError **error)
{
    PipelineProgress *progress = pipeline->progress;
    g_autoptr(Catalog) catalog =
        catalog_open_writable(pipeline->archive, &progress->catalog, error);
    progress->catalog.finished = true;
    g_autoptr(Backlog) backlog =
        catalog ? backlog_new(catalog, &progress->extraction, error) : NULL;
    if (!backlog)
        return false;
    if (request && request->brings_text)
        backlog_close(backlog);
    ReadOptions options = pipeline_read_options(pipeline, NULL, false);
    Line line;
    line_start(&line, pipeline,
               (ExtractionRun){&options, backlog, .progress = &progress->extraction});

    /* Whatever becomes of the crawl, what it has committed is made searchable. */
    g_autoptr(GError) cause = NULL;
    if (request)
        crawl(&line, catalog, request, survey, report, &cause);
    progress->capture.finished = true;
    line_finish(&line, &cause);
    progress->indexing.finished = true;
    if (cause)
        return fail_with(error, &cause);
    g_autofree char *marker = rebuild_marker(pipeline->archive);
    unlink(marker);
    return true;
}

bool pipeline_reread(const Pipeline *pipeline, GArray *keys, const char *cause, bool ocr,
                     GError **error)
{
    PipelineProgress *all = pipeline->progress;
    Progress *progress = g_str_equal(cause, CAUSE_OCR) ? &all->ocr : &all->rereading;
    all->rereading.finished = progress == &all->ocr;
    bool waiting = keys->len > 0;
    g_autoptr(Rework) rework = rework_new(keys, progress);
    ReadOptions options = pipeline_read_options(pipeline, cause, ocr);
    g_autoptr(GError) failure = NULL;
    for (; waiting && !failure; waiting = rework_next_round(rework)) {
        Line line;
        line_start(&line, pipeline,
                   (ExtractionRun){&options, .rework = rework, .progress = progress});
        line_finish(&line, &failure);
    }
    return !failure || fail_with(error, &failure);
}

static bool recognise(const Pipeline *pipeline, const Selection *selection, GError **error)
{
    g_autoptr(Searcher) searcher = searcher_open(pipeline->archive, error);
    GArray *keys = searcher ? selection_find(searcher, selection, error) : NULL;
    g_clear_pointer(&searcher, searcher_free);
    return keys && pipeline_reread(pipeline, keys, CAUSE_OCR, true, error);
}

bool pipeline_ocr(const Pipeline *pipeline, const char *within, GError **error)
{
    return recognise(pipeline, &(Selection){.reason = REASON_NEEDS_OCR, .within = within}, error);
}

bool pipeline_ocr_new(const Pipeline *pipeline, GError **error)
{
    return recognise(pipeline, &(Selection){.reason = REASON_NEEDS_OCR, .since = pipeline->start},
                     error);
}

typedef struct {
    uint64_t start;
    PipelineOutcome outcome;
    bool has_scans;
} Census;

static bool count_item(void *context, const Item *item, G_GNUC_UNUSED GError **error)
{
    Census *census = context;
    census->has_scans |= g_strcmp0(item->reason, REASON_NEEDS_OCR) == 0;
    if (item->extraction >= census->start) {
        census->outcome.described++;
        census->outcome.flawed += item->reason != NULL;
    }
    return true;
}

static bool take_census(const Pipeline *pipeline, bool only_exceptions, uint64_t since,
                        Census *census, GError **error)
{
    *census = (Census){.start = pipeline->start};
    g_autoptr(Index) index = index_open(pipeline->archive->index, error);
    census->outcome.exceptions = index ? index_exceptions(index) : 0;
    return index && index_each_item(index, only_exceptions, since, count_item, census, error);
}

bool pipeline_outcome(const Pipeline *pipeline, PipelineOutcome *outcome, GError **error)
{
    Census census;
    bool done = take_census(pipeline, false, pipeline->start, &census, error);
    *outcome = census.outcome;
    return done;
}

bool pipeline_conclude(const Pipeline *pipeline, const char *within, PipelineOutcome *outcome,
                       GError **error)
{
    Census census;
    bool done = take_census(pipeline, true, within ? 0 : pipeline->start, &census, error);
    if (done && within && census.has_scans) {
        done = pipeline_ocr(pipeline, within, error);
        done = take_census(pipeline, true, pipeline->start, &census, done ? error : NULL) && done;
    }
    *outcome = census.outcome;
    return done;
}

static bool clear_index(Archive *archive, const char *marker, GError **error)
{
    /* The fingerprints go too: they are about record numbers, which may be another ledger's. */
    g_auto(Fd) lock = archive_lock(archive, LOCK_CATALOG, LOCK_BRIEF, error);
    return lock >= 0 && fingerprints_forget(archive, error) &&
           folder_empty(archive->index, error) && file_replace(marker, (Slice){0}, error);
}

bool pipeline_rebuild(Pipeline *pipeline, GError **error)
{
    Archive *archive = pipeline->archive;
    g_autofree char *marker = rebuild_marker(archive);
    if (!archive_writable(archive, error) ||
        (!g_file_test(marker, G_FILE_TEST_EXISTS) && !clear_index(archive, marker, error)))
        return false;
    g_autoptr(GError) cause = NULL;
    if (pipeline_prepare(pipeline, &cause) && pipeline_run(pipeline, NULL, false, NULL, &cause))
        return true;
    if (!fault_is(cause, FAULT_INTERRUPTED))
        unlink(marker);
    return fail_with(error, &cause);
}
