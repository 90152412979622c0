/* Publisher, through libmspub. */
#include "discovery/extract/compound.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/filters/callbacks.h"
#include "discovery/extract/filters/filter.h"

static Match match_publisher(const Input *input)
{
    g_autoptr(GsfInfile) root = compound_has_mark(input) ? compound_open(input, NULL) : NULL;
    g_autoptr(GsfInput) contents = root ? compound_child(root, "Contents") : NULL;
    const uint8_t *mark = contents ? gsf_input_read(contents, 2, NULL) : NULL;
    return mark && mark[0] == 0xe8 && mark[1] == 0xac ? MATCH_EXACT : MATCH_NONE;
}

static bool extract_publisher(const Input *input, Output *output, GError **error)
{
    return filter_run_compound(input, COMMAND_PUBLISHER, callbacks_read_pages, output, error);
}

const Extractor extractor_publisher = {
    .name = "publisher",
    .version = 1,
    .type = "application/x-mspublisher",
    .match = match_publisher,
    .extract = extract_publisher,
};
