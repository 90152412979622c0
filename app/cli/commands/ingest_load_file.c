#include "app/cli/commands/ingest_load_file.h"

#include "app/cli/output.h"
#include "app/cli/output/crawl_output.h"
#include "base/notice.h"
#include "base/path.h"
#include "base/size.h"
#include "ingest/loadfile/reception.h"

static void report(const Invocation *invocation, const Production *production,
                   const CrawlReport *crawl, uint64_t exceptions, bool done)
{
    unsigned load_files = production->opt.path ? 2 : 1;
    if (invocation->json) {
        g_autoptr(Json) object = crawl_json(crawl, exceptions, done);
        json_put(object, "rows", json_of_count(production->count));
        json_put(object, "load_files", json_of_count(load_files));
        print_json(object);
    } else {
        print_line("The production has %s and %s.", counted(production->count, "row", "rows").text,
                   counted(load_files, "load file", "load files").text);
        print_crawl_report(crawl, KIND_FILES, exceptions);
    }
    if (*crawl->note)
        notice("%s", crawl->note);
    if (crawl->other_custodian)
        notice(
            "%s another custodian than the one named; change that with 'muniment custodian "
            "correct'",
            counted(crawl->other_custodian, "unchanged document keeps", "unchanged documents keep")
                .text);
}

bool ingest_load_file(Invocation *invocation, const IngestOptions *options,
                      PipelineCommand *command, GError **error)
{
    if (!pipeline_command_open(command, invocation, error) ||
        !pipeline_command_start(command, error))
        return false;
    g_autofree char *archive_folder = path_resolve(command->archive->path);
    g_autoptr(Production) production =
        production_open(&options->production, invocation->count ? invocation->operands[0] : NULL,
                        archive_folder, command->archive->scratch, error);
    if (!production)
        return false;
    uint64_t failures_named = 0;
    Reception reception = {{.run = reception_run,
                            .name = options->name ? options->name : production->dat.path,
                            .custodian = options->custodian,
                            .medium = options->medium,
                            .delivered_by = options->delivered_by,
                            .reread = options->reread,
                            .readmit = options->readmit,
                            .omitted = print_omission,
                            .context = &failures_named},
                           production};
    CrawlReport crawl = {0};
    PipelineOutcome outcome;
    bool done = pipeline_run(&command->pipeline, &reception.request, false, &crawl, error);
    const char *scans = done && !options->no_ocr ? reception.request.name : NULL;
    done = pipeline_conclude(&command->pipeline, scans, &outcome, done ? error : NULL) && done;
    pipeline_command_stop_meter(command);
    if (crawl.finished)
        report(invocation, production, &crawl, outcome.flawed, done);
    return done && crawl_check_whole(&crawl, KIND_FILES, error);
}
