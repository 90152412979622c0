#include "discovery/extract/extractor.h"

#include "discovery/extract/magic.h"

/* The earlier entry wins a tie. */
static const Extractor *const extractors[] = {
    &extractor_mail,
    &extractor_pdf,
    &extractor_html,
    &extractor_text,
};

static const Extractor *choose(const Input *input)
{
    const Extractor *best = NULL;
    Match best_match = MATCH_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(extractors); i++) {
        Match match = extractors[i]->match(input);
        if (match > best_match) {
            best = extractors[i];
            best_match = match;
        }
    }
    return best;
}

void extract(const Input *input, Output *output)
{
    const Extractor *extractor = choose(input);
    if (!extractor) {
        const char *type = magic_type(input->head);
        if (type)
            output_type(output, type);
        output_reason(output, REASON_UNSUPPORTED, "there is no reader for %s",
                      type ? type : "this kind of file");
        return;
    }
    output_type(output, extractor->type);
    output_extractor(output, extractor->name, extractor->version);
    if (!extractor->quick)
        output_announce(output);
    g_autoptr(GError) error = NULL;
    if (!extractor->extract(input, output, &error))
        output_reason(output, REASON_CORRUPT, "%s", error->message);
}
