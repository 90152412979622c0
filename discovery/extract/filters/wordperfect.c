/* WordPerfect 5 and later, and WordPerfect for the Macintosh, through libwpd. */
#include "discovery/extract/containers/feed.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/filters/callbacks.h"
#include "discovery/extract/filters/filter.h"
#include "discovery/extract/ole/summary.h"

enum { PREFIX_SIZE = 16, FILE_TYPE = 9, KEY = 12 };

static const char STREAM[] = "PerfectOffice_MAIN";

/* Drawings, macros and printer drivers have the same prefix. */
static bool is_document(Slice head)
{
    enum { DOCUMENT = 0x0a, MACINTOSH_DOCUMENT = 0x2c };
    uint64_t type = number_at(head, FILE_TYPE, 1);
    return slice_starts(head, "\xffWPC") && (type == DOCUMENT || type == MACINTOSH_DOCUMENT);
}

static Match match_wordperfect(const Input *input)
{
    return is_document(input->head) || compound_holds(input, STREAM) ? MATCH_EXACT : MATCH_NONE;
}

static bool extract_wordperfect(const Input *input, Output *output, GError **error)
{
    g_autoptr(GsfInfile) root =
        compound_has_mark(input) ? compound_open_whole(input, output, error) : NULL;
    if (compound_has_mark(input) && !root)
        return false;
    g_autoptr(GsfInput) stream = root ? compound_child(root, STREAM) : NULL;
    const uint8_t *inner = stream ? gsf_input_read(stream, PREFIX_SIZE, NULL) : NULL;
    if (number_at(root ? slice_of(inner, inner ? PREFIX_SIZE : 0) : input->head, KEY, 2))
        output_reason(output, REASON_ENCRYPTED, "WordPerfect's encryption cannot be opened");
    else
        filter_run(input, COMMAND_WORDPERFECT, callbacks_read_document, output);
    if (root)
        summary_put(root, output);
    return true;
}

const Extractor extractor_wordperfect = {
    .name = "wordperfect",
    .version = 1,
    .type = "application/vnd.wordperfect",
    .match = match_wordperfect,
    .extract = extract_wordperfect,
};
