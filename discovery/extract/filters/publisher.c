/*
 * Publisher, through pub2xhtml. That prints SVG with a line for each run of formatting and a CR
 * for each paragraph's end, so the runs are joined here: a browser's reading would split words.
 */
#include "base/fault.h"
#include "discovery/extract/compound.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/filters/filter.h"
#include "discovery/extract/text/html.h"

typedef struct {
    Output *output;
    GString *html;
    GTree *pictures; /* the digests of those put out, since each page repeats its master's */
    bool in_run, has_content;
} Pages;

static Match match_publisher(const Input *input)
{
    g_autoptr(GsfInfile) root = compound_has_mark(input) ? compound_open(input, NULL) : NULL;
    g_autoptr(GsfInput) contents = root ? compound_child(root, "Contents") : NULL;
    const uint8_t *mark = contents ? gsf_input_read(contents, 2, NULL) : NULL;
    return mark && mark[0] == 0xe8 && mark[1] == 0xac ? MATCH_EXACT : MATCH_NONE;
}

static void put_picture(Pages *pages, char *base64)
{
    base64[strcspn(base64, "\"")] = '\0';
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, base64, -1);
    if (strlen(base64) < 2 || g_tree_lookup(pages->pictures, digest))
        return;
    g_tree_insert(pages->pictures, g_steal_pointer(&digest), pages);
    g_autofree char *place = g_strdup_printf("picture-%d", g_tree_nnodes(pages->pictures));
    Slice bytes = {0};
    bytes.data = g_base64_decode_inplace(base64, &bytes.size);
    output_child(pages->output, &(Child){.name = place, .place = place}, source_of_slice(&bytes));
    pages->has_content = true;
}

static void take_line(Pages *pages, char *line)
{
    char *picture = pages->in_run ? NULL : strstr(line, ";base64,");
    if (picture) {
        put_picture(pages, picture + strlen(";base64,"));
    } else if (pages->in_run) {
        char *end = strstr(line, "</svg:tspan>");
        for (const char *c = line; *c && c != end; c++) {
            if (g_ascii_iscntrl(*c) && *c != '\t')
                g_string_append(pages->html, "<br>");
            else
                g_string_append_c(pages->html, *c);
            pages->has_content |= !g_ascii_isspace(*c);
        }
        pages->in_run = !end;
        if (pages->in_run)
            g_string_append(pages->html, "<br>");
    } else if (strstr(line, "<svg:tspan")) {
        pages->in_run = true;
    } else if (strstr(line, "<svg:text")) {
        g_string_append(pages->html, "<p>");
    }
}

static int compare_digests(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return strcmp(a, b);
}

static bool read_pages(Program *program, Output *output, GError **error)
{
    g_autoptr(GString) html = g_string_new("<html><body>");
    g_autoptr(GTree) pictures = g_tree_new_full(compare_digests, NULL, g_free, NULL);
    Pages pages = {output, html, pictures, false, false};
    for (g_autoptr(GString) line = g_string_new(NULL); program_read_line(program, line);)
        take_line(&pages, line->str);
    Slice page = slice_of_buffer(html);
    return html_read(source_of_slice(&page), "UTF-8", output, error) &&
           (pages.has_content || fail(error, FAULT_MISSING, "it printed no text"));
}

static bool extract_publisher(const Input *input, Output *output, GError **error)
{
    return filter_run_compound(input, COMMAND_PUBLISHER, read_pages, output, error);
}

const Extractor extractor_publisher = {
    .name = "publisher",
    .version = 1,
    .type = "application/x-mspublisher",
    .match = match_publisher,
    .extract = extract_publisher,
};
