#include "base/chat_day.h"
#include "base/dxl.h"
#include "discovery/imaging/imager.h"
#include "discovery/worker/imaging.h"

#include "base/row.h"

static bool is_among(const char *type, const char *const *patterns)
{
    while (*patterns && !g_pattern_match_simple(*patterns, type))
        patterns++;
    return *patterns != NULL;
}

/* Each of its parts is a package of its own. */
static bool office_has(const char *library)
{
    g_autofree char *folder = office_folder();
    g_autofree char *path = folder ? g_build_filename(folder, library, NULL) : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_for_office(const char *type)
{
    static const char *const writings[] = {
        "application/msword",
        "application/rtf",
        "application/vnd.ms-word*",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.*",
        "application/vnd.oasis.opendocument.text*",
        "application/vnd.sun.xml.writer*",
        "application/vnd.wordperfect",
        "application/vnd.lotus-wordpro",
        "application/x-mswrite",
        NULL};
    static const char *const drawings[] = {"application/vnd.visio",
                                           "application/vnd.ms-visio.*",
                                           "application/vnd.oasis.opendocument.graphics*",
                                           "application/vnd.sun.xml.draw*",
                                           "application/x-mspublisher",
                                           "image/emf",
                                           "image/wmf",
                                           "image/svg+xml",
                                           NULL};
    return (is_among(type, writings) && office_has("libswlo.so")) ||
           (is_among(type, drawings) && office_has("libsdlo.so"));
}

bool type_may_have_html(const char *type)
{
    static const char *const types[] = {"text/html",
                                        "application/xhtml+xml",
                                        "message/*",
                                        "multipart/*",
                                        "application/vnd.ms-outlook",
                                        "application/vnd.ms-tnef",
                                        DXL_TYPE,
                                        NULL};
    return type && is_among(type, types);
}

Look look_of(const char *type)
{
    static const char *const tables[] = {"text/csv", "text/tab-separated-values", NULL};
    static const char *const texts[] = {"text/*",
                                        "application/xml",
                                        "application/json",
                                        "application/x-ndjson",
                                        ROW_TAR_TYPE,
                                        CHAT_DAY_TYPE,
                                        NULL};
    static const char *const pictures[] = {
        "image/png", "image/jpeg", "image/tiff", "image/gif",
        "image/bmp", "image/webp", "image/jp2",  "image/x-portable-anymap",
        NULL};
    if (!type || is_among(type, tables))
        return LOOK_NONE;
    if (g_str_equal(type, "application/pdf"))
        return LOOK_PDF;
    if (is_among(type, pictures))
        return LOOK_PICTURE;
    if (is_among(type, texts) || type_may_have_html(type))
        return LOOK_TEXT;
    return is_for_office(type) ? LOOK_OFFICE : LOOK_NONE;
}
