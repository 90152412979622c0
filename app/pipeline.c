#include "app/pipeline.h"

#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "discovery/extraction.h"
#include "discovery/indexer.h"
#include "ingest/fingerprints.h"

enum { USUAL_WORKERS_MOST = 4 };

typedef struct {
    Relay captured, extracted;
    ExtractionRun extraction;
    PipelineProgress *progress;
} Pipeline;

/* A thread that follows the ledger. The stages share nothing else but their relays. */
typedef struct {
    Pipeline *pipeline;
    Archive *archive;
    GThread *thread;
    GError *error;
} Stage;

static void *run_extraction(void *context)
{
    Stage *stage = context;
    if (!extraction_follow(&stage->pipeline->extraction, stage->archive, &stage->error))
        interrupt_request();
    return NULL;
}

static void *run_indexer(void *context)
{
    Stage *stage = context;
    Pipeline *pipeline = stage->pipeline;
    if (!indexer_follow(stage->archive, &pipeline->extracted, &pipeline->progress->indexing,
                        &stage->error))
        interrupt_request();
    return NULL;
}

static void *run_survey(void *request)
{
    crawl_survey(request);
    return NULL;
}

static void stage_start(Stage *stage, Pipeline *pipeline, const Archive *archive, const char *name,
                        GThreadFunc run)
{
    *stage = (Stage){pipeline, archive_copy(archive), NULL, NULL};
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

static void crawl(Pipeline *pipeline, Catalog *catalog, CrawlRequest *request, bool survey,
                  CrawlReport *report, GError **cause)
{
    request->progress = &pipeline->progress->capture;
    request->committed = &pipeline->captured;
    GThread *surveyor = survey ? g_thread_new("survey", run_survey, request) : NULL;
    crawl_run(catalog, request, report, cause);
    request->progress->finished = true;
    if (surveyor)
        g_thread_join(surveyor);
}

static char *rebuild_marker(const Archive *archive)
{
    return g_build_filename(archive->index, "rebuilding", NULL);
}

bool pipeline_run(Archive *archive, CrawlRequest *request, bool survey, PipelineProgress *progress,
                  PipelineReport *report, GError **error)
{
    *report = (PipelineReport){0};
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, &progress->catalog, error);
    progress->catalog.finished = true;
    g_autoptr(Backlog) backlog =
        catalog ? backlog_new(catalog, &progress->extraction, error) : NULL;
    Settings settings;
    if (!backlog || !settings_in_effect(archive, &settings, error))
        return false;
    Pipeline pipeline = {.progress = progress};
    pipeline.extraction = (ExtractionRun){
        &settings, backlog, &pipeline.captured, &pipeline.extracted, &progress->extraction, 0};
    size_t workers = settings.extract_workers ? settings.extract_workers
                                              : MIN(g_get_num_processors(), USUAL_WORKERS_MOST);
    g_autofree Stage *extractors = g_new(Stage, workers);
    Stage indexer;
    for (size_t i = 0; i < workers; i++)
        stage_start(&extractors[i], &pipeline, archive, "extract", run_extraction);
    stage_start(&indexer, &pipeline, archive, "index", run_indexer);

    /* Whatever becomes of the crawl, what it has committed is made searchable. */
    g_autoptr(GError) cause = NULL;
    if (request)
        crawl(&pipeline, catalog, request, survey, &report->crawl, &cause);
    progress->capture.finished = true;
    relay_close(&pipeline.captured);
    for (size_t i = 0; i < workers; i++)
        stage_join(&extractors[i], &cause);
    progress->extraction.finished = true;
    relay_close(&pipeline.extracted);
    stage_join(&indexer, &cause);
    progress->indexing.finished = true;
    relay_clear(&pipeline.captured);
    relay_clear(&pipeline.extracted);
    report->exceptions = pipeline.extraction.exceptions;
    if (cause)
        return fail_with(error, &cause);
    g_autofree char *marker = rebuild_marker(archive);
    unlink(marker);
    return true;
}

static bool clear_index(Archive *archive, const char *marker, GError **error)
{
    /* The fingerprints go too: they are about record numbers, which may be another ledger's. */
    g_auto(Fd) lock = archive_lock(archive, LOCK_CATALOG, LOCK_BRIEF, error);
    return lock >= 0 && fingerprints_forget(archive, error) &&
           folder_empty(archive->index, error) && file_replace(marker, (Slice){0}, error);
}

bool pipeline_rebuild(Archive *archive, PipelineProgress *progress, GError **error)
{
    g_autofree char *marker = rebuild_marker(archive);
    if (!archive_writable(archive, error) ||
        (!g_file_test(marker, G_FILE_TEST_EXISTS) && !clear_index(archive, marker, error)))
        return false;
    g_autoptr(GError) cause = NULL;
    PipelineReport report;
    if (pipeline_run(archive, NULL, false, progress, &report, &cause))
        return true;
    if (!fault_is(cause, FAULT_INTERRUPTED))
        unlink(marker);
    return fail_with(error, &cause);
}
