/* Documents that are one file of XML: those of Office 2003, and flat OpenDocument. */
#include "discovery/extract/extractor.h"
#include "discovery/extract/office/markup.h"
#include "discovery/extract/office/xml_root.h"

#define ODF "application/vnd.oasis.opendocument."

static const char *identify_flat(const Input *input)
{
    static const char *const odf_types[][2] = {
        {"\"" ODF "spreadsheet", ODF "spreadsheet-flat-xml"},
        {"\"" ODF "presentation", ODF "presentation-flat-xml"},
        {"\"" ODF "graphics", ODF "graphics-flat-xml"},
    };
    g_autofree char *root = xml_root_tag(input->head);
    if (xml_root_is(root, "wordDocument", "schemas.microsoft.com/office/word/2003/"))
        return "application/vnd.ms-wordml";
    if (xml_root_is(root, "Workbook", "urn:schemas-microsoft-com:office:spreadsheet"))
        return "application/vnd.ms-spreadsheetml";
    if (!xml_root_is(root, "document", "opendocument:xmlns:office:") &&
        !xml_root_is(root, "document", "openoffice.org/2000/office"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(odf_types); i++)
        if (strstr(root, odf_types[i][0]))
            return odf_types[i][1];
    return ODF "text-flat-xml";
}

static Match match_flat(const Input *input)
{
    return identify_flat(input) ? MATCH_EXACT : MATCH_NONE;
}

static bool extract_flat(const Input *input, Output *output, GError **error)
{
    g_autoptr(Markup) markup = markup_new(output);
    bool whole = markup_read(markup, source_of_input(input), error);
    markup_finish(markup);
    return whole;
}

const Extractor extractor_office_xml = {
    .name = "office-xml",
    .version = 2,
    .type = "application/xml",
    .match = match_flat,
    .identify = identify_flat,
    .extract = extract_flat,
};
