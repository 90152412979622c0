#include "discovery/extract/office/vocabularies.h"

#include "discovery/extract/bytes.h"

enum { RULES_MOST = 256 };

/* The branches should say the same in different ways. Whatever a later one adds is kept. */
static void start_branch(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    Frame *branch = markup_frame(markup, 0), *choice = markup_frame(markup, 1);
    bool is_copy = markup->pieces > choice->pieces_before;
    branch->marked = choice->marked; /* it is not the first */
    choice->marked = true;
    branch->echo = MAX(branch->echo, is_copy ? ECHO_COPY : ECHO_ORIGINAL);
    if (is_copy)
        branch->role = branch->is_gathered ? ROLE_SKIP : ROLE_ASIDE;
}

static const Rule COMPATIBILITY_RULES[] = {
    {"Choice", .start = start_branch},
    {"Fallback", .start = start_branch},
    {0},
};

static const Rule SIGNATURE_RULES[] = {
    {"SignatureText", ROLE_VALUE, .end = markup_label},
    {"SignatureComments", ROLE_VALUE, .end = markup_label},
    {"X509IssuerName", ROLE_VALUE, .end = markup_label},
    {"X509SubjectName", ROLE_VALUE, .end = markup_label},
    {.role = ROLE_VALUE},
};

static const Rule MATHML_RULES[] = {
    {"math", .role = ROLE_ASIDE},
    {0},
};

/* Power Query keeps its queries in a ZIP, after a version and a size. */
static void end_queries(Markup *markup, const char *base64)
{
    enum { HEADER = 8 };
    size_t size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(base64, &size);
    Slice all = slice_of(bytes, size), zip = bytes_at(all, HEADER, number_at(all, 4, 4));
    g_autofree char *place = g_strdup_printf("inline-%u", ++markup->inline_files);
    if (zip.size)
        output_child(markup->output, &(Child){.name = "queries.zip", .place = place},
                     source_of_slice(&zip));
}

static const Rule QUERY_RULES[] = {
    {"DataMashup", ROLE_VALUE, .end = end_queries},
    {0},
};

static void start_foreign(Markup *markup, const XmlTag *tag)
{
    for (size_t i = 0; i < tag->attribute_count; i++)
        flow_label(markup->flow, xml_attribute_at(tag, i).value);
}

static const Rule FOREIGN_RULES[] = {{.start = start_foreign}};
static const Rule PLAIN_RULES[] = {{0}};
static const Rule WORDLESS_RULES[] = {{.role = ROLE_SKIP}};

/*
 * By a piece of the namespace that the strict, transitional and older forms share. The first wins,
 * and leaves the elements that it does not name to the next if that has the same mark.
 */
static const struct {
    const char *mark;
    const Rule *rules;
} VOCABULARIES[] = {
    {"/wordprocessingml/", WORD_RULES},
    {"/wordprocessingml/", WORD_LIST_RULES},
    {"/spreadsheetml/", SHEET_RULES},
    {"/drawingml/", DRAWING_RULES},
    {"/presentationml/", SLIDE_RULES},
    {"opendocument:xmlns:text:", ODF_TEXT_RULES},
    {"opendocument:xmlns:drawing:", ODF_DRAW_RULES},
    {"opendocument:xmlns:meta:", PROPERTY_RULES},
    {"opendocument:xmlns:", ODF_RULES},
    {"openoffice.org/2000/text", ODF_TEXT_RULES},
    {"openoffice.org/2000/drawing", ODF_DRAW_RULES},
    {"openoffice.org/2000/meta", PROPERTY_RULES},
    {"openoffice.org/", ODF_RULES},
    {"urn:org:documentfoundation:", ODF_RULES},
    {"www.w3.org/2000/svg", ODF_RULES},
    {"/markup-compatibility/", COMPATIBILITY_RULES},
    {"purl.org/dc/", PROPERTY_RULES},
    {"/core-properties", PROPERTY_RULES},
    {"/extended-properties", PROPERTY_RULES},
    {"/extendedProperties", PROPERTY_RULES},
    {"/custom-properties", PROPERTY_RULES},
    {"/customProperties", PROPERTY_RULES},
    {"microsoft-com:office:office", PROPERTY_RULES},
    {"microsoft-com:office:spreadsheet", SHEET_2003_RULES},
    {"microsoft-com:office:excel", SHEET_2003_OPTION_RULES},
    {"microsoft-com:vml", VML_RULES},
    {"/officeDocument/2006/math", MATH_RULES},
    {"/officeDocument/math", MATH_RULES},
    {"/wordprocessingDrawing", DRAWING_RULES},
    {"/word/2003/auxHint", WORD_HINT_RULES},
    {"microsoft.com/office/word/", WORD_RULES},
    {"microsoft.com/aml/", WORD_2003_RULES},
    {"microsoft.com/office/excel/", SHEET_RULES},
    {"microsoft.com/office/powerpoint/", SLIDE_RULES},
    {"microsoft.com/office/drawing/", DRAWING_RULES},
    {"microsoft.com/office/visio/", VISIO_RULES},
    {"microsoft.com/xps/", XPS_RULES},
    {"openxps.org/", XPS_RULES},
    {"microsoft.com/DataMashup", QUERY_RULES},
    {"www.w3.org/1998/Math/", MATHML_RULES},
    {"/xmldsig", SIGNATURE_RULES},
    {"uri.etsi.org/01903", SIGNATURE_RULES},
    {"/2006/digsig", SIGNATURE_RULES},
    {"/2006/digital-signature", SIGNATURE_RULES},
    {"/2006/metadata/contentType", WORDLESS_RULES},
    {"/sharepoint/v3/contenttype/forms", WORDLESS_RULES},
    {"/sharepoint/events", WORDLESS_RULES},
    {"www.w3.org/2003/InkML", WORDLESS_RULES},
    {"/2006/activeX", VML_RULES},
    {"schemas.openxmlformats.org/", PLAIN_RULES},
    {"purl.oclc.org/ooxml/", PLAIN_RULES},
    {"schemas.microsoft.com/office/", PLAIN_RULES},
    {"urn:schemas-microsoft-com:", PLAIN_RULES},
    {"www.w3.org/TR/REC-html40", PLAIN_RULES},
    {"", FOREIGN_RULES},
};

int vocabulary_classify(const char *name, const char *space)
{
    int vocabulary = 0;
    /* The HTML in a VML text box has no namespace. */
    if (!*space && (g_str_equal(name, "div") || g_str_equal(name, "font")))
        space = "microsoft-com:vml";
    while (!strstr(space, VOCABULARIES[vocabulary].mark))
        vocabulary++;
    for (;; vocabulary++) {
        const Rule *rules = VOCABULARIES[vocabulary].rules;
        int index = 0;
        while (rules[index].name && !g_str_equal(rules[index].name, name))
            index++;
        const char *mark = VOCABULARIES[vocabulary].mark;
        if (rules[index].name || !*mark || !g_str_equal(mark, VOCABULARIES[vocabulary + 1].mark))
            return vocabulary * RULES_MOST + index;
    }
}

const Rule *vocabulary_rule(int kind)
{
    return &VOCABULARIES[kind / RULES_MOST].rules[kind % RULES_MOST];
}
