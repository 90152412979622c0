/* Word, Excel, PowerPoint, Visio and XPS files that are ZIPs of XML. */
#include "discovery/extract/extractor.h"
#include "discovery/extract/office/ooxml_parts.h"

#define OPEN "application/vnd.openxmlformats-officedocument."
#define MS "application/vnd.ms-"

enum { TYPES_MOST = 16 * 1024 * 1024 };

static const char TYPES[] = "[Content_Types].xml";

/* A piece of the type of the main part; its usual name, for when the types are lost; the file's. */
static const struct {
    const char *mark, *main, *type;
} KINDS[] = {
    {"wordprocessingml.document.main", "word/document.xml", OPEN "wordprocessingml.document"},
    {"spreadsheetml.sheet.main", "xl/workbook.xml", OPEN "spreadsheetml.sheet"},
    {"presentationml.presentation.main", "ppt/presentation.xml",
     OPEN "presentationml.presentation"},
    {"wordprocessingml.template.main", NULL, OPEN "wordprocessingml.template"},
    {"spreadsheetml.template.main", NULL, OPEN "spreadsheetml.template"},
    {"presentationml.slideshow.main", NULL, OPEN "presentationml.slideshow"},
    {"presentationml.template.main", NULL, OPEN "presentationml.template"},
    {"word.document.macroEnabled.main", NULL, MS "word.document.macroenabled.12"},
    {"word.template.macroEnabledTemplate.main", NULL, MS "word.template.macroenabled.12"},
    {"excel.sheet.macroEnabled.main", NULL, MS "excel.sheet.macroenabled.12"},
    {"excel.template.macroEnabled.main", NULL, MS "excel.template.macroenabled.12"},
    {"excel.addin.macroEnabled.main", NULL, MS "excel.addin.macroenabled.12"},
    {"excel.sheet.binary.macroEnabled.main", "xl/workbook.bin",
     MS "excel.sheet.binary.macroenabled.12"},
    {"powerpoint.presentation.macroEnabled.main", NULL,
     MS "powerpoint.presentation.macroenabled.12"},
    {"powerpoint.slideshow.macroEnabled.main", NULL, MS "powerpoint.slideshow.macroenabled.12"},
    {"powerpoint.template.macroEnabled.main", NULL, MS "powerpoint.template.macroenabled.12"},
    {"powerpoint.addin.macroEnabled.main", NULL, MS "powerpoint.addin.macroenabled.12"},
    {"presentationml.slide+xml", "ppt/slides/slide1.xml", OPEN "presentationml.presentation"},
    {"ms-visio.drawing.", "visio/document.xml", MS "visio.drawing"},
    {"ms-visio.template.", NULL, MS "visio.template"},
    {"ms-visio.stencil.", NULL, MS "visio.stencil"},
    {"xps-fixeddocumentsequence", NULL, MS "xpsdocument"},
    {"spreadsheetml.worksheet+xml", "xl/worksheets/sheet1.xml", OPEN "spreadsheetml.sheet"},
};

/* Other programs make such packages too, and those are left to be read as ZIPs. */
static const char *identify_ooxml(const Input *input)
{
    g_autoptr(Package) package = package_open(input, NULL);
    g_autoptr(GString) types = part_head(package_find(package, TYPES), TYPES_MOST);
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (strstr(types->str, KINDS[i].mark))
            return KINDS[i].type;
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (KINDS[i].main && package_find(package, KINDS[i].main))
            return KINDS[i].type;
    return NULL;
}

static Match match_ooxml(const Input *input)
{
    static const char *const marks[] = {TYPES,
                                        "_rels/.rels",
                                        "word/document.xml",
                                        "xl/workbook.xml",
                                        "xl/worksheets/sheet1.xml",
                                        "ppt/presentation.xml",
                                        NULL};
    return package_holds(input, marks) && identify_ooxml(input) ? MATCH_EXACT : MATCH_NONE;
}

static bool extract_ooxml(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    g_autoptr(Package) package = package_open(input, output);
    ooxml_read_parts(package, output);
    return true;
}

const Extractor extractor_ooxml = {
    .name = "ooxml",
    .version = 2,
    .type = "application/zip",
    .match = match_ooxml,
    .identify = identify_ooxml,
    .extract = extract_ooxml,
};
