#include "app/cli/commands.h"
#include "app/cli/outfile.h"
#include "app/cli/passwords.h"
#include "app/cli/viewed.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/imaging/spotlight.h"

#include <math.h>
#include <unistd.h>

enum { WIDTH_USUAL = 1200, WIDTH_LEAST = 16, WIDTH_MOST = 4000 };

static const char *const LOOKS[] = {[LOOK_NONE] = "placeholder",
                                    [LOOK_PDF] = "pdf",
                                    [LOOK_PICTURE] = "picture",
                                    [LOOK_TEXT] = "text",
                                    [LOOK_OFFICE] = "office"};

static Json *json_of_rounded(double number, double parts)
{
    return json_real(round(number * parts) / parts);
}

static Json *json_of_spot(const Spot *spot)
{
    Json *boxes = json_array();
    for (unsigned i = 0; i < spot->boxes->len; i++) {
        LetterPlace box = g_array_index(spot->boxes, LetterPlace, i);
        const double sides[] = {box.left, box.top, box.right, box.bottom};
        Json *four = json_array();
        for (size_t side = 0; side < G_N_ELEMENTS(sides); side++)
            json_array_append_new(four, json_of_rounded(sides[side] / PLACE_PARTS, BOX_PARTS));
        json_array_append_new(boxes, four);
    }
    return json_pack("{so so}", "page", json_of_count(spot->page + 1), "boxes", boxes);
}

static void print_as_json(Id id, const Folio *folio, bool html, const Spotlight *light)
{
    Json *sizes = json_array(), *hits = json_array(), *unread = json_array();
    for (uint64_t page = 0; page < folio->pages; page++)
        json_array_append_new(sizes,
                              json_pack("[oo]", json_of_rounded(folio->sizes[page].width, 100),
                                        json_of_rounded(folio->sizes[page].height, 100)));
    for (unsigned i = 0; i < light->spots->len; i++)
        json_array_append_new(hits, json_of_spot(&g_array_index(light->spots, Spot, i)));
    for (uint64_t page = 0; numberset_next(light->unread, &page); page++)
        json_array_append_new(unread, json_of_count(page + 1));
    bool boxes = folio->pages && look_takes_boxes(folio->look);
    g_autoptr(Json) object =
        json_pack("{ss ss so so sb sb so so sb so}", "id", id_text(id).text, "look",
                  LOOKS[folio->look], "pages", json_of_count(folio->pages), "trouble",
                  json_of_bytes(folio->trouble), "boxes", boxes, "html", html, "sizes", sizes,
                  "hits", hits, "more_hits", json_array_size(unread) > 0, "unread", unread);
    print_json(object);
}

static void print_in_words(Id id, const Folio *folio, const Spotlight *light)
{
    if (folio->trouble)
        print_line("%s has no pages: %s.", id_text(id).text, folio->trouble);
    else
        print_line("%s has %s (%s).", id_text(id).text, counted(folio->pages, "page", "pages").text,
                   LOOKS[folio->look]);
    const double percent = 100.0 / PLACE_PARTS;
    for (unsigned i = 0; i < light->spots->len; i++) {
        const Spot *spot = &g_array_index(light->spots, Spot, i);
        print_styled(STYLE_PLAIN, "  page %s:", count_text(spot->page + 1).text);
        for (unsigned j = 0; j < spot->boxes->len; j++) {
            LetterPlace box = g_array_index(spot->boxes, LetterPlace, j);
            print_styled(STYLE_PLAIN, "  %.2f,%.2f,%.2f,%.2f", box.left * percent,
                         box.top * percent, box.right * percent, box.bottom * percent);
        }
        print_raw("\n");
    }
    uint64_t first = 0;
    if (numberset_next(light->unread, &first))
        notice("%s may have more hits, from page %s on; ask for one with --page N --json",
               counted(numberset_count(light->unread), "page", "pages").text,
               count_text(first + 1).text);
}

/* A `page` of 0 stands for all. */
static bool describe(const Viewed *viewed, Lectern *lectern, const Folio *folio, uint64_t page,
                     bool html, bool json, GError **error)
{
    /* What OCR has not read for the index, no search has found. */
    bool recognised = viewed->item.extractor && strstr(viewed->item.extractor, "tesseract");
    g_auto(Spotlight) light = {0};
    if (!spotlight_find(&light, lectern, viewed_seeking(viewed), page ? page - 1 : 0,
                        page ? 1 : folio->pages, recognised, error))
        return false;
    if (json)
        print_as_json(viewed->id, folio, html, &light);
    else
        print_in_words(viewed->id, folio, &light);
    return true;
}

static bool draw(Lectern *lectern, uint64_t page, uint64_t width, const char *path, GError **error)
{
    if (!path && isatty(STDOUT_FILENO))
        return fail(error, FAULT_REFUSED, "a page is a JPEG image; give --output FILE");
    g_autoptr(Outfile) out = outfile_create(path, error);
    return out && lectern_draw(lectern, page - 1, width, outfile_sink(out), error) &&
           outfile_finish(out, error);
}

static bool check_page(Id id, const Folio *folio, uint64_t page, GError **error)
{
    if (page && folio->trouble)
        return fail(error, FAULT_FAILED, "%s has no pages: %s", id_text(id).text, folio->trouble);
    return page <= folio->pages || fail(error, FAULT_REFUSED, "%s ends with page %s",
                                        id_text(id).text, count_text(folio->pages).text);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Viewed) viewed = {0};
    g_autofree char *page_text = NULL, *width_text = NULL, *output = NULL, *password_file = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("page", &page_text, "N", "Write this page as a JPEG; with --json, its hits"),
        OPTION_TEXT("width", &width_text, "PIXELS", "Of that image; else 1200"),
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write it to this new file", "FILE"},
        OPTION_PASSWORDS(&password_file),
        OPTIONS_HIGHLIGHT(&viewed),
        {0},
    };
    uint64_t page = 0, width = WIDTH_USUAL;
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        !option_number("page", page_text, 1, &page, error) ||
        !option_number("width", width_text, WIDTH_LEAST, &width, error))
        return false;
    if (width > WIDTH_MOST)
        return fail(error, FAULT_REFUSED, "--width may be at most %d", WIDTH_MOST);
    if (!page && (width_text || output))
        return invocation_refuse(invocation, error, "say which --page to draw");
    /* A server gives every command --json. */
    bool draws = page && (width_text || output || !invocation->json), html = false;
    g_autofree char *passwords = passwords_load(password_file, error);
    Lectern *lectern = passwords && viewed_open(&viewed, invocation, error)
                           ? viewed_lectern(&viewed, passwords, error)
                           : NULL;
    if (!lectern ||
        (!draws && invocation->json && !lectern_has_html(lectern, viewed.archive, &html, error)))
        return false;
    const Folio *folio = lectern_open(lectern, viewed.archive, error);
    return folio && check_page(viewed.id, folio, page, error) &&
           (draws ? draw(lectern, page, width, output, error)
                  : describe(&viewed, lectern, folio, page, html, invocation->json, error));
}

const Command command_pages = {
    "pages", "ID|PATH",
    "Count an item's pages and find hits on them, or draw one\n\n"
    "  muniment pages M1-42 --query 'terminat* W/5 breach'\n"
    "  muniment pages M1-42 --page 3 --width 1600 -o page.jpg\n\n"
    "A hit's boxes are in percent of its page, as 'muniment redact' takes them.",
    run};
