/* Shapes, charts and SmartArt, which all of Office shares: DrawingML and the older VML. */
#include "discovery/extract/office/vocabularies.h"

static void start_shape(Markup *markup, const XmlTag *tag)
{
    /* Its parent's parent is the shape. Excel hides the shapes that stand in for its controls. */
    if (tag_is_true(tag, "hidden") && !strstr(tag->space, "spreadsheet"))
        markup_frame(markup, 2)->hides |= HIDES(HIDDEN_TEXT);
}

/* A slide's number and the date are on pages of notes that have no notes. */
static void start_field(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    markup_frame(markup, 0)->hides &= ~HIDES(HIDDEN_NOTES);
}

static void start_numbers(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    markup_frame(markup, 0)->marked = true;
    book_set_chart_format(markup->book, NULL);
}

static void end_number_format(Markup *markup, const char *code)
{
    book_set_chart_format(markup->book, code);
}

static void start_chart_epoch(Markup *markup, const XmlTag *tag)
{
    if (!tag_is_false(tag, "val"))
        book_count_from_1904(markup->book);
}

static void end_chart_value(Markup *markup, const char *value)
{
    if (markup_frame(markup, 2)->marked)
        book_put_number_text(markup->book, BOOK_CHART_STYLE, value);
    else
        book_put_text(markup->book, BOOK_NO_STYLE, slice_of_text(value));
}

static void end_chart_values(Markup *markup, G_GNUC_UNUSED const char *gathered)
{
    flow_break(markup->flow);
}

/* SmartArt is stored as data, and again as it is drawn. */
static void start_diagram(Markup *markup, const XmlTag *tag)
{
    markup_frame(markup, 0)->echo = g_str_equal(tag->name, "drawing") ? ECHO_COPY : ECHO_ORIGINAL;
}

const Rule DRAWING_RULES[] = {
    {"t", .role = ROLE_TEXT},
    {"p", .role = ROLE_PARAGRAPH},
    {"br", .shows = "\n"},
    {"txBody", .role = ROLE_ASIDE},
    {"fld", .start = start_field},
    {"docPr", .labels = "descr title"},
    {"cNvPr", .labels = "descr title", .start = start_shape},
    {"hlinkClick", .labels = "tooltip"},

    {"v", ROLE_VALUE, .end = end_chart_value},
    {"numCache", .start = start_numbers, .end = end_chart_values},
    {"numLit", .start = start_numbers, .end = end_chart_values},
    {"strCache", .end = end_chart_values},
    {"strLit", .end = end_chart_values},
    {"lvl", .end = end_chart_values},
    {"tx", .end = end_chart_values},
    {"formatCode", ROLE_VALUE, .end = end_number_format},
    {"date1904", .start = start_chart_epoch},

    {"dataModel", .start = start_diagram},
    {"drawing", .start = start_diagram},

    {"theme", .role = ROLE_SKIP},
    {"lstStyle", .role = ROLE_SKIP},
    {"f", .role = ROLE_SKIP},
    {"sqref", .role = ROLE_SKIP},
    {"from", .role = ROLE_SKIP},
    {"to", .role = ROLE_SKIP},
    {"positionH", .role = ROLE_SKIP},
    {"positionV", .role = ROLE_SKIP},
    {"sizeRelH", .role = ROLE_SKIP},
    {"sizeRelV", .role = ROLE_SKIP},
    {"tableStyleId", .role = ROLE_SKIP},
    {0},
};

const Rule VML_RULES[] = {
    {"textpath", .labels = "string"}, /* watermarks and WordArt */
    {"imagedata", .labels = "title href"}, {"div", .role = ROLE_PROSE},
    {"ocxPr", .labels = "value"},          {.labels = "alt title href"},
};
