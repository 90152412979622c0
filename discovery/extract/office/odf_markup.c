/* The XML of OpenDocument, and of OpenOffice 1, from which it grew. */
#include "discovery/extract/office/vocabularies.h"

static void start_change(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    output_hidden(markup->output, HIDDEN_CHANGES);
}

static void start_section(Markup *markup, const XmlTag *tag)
{
    if (tag_is(tag, "display", "none") || tag_is(tag, "display", "condition"))
        markup_frame(markup, 0)->hides |= HIDES(HIDDEN_TEXT);
}

static void start_hidden_text(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    output_hidden(markup->output, HIDDEN_TEXT);
}

const Rule ODF_TEXT_RULES[] = {
    {"p", .role = ROLE_PROSE},
    {"h", .role = ROLE_PROSE},
    {"span", .role = ROLE_PLAIN},
    {"s", .shows = " "},
    {"tab", .shows = "\t"},
    {"tab-stop", .shows = "\t"},
    {"line-break", .shows = "\n"},
    {"number", .role = ROLE_ASIDE},
    {"a", .labels = "href title"},
    {"note", .role = ROLE_ASIDE},
    {"footnote", .role = ROLE_ASIDE},
    {"endnote", .role = ROLE_ASIDE},
    {"ruby-text", .role = ROLE_ASIDE},
    {"script", .role = ROLE_ASIDE},
    {"changed-region", ROLE_ASIDE, .start = start_change},
    {"section", .start = start_section},
    {"section-source", .labels = "href"},
    {"hidden-text", .labels = "string-value", .start = start_hidden_text},
    {"hidden-paragraph", .start = start_hidden_text},
    {"bibliography-source", .role = ROLE_SKIP},
    {"label", .labels = "value"},
    {"list-level-style-number", ROLE_SKIP, .labels = "num-prefix num-suffix"},
    {"outline-level-style", ROLE_SKIP, .labels = "num-prefix num-suffix"},
    {"bibliography-mark", .labels = "author title booktitle journal publisher note url"},
    {.labels = "string-value string-value-if-true string-value-if-false description key1 key2"},
};

static void start_object(Markup *markup, const XmlTag *tag)
{
    markup_frame(markup, 1)->marked = true;
    if (g_str_equal(tag->name, "object-ole"))
        output_hidden(markup->output, HIDDEN_FILES);
}

/* After an object, or a table, a frame's picture only shows it again. */
static void start_image(Markup *markup, const XmlTag *tag)
{
    Slice link = xml_attribute(tag, "href");
    if (markup_frame(markup, 1)->marked)
        markup_frame(markup, 0)->role = ROLE_SKIP;
    else if (slice_holds(link, ":") || slice_starts(link, "../"))
        flow_link(markup->flow, link);
}

/* The stock names are "page1" and so on. */
static void start_page(Markup *markup, const XmlTag *tag)
{
    g_autofree char *name = slice_dup_text(xml_attribute(tag, "name"));
    /* In a flat file, an embedded drawing's lie deeper. */
    markup->pages_counted += !markup->is_embedded && tag->depth <= 4;
    if (!g_str_has_prefix(name, "page") || name[strspn(name, "page0123456789")])
        markup_label(markup, name);
}

/* Every shape is set aside, since it may be anchored within a word. */
const Rule ODF_DRAW_RULES[] = {
    {"page", .start = start_page},
    {"a", .labels = "href title"},
    {"object", ROLE_ASIDE, .start = start_object},
    {"object-ole", ROLE_ASIDE, .start = start_object},
    {"image", ROLE_ASIDE, .start = start_image},
    {"enhanced-geometry", .role = ROLE_SKIP},
    {.role = ROLE_ASIDE},
};

static void start_style(Markup *markup, const XmlTag *tag)
{
    markup_set_name(markup, xml_attribute(tag, "name"));
}

/* Those of text and slides are written only if they are in use. */
static void start_style_properties(Markup *markup, const XmlTag *tag)
{
    if (tag_is(tag, "display", "none"))
        output_hidden(markup->output, HIDDEN_TEXT);
    if (tag_is(tag, "visibility", "hidden"))
        output_hidden(markup->output, HIDDEN_SLIDES);
    if (tag_is(tag, "display", "false"))
        markup_add_hiding_style(markup);
}

static void start_table(Markup *markup, const XmlTag *tag)
{
    markup_frame(markup, 1)->marked = true;
    if (markup_is_within(markup, 1, "spreadsheet") || markup_is_within(markup, 1, "body")) {
        markup_text(markup, xml_attribute(tag, "name"));
        flow_break(markup->flow);
    }
    if (markup_style_hides(markup, xml_attribute(tag, "style-name")))
        output_hidden(markup->output, HIDDEN_SHEETS);
}

static void start_row_or_column(Markup *markup, const XmlTag *tag)
{
    if (tag_is(tag, "visibility", "collapse") || tag_is(tag, "visibility", "filter"))
        output_hidden(markup->output, HIDDEN_CELLS);
}

/* A cell is read once, however often it is repeated. */
static void start_cell(Markup *markup, const XmlTag *tag)
{
    static const char *const values[] = {"string-value", "value", "date-value", "time-value",
                                         "boolean-value"};
    Slice value = {0}, formula = xml_attribute(tag, "formula");
    for (size_t i = 0; i < G_N_ELEMENTS(values) && !value.size; i++)
        value = xml_attribute(tag, values[i]);
    markup_frame(markup, 0)->marked = value.size;
    if (value.size)
        markup_set_name(markup, value);
    if (formula.size) {
        g_autofree char *text = slice_dup_text(formula);
        book_put_formula(markup->book, text);
    }
}

/* Its paragraphs have its value as displayed, but some programs write none. */
static void end_cell(Markup *markup, G_GNUC_UNUSED const char *gathered)
{
    const Frame *frame = markup_frame(markup, 0);
    if (frame->marked && markup->pieces == frame->pieces_before) {
        markup_text(markup, slice_of_text(markup->name));
        flow_break(markup->flow);
    }
}

static void start_properties(Markup *markup, const XmlTag *tag)
{
    /* In a flat file, an embedded document's lie deeper. */
    markup_frame(markup, 0)->is_properties = tag->depth == 2;
}

static void start_template(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    markup_frame(markup, 0)->echo = ECHO_TEMPLATE;
}

static void start_notes(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    Frame *frame = markup_frame(markup, 0);
    if (frame->echo != ECHO_TEMPLATE)
        frame->hides |= HIDES(HIDDEN_NOTES);
}

static void start_inline_file(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    markup_set_name(markup, (Slice){0});
}

const Rule ODF_RULES[] = {
    {"table-cell", .start = start_cell, .end = end_cell},
    {"covered-table-cell", .start = start_cell, .end = end_cell},
    {"change-track-table-cell", .start = start_cell, .end = end_cell},
    {"table-row", .start = start_row_or_column},
    {"table-column", .start = start_row_or_column},
    {"table", .start = start_table},
    {"spreadsheet", .role = ROLE_PLAIN},
    {"body", .role = ROLE_PLAIN},
    {"cell-content-change", .start = start_change},
    {"named-range", .labels = "name"},
    {"named-expression", .labels = "name expression"},
    {"content-validation", .labels = "condition"},
    {"help-message", .labels = "title"},
    {"error-message", .labels = "title"},
    {"table-source", .labels = "href"},
    {"cell-range-source", .labels = "href name"},
    {"signatureline",
     .labels = "suggested-signer-name suggested-signer-title suggested-signer-email"},
    {"scenario", .labels = "comment"},

    {"annotation", ROLE_ASIDE, HIDES(HIDDEN_COMMENTS), .labels = "author"},
    {"change-info", .labels = "chg-author"},
    {"notes", ROLE_ASIDE, .start = start_notes},
    {"master-page", .start = start_template},
    {"title", .role = ROLE_ASIDE},
    {"desc", .role = ROLE_ASIDE},
    {"scene", .role = ROLE_ASIDE},
    {"meta", .start = start_properties},
    {"binary-data", ROLE_VALUE, .start = start_inline_file, .end = markup_put_base64},
    {"module", .hides = HIDES(HIDDEN_MACROS)},

    {"style", .start = start_style},
    {"properties", ROLE_SKIP, .start = start_style_properties},
    {"text-properties", ROLE_SKIP, .start = start_style_properties},
    {"table-properties", .start = start_style_properties},
    {"drawing-page-properties", .start = start_style_properties},
    {"settings", .role = ROLE_SKIP},
    {"font-face-decls", .role = ROLE_SKIP},
    {"number-style", .role = ROLE_SKIP},
    {"currency-style", .role = ROLE_SKIP},
    {"percentage-style", .role = ROLE_SKIP},
    {"date-style", .role = ROLE_SKIP},
    {"time-style", .role = ROLE_SKIP},
    {"boolean-style", .role = ROLE_SKIP},
    {"text-style", .role = ROLE_SKIP},
    {"property", .labels = "string-value"},
    {.labels = "label title value current-value help-text"}, /* of a form's controls */
};
