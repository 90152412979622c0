/* The XML Spreadsheet of Excel 2002 and 2003. */
#include "discovery/extract/office/vocabularies.h"

static const char *code_of(const char *format)
{
    static const char *const named[][2] = {
        {"General Number", "General"},
        {"General Date", "m/d/yyyy h:mm"},
        {"Long Date", "dddd, mmmm d, yyyy"},
        {"Medium Date", "d-mmm-yy"},
        {"Short Date", "m/d/yyyy"},
        {"Long Time", "h:mm:ss AM/PM"},
        {"Medium Time", "h:mm AM/PM"},
        {"Short Time", "h:mm"},
        {"Currency", "$#,##0.00;($#,##0.00)"},
        {"Euro Currency", "\"€\"#,##0.00;(\"€\"#,##0.00)"},
        {"Fixed", "0.00"},
        {"Standard", "#,##0.00"},
        {"Percent", "0.00%"},
        {"Scientific", "0.00E+00"},
        {"Yes/No", "\"Yes\";\"Yes\";\"No\""},
        {"True/False", "\"True\";\"True\";\"False\""},
        {"On/Off", "\"On\";\"On\";\"Off\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (g_str_equal(format, named[i][0]))
            return named[i][1];
    return format;
}

static uint64_t style_named(const Markup *markup, const XmlTag *tag, const char *attribute)
{
    g_autofree char *name = slice_dup_text(xml_attribute(tag, attribute));
    return book_named_style(markup->book, name);
}

static void start_style(Markup *markup, const XmlTag *tag)
{
    markup_set_name(markup, xml_attribute(tag, "ID"));
    book_name_style(markup->book, markup->name, style_named(markup, tag, "Parent"));
}

static void start_format(Markup *markup, const XmlTag *tag)
{
    g_autofree char *format = slice_dup_text(xml_attribute(tag, "Format"));
    if (markup->name && *format)
        book_name_style(markup->book, markup->name, book_add_code(markup->book, code_of(format)));
}

static void start_sheet(Markup *markup, const XmlTag *tag)
{
    markup_text(markup, xml_attribute(tag, "Name"));
    flow_break(markup->flow);
}

static void start_row_or_column(Markup *markup, const XmlTag *tag)
{
    if (tag_is_true(tag, "Hidden"))
        output_hidden(markup->output, HIDDEN_CELLS);
}

static void start_formula(Markup *markup, const XmlTag *tag)
{
    g_autofree char *formula =
        slice_dup_text(xml_attribute(tag, g_str_equal(tag->name, "Cell") ? "Formula" : "RefersTo"));
    book_put_formula(markup->book, formula);
}

static void start_cell(Markup *markup, const XmlTag *tag)
{
    markup->cell.style = style_named(markup, tag, "StyleID");
    start_formula(markup, tag);
}

static void start_data(Markup *markup, const XmlTag *tag)
{
    g_autofree char *type = slice_dup_text(xml_attribute(tag, "Type"));
    g_strlcpy(markup->cell.type, type, sizeof markup->cell.type);
}

static void end_data(Markup *markup, const char *value)
{
    const char *type = markup->cell.type;
    uint64_t style = markup_is_within(markup, 1, "Cell") ? markup->cell.style : BOOK_NO_STYLE;
    if (g_str_equal(type, "Number"))
        book_put_number_text(markup->book, style, value);
    else if (g_str_equal(type, "DateTime"))
        book_put_time_text(markup->book, style, value);
    else if (g_str_equal(type, "Boolean"))
        book_put_text(markup->book, style, slice_of_text(*value == '1' ? "TRUE" : "FALSE"));
    else
        book_put_text(markup->book, style, slice_of_text(value));
}

const Rule SHEET_2003_RULES[] = {
    {"Cell", .labels = "HRef HRefScreenTip", .start = start_cell},
    {"Data", ROLE_VALUE, .start = start_data, .end = end_data},
    {"Row", ROLE_PARAGRAPH, .start = start_row_or_column},
    {"Column", .start = start_row_or_column},
    {"Comment", ROLE_ASIDE, HIDES(HIDDEN_COMMENTS), .labels = "Author"},
    {"Worksheet", .start = start_sheet},
    {"Style", .start = start_style},
    {"NumberFormat", .start = start_format},
    {"NamedRange", .labels = "Name", .start = start_formula},
    {0},
};

static void start_margin(Markup *markup, const XmlTag *tag)
{
    g_autofree char *text = slice_dup_text(xml_attribute(tag, "Data"));
    book_put_margin(markup->book, text);
}

static void end_visibility(Markup *markup, const char *value)
{
    if (strstr(value, "Hidden"))
        output_hidden(markup->output, HIDDEN_SHEETS);
}

static void start_1904(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    book_count_from_1904(markup->book);
}

const Rule SHEET_2003_OPTION_RULES[] = {
    {"ClientData", .role = ROLE_SKIP}, /* in VML */
    {"Panes", .role = ROLE_SKIP},
    {"Header", .start = start_margin},
    {"Footer", .start = start_margin},
    {"Visible", ROLE_VALUE, .end = end_visibility},
    {"Date1904", .start = start_1904},
    {"Number", ROLE_VALUE, .end = markup_label}, /* of another workbook's cell */
    {.role = ROLE_VALUE, .end = markup_label_setting},
};
