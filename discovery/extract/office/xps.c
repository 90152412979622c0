/* The pages of XPS and OpenXPS (ECMA-388), which are runs of glyphs with no paragraphs. */
#include "discovery/extract/office/vocabularies.h"

static void start_glyphs(Markup *markup, const XmlTag *tag)
{
    Slice text = xml_attribute(tag, "UnicodeString");
    g_autofree char *origin = slice_dup_text(xml_attribute(tag, "OriginY"));
    double baseline = g_ascii_strtod(origin, NULL);
    if (!text.size) {
        output_reason(markup->output, REASON_UNSUPPORTED, "it has glyphs without their characters");
        return;
    }
    if (slice_starts(text, "{}"))
        text = slice_from(text, strlen("{}"));
    /* Only the font could tell whether runs on a line touch, so the line is put out both ways. */
    if (baseline != markup->baseline)
        flow_break(markup->flow);
    else if (!markup->ends_in_space && !slice_starts(text, " "))
        flow_text(markup->flow, slice_of_text(" "), WORDING_REMOVED);
    markup_text(markup, text);
    markup->baseline = baseline;
    markup->ends_in_space = text.size && text.data[text.size - 1] == ' ';
}

static void start_page(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    markup->pages_counted++;
}

const Rule XPS_RULES[] = {
    {"Glyphs", .labels = "FixedPage.NavigateUri", .start = start_glyphs},
    {"FixedPage", .start = start_page},
    {"OutlineEntry", .labels = "Description"},
    {.labels = "FixedPage.NavigateUri AutomationProperties.Name AutomationProperties.HelpText"},
};
