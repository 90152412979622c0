/* Visio's XML (MS-VSDX). */
#include "discovery/extract/office/vocabularies.h"

/* The other sections are geometry and formatting. */
static void start_section(Markup *markup, const XmlTag *tag)
{
    static const char *const worded[] = {"Property", "Hyperlink", "Annotation",
                                         "Reviewer", "User",      NULL};
    g_autofree char *name = slice_dup_text(xml_attribute(tag, "N"));
    markup_frame(markup, 0)->marked = g_strv_contains(worded, name);
    markup_frame(markup, 0)->is_properties = g_str_equal(name, "Property");
}

static void start_cell(Markup *markup, const XmlTag *tag)
{
    static const char *const worded[] = {"Label", "Address", "SubAddress", "Description", "Name"};
    bool wanted = tag_is(tag, "N", "Comment");
    if (markup_frame(markup, 2)->marked) {
        wanted |= tag_is(tag, "N", "Value") && !tag_is(tag, "F", "No Formula");
        for (size_t i = 0; i < G_N_ELEMENTS(worded); i++)
            wanted |= tag_is(tag, "N", worded[i]);
    }
    /* The variables that shapes keep for themselves are nearly all sizes and colours. */
    if (!markup_frame(markup, 0)->is_properties && tag_is(tag, "N", "Value"))
        wanted &= tag_is(tag, "U", "STR");
    if (wanted)
        flow_label(markup->flow, xml_attribute(tag, "V"));
}

static void start_page(Markup *markup, const XmlTag *tag)
{
    markup->pages_counted++;
    markup_set_name(markup, xml_attribute(tag, xml_attribute(tag, "Name").size ? "Name" : "NameU"));
}

static void start_page_link(Markup *markup, const XmlTag *tag)
{
    if (markup_is_within(markup, 1, "Page"))
        markup_list(markup, tag_relation(tag), markup->name);
}

const Rule VISIO_RULES[] = {
    {"Cell", .start = start_cell},
    {"Section", .start = start_section},
    {"Text", .role = ROLE_PROSE},
    {"Page", .start = start_page},
    {"Rel", .start = start_page_link},
    {"CommentEntry", ROLE_PROSE, .hides = HIDES(HIDDEN_COMMENTS)},
    {"AuthorEntry", .labels = "Name"},
    {"DataConnection", .labels = "FileName ConnectionString Command"},
    {"Icon", .role = ROLE_SKIP},
    {"DocumentSettings", .role = ROLE_SKIP},
    {"StyleSheets", .role = ROLE_SKIP},
    {0},
};
