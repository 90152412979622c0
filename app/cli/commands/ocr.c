#include "app/cli/commands.h"
#include "app/cli/rereading.h"
#include "base/url.h"

static bool run(Invocation *invocation, GError **error)
{
    g_auto(PipelineCommand) command = {0};
    const GOptionEntry options[] = {OPTIONS_PIPELINE(&command), {0}};
    if (!invocation_parse(invocation, options, 0, 1, error))
        return false;
    g_autofree char *within = invocation->count ? place_resolve(invocation->operands[0]) : NULL;
    return rereading_begin(&command, invocation, error) &&
           pipeline_ocr(&command.pipeline, within, error) &&
           rereading_report(&command, invocation, error);
}

const Command command_ocr = {
    "ocr", "[PATH]", "Read the scans that wait for OCR, or those captured below a path", run};
