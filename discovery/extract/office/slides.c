/* PresentationML (ECMA-376 part 1, chapter 19). The words themselves are DrawingML. */
#include "discovery/extract/office/vocabularies.h"

static void start_listed_slide(Markup *markup, const XmlTag *tag)
{
    if (tag_relation(tag).size)
        markup_list(markup, tag_relation(tag), NULL);
}

static void start_slide(Markup *markup, const XmlTag *tag)
{
    markup->pages_counted++;
    if (tag_is_false(tag, "show"))
        output_hidden(markup->output, HIDDEN_SLIDES);
}

static void start_template(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    markup_frame(markup, 0)->echo = ECHO_TEMPLATE;
}

/* The shape is three levels out. */
static void start_placeholder(Markup *markup, const XmlTag *tag)
{
    if (tag_is(tag, "type", "hdr") || tag_is(tag, "type", "ftr") || tag_is(tag, "type", "dt") ||
        tag_is(tag, "type", "sldNum"))
        markup_frame(markup, 3)->hides &= ~HIDES(HIDDEN_NOTES);
}

static void start_shape(Markup *markup, const XmlTag *tag)
{
    if (tag_is_true(tag, "hidden"))
        markup_frame(markup, 2)->hides |= HIDES(HIDDEN_TEXT);
}

const Rule SLIDE_RULES[] = {
    {"cNvPr", .labels = "descr title", .start = start_shape},
    {"ph", .start = start_placeholder},
    {"sldId", .start = start_listed_slide},
    {"sld", .start = start_slide},
    {"notes", .hides = HIDES(HIDDEN_NOTES)},
    {"sldMaster", .start = start_template},
    {"sldLayout", .start = start_template},
    {"notesMaster", .start = start_template},
    {"handoutMaster", .start = start_template},
    {"cm", .hides = HIDES(HIDDEN_COMMENTS)},
    {"text", .role = ROLE_PROSE},
    {"cmAuthor", .labels = "name"},
    {"author", .labels = "name"},
    {"section", .labels = "name"},
    {"custShow", .labels = "name"},
    {"tag", .labels = "name val"},
    {"timing", .role = ROLE_SKIP},
    {"txStyles", .role = ROLE_SKIP},
    {"defaultTextStyle", .role = ROLE_SKIP},
    {0},
};
