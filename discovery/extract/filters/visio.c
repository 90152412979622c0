/* Visio's binary drawings, through libvisio. */
#include "discovery/extract/compound.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/filters/callbacks.h"
#include "discovery/extract/filters/filter.h"

static Match match_visio(const Input *input)
{
    return compound_holds(input, "VisioDocument") ? MATCH_EXACT : MATCH_NONE;
}

static bool extract_visio(const Input *input, Output *output, GError **error)
{
    return filter_run_compound(input, COMMAND_VISIO, callbacks_read_pages, output, error);
}

const Extractor extractor_visio = {
    .name = "visio",
    .version = 1,
    .type = "application/vnd.visio",
    .match = match_visio,
    .extract = extract_visio,
};
