/* SpreadsheetML (ECMA-376 part 1, chapter 18). */
#include "discovery/extract/office/vocabularies.h"

enum { ESCAPE_SIZE = sizeof "_x000D_" - 1 };

static bool parse_escape(const char *text, gunichar *character)
{
    if (text[0] != '_' || text[1] != 'x')
        return false;
    *character = 0;
    for (size_t i = 2; i < ESCAPE_SIZE - 1; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return false;
        *character = *character * 16 + (gunichar)g_ascii_xdigit_value(text[i]);
    }
    return text[ESCAPE_SIZE - 1] == '_';
}

/* What XML cannot hold is written as _xHHHH_, in UTF-16. */
static char *unescape(const char *text)
{
    if (!strstr(text, "_x"))
        return g_strdup(text);
    GString *plain = g_string_new(NULL);
    for (gunichar character = 0, low = 0; *text;) {
        if (!parse_escape(text, &character)) {
            g_string_append_c(plain, *text++);
            continue;
        }
        text += ESCAPE_SIZE;
        if (character >> 10 == 0xd800 >> 10 && parse_escape(text, &low)) {
            character = 0x10000 + ((character & 0x3ff) << 10) + (low & 0x3ff);
            text += ESCAPE_SIZE;
        }
        g_string_append_unichar(plain, character < ' ' ? ' ' : character);
    }
    return g_string_free(plain, false);
}

static char *unescape_attribute(const XmlTag *tag, const char *name)
{
    g_autofree char *escaped = slice_dup_text(xml_attribute(tag, name));
    return unescape(escaped);
}

static void put_label(Markup *markup, const char *escaped)
{
    g_autofree char *text = unescape(escaped);
    markup_label(markup, text);
}

static void start_worded(Markup *markup, const XmlTag *tag)
{
    static const char *const worded[] = {
        "name",        "caption",    "description", "comment", "prompt",         "promptTitle",
        "error",       "errorTitle", "altText",     "command", "altTextSummary", "connection",
        "sourceFile",  "url",        "display",     "tooltip", "totalsRowLabel", "userName",
        "displayName", "user",       NULL};
    for (size_t i = 0; i < tag->attribute_count; i++) {
        XmlAttribute attribute = xml_attribute_at(tag, i);
        if (g_strv_contains(worded, attribute.name) && !slice_starts(attribute.value, "_xlnm.")) {
            g_autofree char *escaped = slice_dup_text(attribute.value);
            put_label(markup, escaped);
        }
    }
}

static void start_options(Markup *markup, const XmlTag *tag)
{
    if (tag_is_true(tag, "date1904"))
        book_count_from_1904(markup->book);
}

static void start_listed_sheet(Markup *markup, const XmlTag *tag)
{
    g_autofree char *name = unescape_attribute(tag, "name");
    markup_list(markup, tag_relation(tag), name);
    if (tag_is(tag, "state", "hidden") || tag_is(tag, "state", "veryHidden"))
        output_hidden(markup->output, HIDDEN_SHEETS);
}

/* Others are for conditional formats. */
static void start_format(Markup *markup, const XmlTag *tag)
{
    g_autofree char *code = unescape_attribute(tag, "formatCode");
    if (markup_is_within(markup, 1, "numFmts"))
        book_add_format(markup->book, tag_number(tag, "numFmtId"), code);
}

static void start_style(Markup *markup, const XmlTag *tag)
{
    /* Some programs give a style as alternatives, of which only the first counts. */
    if (!markup_frame(markup, 1)->marked)
        book_add_style(markup->book, tag_number(tag, "numFmtId"));
}

static void end_shared_string(Markup *markup, const char *escaped)
{
    g_autofree char *text = unescape(escaped);
    book_add_string(markup->book, slice_of_text(text));
}

static void start_row_or_column(Markup *markup, const XmlTag *tag)
{
    if (tag_is_true(tag, "hidden"))
        output_hidden(markup->output, HIDDEN_CELLS);
}

static void end_row(Markup *markup, G_GNUC_UNUSED const char *gathered)
{
    flow_break(markup->flow);
}

static void start_cell(Markup *markup, const XmlTag *tag)
{
    Slice type = slice_first(xml_attribute(tag, "t"), sizeof markup->cell.type - 1);
    memset(&markup->cell, 0, sizeof markup->cell);
    if (type.size)
        memcpy(markup->cell.type, type.data, type.size);
    markup->cell.style = tag_number(tag, "s");
}

/* The style of a cell in another workbook, or in the log of changes, is not one of this book's. */
static void start_foreign_cell(Markup *markup, const XmlTag *tag)
{
    start_cell(markup, tag);
    markup->cell.style = BOOK_NO_STYLE;
}

static void end_text(Markup *markup, const char *escaped)
{
    g_autofree char *text = unescape(escaped);
    book_put_text(markup->book, markup->cell.style, slice_of_text(text));
}

static void end_value(Markup *markup, const char *value)
{
    const char *type = markup->cell.type;
    uint64_t style = markup->cell.style;
    if (!*value)
        return;
    if (!*type || g_str_equal(type, "n"))
        book_put_number_text(markup->book, style, value);
    else if (g_str_equal(type, "s"))
        book_put_string(markup->book, style, g_ascii_strtoull(value, NULL, 10));
    else if (g_str_equal(type, "d"))
        book_put_time_text(markup->book, style, value);
    else if (g_str_equal(type, "b"))
        end_text(markup, *value == '1' || *value == 't' ? "TRUE" : "FALSE");
    else
        end_text(markup, value);
}

static void end_formula(Markup *markup, const char *formula)
{
    book_put_formula(markup->book, formula);
}

static void end_margin(Markup *markup, const char *escaped)
{
    g_autofree char *text = unescape(escaped);
    book_put_margin(markup->book, text);
}

static void end_comment(Markup *markup, const char *escaped)
{
    g_autofree char *text = unescape(escaped);
    flow_text(markup->flow, slice_of_text(text), WORDING_KEPT);
    flow_break(markup->flow);
}

static void start_cached_text(Markup *markup, const XmlTag *tag)
{
    g_autofree char *text = unescape_attribute(tag, "v");
    book_put_text(markup->book, BOOK_NO_STYLE, slice_of_text(text));
    flow_label(markup->flow, xml_attribute(tag, "c"));
}

static void start_cached_number(Markup *markup, const XmlTag *tag)
{
    g_autofree char *number = slice_dup_text(xml_attribute(tag, "v"));
    book_put_number_text(markup->book, BOOK_NO_STYLE, number);
}

static void start_cached_time(Markup *markup, const XmlTag *tag)
{
    g_autofree char *time = g_strdelimit(slice_dup_text(xml_attribute(tag, "v")), "T", ' ');
    book_put_text(markup->book, BOOK_NO_STYLE, slice_of_text(time));
}

/* In a pivot cache it is a record; in a string it is a run. */
static void end_record(Markup *markup, const char *gathered)
{
    if (!markup_frame(markup, 0)->is_gathered)
        end_row(markup, gathered);
}

static void start_changes(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    output_hidden(markup->output, HIDDEN_CHANGES);
}

static void start_macros(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    output_hidden(markup->output, HIDDEN_MACROS);
}

#define MARGIN(name)                                                                               \
    {                                                                                              \
        name, ROLE_VALUE, .end = end_margin                                                        \
    }
#define FORMULA(name)                                                                              \
    {                                                                                              \
        name, ROLE_VALUE, .end = end_formula                                                       \
    }

const Rule SHEET_RULES[] = {
    {"c", .start = start_cell},
    {"v", ROLE_VALUE, .end = end_value},
    {"row", .start = start_row_or_column, .end = end_row},
    {"col", .start = start_row_or_column},
    {"t", .role = ROLE_TEXT},
    {"is", ROLE_GATHER, .end = end_text},
    {"si", ROLE_GATHER, .end = end_shared_string},
    {"sstItem", ROLE_GATHER, .end = end_shared_string},
    {"rPh", ROLE_GATHER, .end = put_label},
    {"rPr", .role = ROLE_SKIP},

    {"workbookPr", .start = start_options},
    {"sheet", .start = start_listed_sheet},
    {"definedName", ROLE_VALUE, .start = start_worded, .end = end_formula},
    {"absPath", .labels = "url"},
    {"numFmts", .role = ROLE_PLAIN},
    {"numFmt", .start = start_format},
    {"xf", ROLE_SKIP, .start = start_style},
    {"cellStyleXfs", .role = ROLE_SKIP},
    {"cellStyles", .role = ROLE_SKIP},
    {"fonts", .role = ROLE_SKIP},
    {"dxfs", .role = ROLE_SKIP},
    {"macrosheet", .start = start_macros},

    FORMULA("f"),
    FORMULA("formula"),
    FORMULA("formula1"),
    FORMULA("formula2"),
    FORMULA("oldFormula"),
    FORMULA("calculatedColumnFormula"),
    FORMULA("totalsRowFormula"),
    MARGIN("oddHeader"),
    MARGIN("oddFooter"),
    MARGIN("evenHeader"),
    MARGIN("evenFooter"),
    MARGIN("firstHeader"),
    MARGIN("firstFooter"),
    {"sqref", .role = ROLE_SKIP},
    {"id", .role = ROLE_SKIP},
    {"anchor", .role = ROLE_SKIP},

    {"comment", .hides = HIDES(HIDDEN_COMMENTS)},
    {"threadedComment", .hides = HIDES(HIDDEN_COMMENTS)},
    {"text", ROLE_VALUE, .end = end_comment},
    {"author", ROLE_VALUE, .end = put_label},

    {"s", .start = start_cached_text},
    {"n", .start = start_cached_number},
    {"d", .start = start_cached_time},
    {"r", .end = end_record},
    {"sharedItems", .end = end_row},
    {"cell", .start = start_foreign_cell},
    {"sheetName", .labels = "val"},
    {"rcc", .start = start_changes, .end = end_row},
    {"oc", .start = start_foreign_cell},
    {"nc", .start = start_foreign_cell},
    {"rv", .start = start_foreign_cell, .end = end_row},
    {"inputCells", .labels = "val"},
    {"filter", .labels = "val"},
    {"customFilter", .labels = "val"},
    {"item", .labels = "n val"},

    {"cacheField", .start = start_worded},
    {"dataField", .start = start_worded},
    {"dataValidation", .start = start_worded},
    {"hyperlink", .start = start_worded},
    {"table", .start = start_worded},
    {"tableColumn", .start = start_worded},
    {"scenario", .start = start_worded},
    {"connection", .start = start_worded},
    {"dbPr", .start = start_worded},
    {"webPr", .start = start_worded},
    {"textPr", .start = start_worded},
    {"person", .start = start_worded},
    {"header", .start = start_worded},
    {"userInfo", .start = start_worded},
    {"slicer", .start = start_worded},
    {"controlPr", .start = start_worded},
    {"customWorkbookView", .start = start_worded},
    {"pivotCacheDefinition", .labels = "refreshedBy"},
    {"worksheetSource", .labels = "name sheet"},
    {"ddeLink", .labels = "ddeService ddeTopic"},
    {"ddeItem", .start = start_worded},
    {"oleItem", .start = start_worded},
    {"fileSharing", .start = start_worded},
    {0},
};
