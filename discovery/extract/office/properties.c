/* What a document says of itself, in the vocabularies of OOXML, Office 2003 and OpenDocument. */
#include "discovery/extract/office/vocabularies.h"

static bool is_own(const Markup *markup)
{
    return markup_frame(markup, 0)->is_properties && !markup->is_embedded;
}

static void start_properties(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    markup_frame(markup, 0)->is_properties = true;
}

static void put(Markup *markup, const char *name, const char *value)
{
    g_autofree char *bare = g_strstrip(g_strdup(value));
    if (is_own(markup))
        output_property(markup->output, name, bare);
    else
        markup_label(markup, bare);
}

static void end_author(Markup *markup, const char *name)
{
    if (is_own(markup) && g_strcmp0(name, markup->author) == 0)
        return;
    if (is_own(markup) && !markup->author)
        markup->author = g_strdup(name);
    put(markup, "author", name);
}

static void end_title(Markup *markup, const char *title)
{
    put(markup, "title", title);
}

static void end_subject(Markup *markup, const char *subject)
{
    put(markup, "subject", subject);
}

static void end_pages(Markup *markup, const char *count)
{
    if (is_own(markup))
        g_ascii_string_to_unsigned(count, 10, 1, INT_MAX, &markup->pages_stated, NULL);
}

static void start_statistics(Markup *markup, const XmlTag *tag)
{
    g_autofree char *count = slice_dup_text(xml_attribute(tag, "page-count"));
    end_pages(markup, count);
}

/* Office writes the first day of 1601 for a time that it does not know. */
static void keep_time(const Markup *markup, GDateTime **kept, const char *text)
{
    g_autoptr(GDateTime) time = is_own(markup) && !*kept ? iso_time_parse(text) : NULL;
    if (time && g_date_time_get_year(time) > 1601)
        *kept = g_steal_pointer(&time);
}

static void end_created(Markup *markup, const char *text)
{
    keep_time(markup, &markup->created, text);
}

static void end_saved(Markup *markup, const char *text)
{
    keep_time(markup, &markup->saved, text);
}

/* Counts, versions and the like are all that Office adds to the properties named here. */
static void start_other(Markup *markup, const XmlTag *tag)
{
    Frame *frame = markup_frame(markup, 0);
    if (markup_is_within(markup, 1, "Properties") ||
        markup_is_within(markup, 1, "DocumentProperties"))
        frame->role = ROLE_SKIP;
    else if (markup_is_within(markup, 1, "CustomDocumentProperties"))
        markup_label(markup, tag->name);
}

#define WORDED(name)                                                                               \
    {                                                                                              \
        name, ROLE_VALUE, .end = markup_label                                                      \
    }

const Rule PROPERTY_RULES[] = {
    {"coreProperties", .start = start_properties},
    {"Properties", .start = start_properties},
    {"DocumentProperties", .start = start_properties},
    {"CustomDocumentProperties", .role = ROLE_PLAIN},

    {"creator", ROLE_VALUE, .end = end_author},
    {"initial-creator", ROLE_VALUE, .end = end_author},
    {"lastModifiedBy", ROLE_VALUE, .end = end_author},
    {"Author", ROLE_VALUE, .end = end_author},
    {"LastAuthor", ROLE_VALUE, .end = end_author},
    {"title", ROLE_VALUE, .end = end_title},
    {"Title", ROLE_VALUE, .end = end_title},
    {"subject", ROLE_VALUE, .end = end_subject},
    {"Subject", ROLE_VALUE, .end = end_subject},
    {"Pages", ROLE_VALUE, .end = end_pages},
    {"Slides", ROLE_VALUE, .end = end_pages},
    {"document-statistic", .start = start_statistics},
    {"created", ROLE_VALUE, .end = end_created},
    {"Created", ROLE_VALUE, .end = end_created},
    {"creation-date", ROLE_VALUE, .end = end_created},
    {"modified", ROLE_VALUE, .end = end_saved},
    {"LastSaved", ROLE_VALUE, .end = end_saved},
    {"date", ROLE_VALUE, .end = end_saved},

    WORDED("Company"),
    WORDED("Manager"),
    WORDED("HyperlinkBase"),
    WORDED("Keywords"),
    WORDED("Description"),
    WORDED("Category"),
    {"property", ROLE_PLAIN, .labels = "name"},
    {"user-defined", ROLE_VALUE, .labels = "name", .end = markup_label},
    {"signatureline", .labels = "suggestedsigner suggestedsigner2 suggestedsigneremail"},

    {"revision", .role = ROLE_SKIP},
    {"lastPrinted", .role = ROLE_SKIP},
    {"language", .role = ROLE_SKIP},
    {"generator", .role = ROLE_SKIP},
    {"print-date", .role = ROLE_SKIP},
    {"date-string", .role = ROLE_SKIP},
    {"editing-cycles", .role = ROLE_SKIP},
    {"editing-duration", .role = ROLE_SKIP},
    {"OfficeDocumentSettings", .role = ROLE_SKIP},
    {"OLEObject", .role = ROLE_SKIP},
    {.start = start_other},
};
