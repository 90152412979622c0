/* OpenDocument and OpenOffice 1 files that are ZIPs. */
#include "discovery/extract/extractor.h"
#include "discovery/extract/office/markup.h"
#include "discovery/extract/office/odf_manifest.h"

enum { TYPE_MOST = 100 };

static bool is_own_type(const char *type)
{
    return (g_str_has_prefix(type, "application/vnd.oasis.opendocument.") ||
            g_str_has_prefix(type, "application/vnd.sun.xml.")) &&
           !type[strspn(type, "abcdefghijklmnopqrstuvwxyz/.-")];
}

static const char *identify_odf(const Input *input)
{
    static char type[TYPE_MOST + 1];
    g_autoptr(Package) package = package_open(input, NULL);
    g_autoptr(GString) stated = part_head(package_find(package, "mimetype"), TYPE_MOST);
    g_strlcpy(type, g_strstrip(stated->str), sizeof type);
    if (is_own_type(type))
        return type;
    g_autoptr(GString) manifest = part_head(package_find(package, ODF_MANIFEST), INPUT_HEAD);
    Slice root = slice_after(slice_of_buffer(manifest), "media-type=\"application/vnd.");
    g_snprintf(type, sizeof type, "application/vnd.%.*s",
               root.data ? (int)strcspn((const char *)root.data, "\"") : 0,
               root.data ? (const char *)root.data : "");
    return is_own_type(type) && package_find(package, "content.xml") ? type : NULL;
}

static Match match_odf(const Input *input)
{
    static const char *const marks[] = {"mimetype", ODF_MANIFEST, NULL};
    return package_holds(input, marks) && identify_odf(input) ? MATCH_EXACT : MATCH_NONE;
}

static bool is_in_folder(const Part *part, const char *folder)
{
    const char *found = strstr(part->name, folder);
    return found && (found == part->name || found[-1] == '/');
}

/* Settings, and pictures of what is read anyway. */
static bool is_wordless(const Part *part)
{
    static const char *const names[] = {"mimetype",      "settings.xml",  "layout-cache",
                                        "manifest.rdf",  "script-lc.xml", "script-lb.xml",
                                        "dialog-lc.xml", "dialog-lb.xml", NULL};
    const char *base = part_base_name(part);
    return part_is_empty(part) || g_strv_contains(names, base) ||
           g_str_equal(part->name, ODF_MANIFEST) || is_in_folder(part, "Thumbnails/") ||
           is_in_folder(part, "Configurations2/") || is_in_folder(part, "ObjectReplacements/") ||
           is_in_folder(part, "Fonts/") ||
           (g_str_has_prefix(base, "TablePreview") && g_str_has_suffix(base, ".svm"));
}

static bool is_markup(const Part *part)
{
    static const char *const names[] = {"content.xml", "styles.xml", "meta.xml", "VersionList.xml",
                                        NULL};
    return g_strv_contains(names, part_base_name(part)) ||
           (g_str_has_suffix(part->name, ".xml") &&
            (is_in_folder(part, "Basic/") || is_in_folder(part, "Dialogs/") ||
             is_in_folder(part, "META-INF/")));
}

static void read_part(Markup *markup, Part *part)
{
    if (!part || part->taken || is_wordless(part))
        return;
    part->taken = true;
    g_autoptr(GError) error = NULL;
    markup->is_embedded = strchr(part->name, '/') != NULL;
    if (is_in_folder(part, "Scripts/"))
        output_hidden(markup->output, HIDDEN_MACROS);
    if (is_in_folder(part, "Versions/"))
        output_hidden(markup->output, HIDDEN_FILES);
    if (!is_markup(part))
        part_put_out(part);
    else if (!markup_read(markup, part_source(part), &error))
        part_report(part, error);
}

static bool extract_odf(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    g_autoptr(Package) package = package_open(input, output);
    g_autoptr(Markup) markup = markup_new(output);
    odf_read_manifest(package, input, output);
    if (!package_find(package, "content.xml"))
        output_reason(output, REASON_CORRUPT, "its part content.xml is missing");
    read_part(markup, package_find(package, "content.xml"));
    read_part(markup, package_find(package, "styles.xml"));
    for (size_t i = 0; package_part(package, i); i++)
        read_part(markup, package_part(package, i));
    markup_finish(markup);
    return true;
}

const Extractor extractor_odf = {
    .name = "odf",
    .version = 2,
    .type = "application/zip",
    .match = match_odf,
    .identify = identify_odf,
    .extract = extract_odf,
};
