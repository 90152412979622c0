#include "app/cli/commands.h"
#include "app/cli/rereading.h"
#include "base/path.h"

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Rereading) rereading = {0};
    const GOptionEntry options[] = {OPTIONS_REREADING(&rereading), {0}};
    if (!invocation_parse(invocation, options, 0, 1, error))
        return false;
    g_autofree char *within = invocation->count ? path_resolve(invocation->operands[0]) : NULL;
    return rereading_begin(&rereading, invocation, error) &&
           pipeline_ocr(&rereading.pipeline, within, error) &&
           rereading_report(&rereading, invocation, error);
}

const Command command_ocr = {
    "ocr", "[PATH]", "Read the scans that wait for OCR, or those captured below a path", run};
