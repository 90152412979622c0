/* How WordprocessingML defines its lists (ECMA-376 part 1, 17.9). */
#include "discovery/extract/office/vocabularies.h"

static List *list_named(const Markup *markup, ListKind kind, const XmlTag *tag, const char *name)
{
    return numbering_list(markup->numbering, kind, xml_attribute(tag, name));
}

static void start_definition(Markup *markup, const XmlTag *tag)
{
    markup->defined.list = list_named(markup, LIST_DEFINITION, tag, "abstractNumId");
}

static void start_instance(Markup *markup, const XmlTag *tag)
{
    markup->defined.list = list_named(markup, LIST_INSTANCE, tag, "numId");
}

static void end_list(Markup *markup, G_GNUC_UNUSED const char *gathered)
{
    markup->defined.list = NULL;
}

/* One definition may stand for another, by way of a style. */
static void start_link(Markup *markup, const XmlTag *tag)
{
    List *list = markup->defined.list;
    if (list && g_str_equal(tag->name, "abstractNumId"))
        list->base = list_named(markup, LIST_DEFINITION, tag, "val");
    else if (list && g_str_equal(tag->name, "numStyleLink"))
        list->base = list_named(markup, LIST_STYLE, tag, "val");
}

static void start_level(Markup *markup, const XmlTag *tag)
{
    markup->defined.level = tag_number(tag, "ilvl");
}

static Numeral numeral_named(const XmlTag *tag)
{
    static const struct {
        const char *name;
        Numeral numeral;
    } names[] = {{"upperRoman", NUMERAL_UPPER_ROMAN},
                 {"lowerRoman", NUMERAL_LOWER_ROMAN},
                 {"upperLetter", NUMERAL_UPPER_LETTER},
                 {"lowerLetter", NUMERAL_LOWER_LETTER},
                 {"ordinal", NUMERAL_ORDINAL},
                 {"cardinalText", NUMERAL_CARDINAL_WORD},
                 {"ordinalText", NUMERAL_ORDINAL_WORD},
                 {"decimalZero", NUMERAL_PADDED},
                 {"bullet", NUMERAL_BULLET},
                 {"none", NUMERAL_NONE}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (tag_is(tag, "val", names[i].name))
            return names[i].numeral;
    return NUMERAL_ARABIC;
}

static void start_property(Markup *markup, const XmlTag *tag)
{
    uint64_t number = markup->defined.level;
    if (!markup->defined.list)
        return;
    ListLevel *level = list_level(markup->defined.list, number);
    if (g_str_equal(tag->name, "lvlText")) {
        g_free(level->pattern);
        level->pattern = slice_dup_text(xml_attribute(tag, "val"));
    } else if (g_str_equal(tag->name, "numFmt")) {
        level->numeral = numeral_named(tag);
    } else if (g_str_equal(tag->name, "isLgl")) {
        level->is_legal = !tag_is_false(tag, "val");
    } else if (g_str_equal(tag->name, "lvlRestart")) {
        level->runs_over = (unsigned)(number - MIN(tag_number(tag, "val"), number));
    } else if (!level->restarts) {
        level->start = (uint32_t)tag_number(tag, "val");
        level->has_start = true;
        level->restarts = g_str_equal(tag->name, "startOverride");
    }
}

/* Of a paragraph or a style, within its pPr and numPr. */
static void start_membership(Markup *markup, const XmlTag *tag)
{
    bool is_level = g_str_equal(tag->name, "ilvl");
    List *list = is_level ? NULL : list_named(markup, LIST_INSTANCE, tag, "val");
    unsigned depth = (unsigned)MIN(tag_number(tag, "val"), LIST_LEVELS) + 1;
    if (markup_is_within(markup, 3, "style")) {
        List *style = numbering_list(markup->numbering, LIST_STYLE, slice_of_text(markup->name));
        if (is_level)
            style->depth = depth;
        else
            style->base = list;
    } else if (is_level) {
        markup->paragraph.depth = depth;
    } else {
        markup->paragraph.list = list;
    }
}

static void start_paragraph_properties(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    memset(&markup->paragraph, 0, sizeof markup->paragraph);
}

static void end_paragraph_properties(Markup *markup, G_GNUC_UNUSED const char *gathered)
{
    if (!markup_is_within(markup, 1, "p") || markup_frame(markup, 0)->echo == ECHO_COPY ||
        markup->paragraph.is_deleted)
        return;
    g_autofree char *number =
        list_count(markup->paragraph.list, markup->paragraph.depth, markup->paragraph.style);
    flow_number(markup->flow, number);
}

const Rule WORD_LIST_RULES[] = {
    {"pPr", .start = start_paragraph_properties, .end = end_paragraph_properties},
    {"ilvl", .start = start_membership},
    {"numId", .start = start_membership},

    {"abstractNum", .start = start_definition, .end = end_list},
    {"num", .start = start_instance, .end = end_list},
    {"abstractNumId", .start = start_link},
    {"numStyleLink", .start = start_link},
    {"lvl", .start = start_level},
    {"lvlOverride", .start = start_level},
    {"lvlText", .start = start_property},
    {"numFmt", .start = start_property},
    {"isLgl", .start = start_property},
    {"lvlRestart", .start = start_property},
    {"start", .start = start_property},
    {"startOverride", .start = start_property},
    {0},
};

/* Word 2003 writes each number out, for other programs. */
static void start_hint(Markup *markup, const XmlTag *tag)
{
    g_autofree char *number = slice_dup_text(xml_attribute(tag, "val"));
    if (g_utf8_strlen(number, -1) > 1 || g_ascii_isdigit(*number))
        flow_number(markup->flow, number);
}

const Rule WORD_HINT_RULES[] = {
    {"t", .start = start_hint},
    {0},
};
