#include "app/net/crawling.h"

#include "app/cli/output/crawl_output.h"
#include "app/daemon/runner.h"
#include "base/interrupt.h"
#include "base/size.h"
#include "discovery/worker/links.h"
#include "ingest/net/agent.h"
#include "ingest/tour.h"
#include "retention/holds/hold.h"

#include <stdatomic.h>

static atomic_bool captured;

static void on_yield(G_GNUC_UNUSED int number)
{
    pace_ask_to_yield();
    if (captured)
        interrupt_request();
}

void crawling_catch_yield(void)
{
    sigaction(SIGNAL_YIELD, &(struct sigaction){.sa_handler = on_yield, .sa_flags = SA_RESTART},
              NULL);
}

/* Text that is still to be read waits in the ledger for whichever command comes next. */
static bool capture(Catalog *catalog, const CrawlRequest *given, CrawlReport *report,
                    GError **error)
{
    g_autoptr(GPtrArray) held = holds_custodians(catalog, error);
    CrawlRequest request = *given;
    request.held = held;
    captured = false;
    bool done = held && tour_run(catalog, &request, report, error);
    captured = true;
    if (pace_asked_to_yield())
        interrupt_request();
    return done;
}

static void print_outcome(const Invocation *invocation, const Source *source,
                          const CrawlReport *report, uint64_t exceptions, bool done)
{
    g_autoptr(Json) object = crawl_json(report, exceptions, done);
    json_put(object, "source", json_of_bytes(source->name));
    json_put(object, "mode", json_string(report->full ? MODE_FULL : MODE_INCREMENTAL));
    json_put(object, "reason", json_of_bytes(report->reason));
    json_put(object, "note", json_of_bytes(*report->note ? report->note : NULL));
    json_put(object, "waiting", json_of_count(report->waiting));
    json_put(object, "requests", json_of_count(report->requests));
    if (invocation->json) {
        print_json(object);
        return;
    }
    if (source->entry)
        print_styled(STYLE_PLAIN, "%s: ", source->name);
    print_crawl_report(report, source->kind, exceptions);
    if (report->waiting)
        print_line("The next crawl goes on from here.");
    print_flush();
}

bool crawl_source(PipelineCommand *command, const Invocation *invocation, CrawlRequest request,
                  bool ocr, GError **error)
{
    const Source *source = request.source.terms;
    g_autoptr(LinkFinder) links = link_finder_new();
    uint64_t named = 0;
    request.run = capture;
    request.brings_text = source->kind == KIND_COLLECTOR;
    request.pages = link_finder_reader(links);
    request.omitted = print_omission;
    request.context = &named;
    agent_prepare_process(source);
    if (!command->meter)
        command->meter =
            pipeline_meter_start(memset(&command->progress, 0, sizeof command->progress));
    CrawlReport report = {0};
    PipelineOutcome outcome = {0};
    g_autoptr(GError) cause = NULL;
    if (pipeline_prepare(&command->pipeline, &cause) &&
        pipeline_run(&command->pipeline, &request, false, &report, &cause) && ocr &&
        report.stored && !request.brings_text)
        pipeline_ocr_new(&command->pipeline, &cause);
    if (report.finished)
        pipeline_conclude(&command->pipeline, NULL, &outcome, cause ? NULL : &cause);
    pipeline_command_stop_meter(command);
    bool eventful = report.stored || report.failed || report.renamed || report.vanished;
    if (report.finished && (!request.scheduled || eventful))
        print_outcome(invocation, source, &report, outcome.flawed, !cause);

    /* Only a signal ends the whole command. */
    if (cause && fault_is(cause, FAULT_INTERRUPTED) && !interrupt_requested())
        return fail(error, FAULT_FAILED, "the crawl ended early, since %s; it has lost no place",
                    cause->message);
    return cause ? fail_with(error, &cause) : crawl_check_whole(&report, source->kind, error);
}
