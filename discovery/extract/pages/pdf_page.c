#include "discovery/extract/pages/pdf_page.h"

enum {
    NEIGHBOUR_BYTES = 60, /* on each side of a joined word, so that phrases through it are found */
    STAMP_MOST = 400,     /* letters; a page with more is taken to be typed */
    THUMBNAIL = 256,
};

static const double SCAN_LEAST = 0.3; /* of the page's area */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_t, cairo_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_surface_t, cairo_surface_destroy)

/* The hyphen, if the line that ends at `end` breaks a word; else NULL. */
static const char *breaking_hyphen(const char *text, const char *end)
{
    const char *hyphen = g_utf8_find_prev_char(text, end);
    const char *letter = hyphen ? g_utf8_find_prev_char(text, hyphen) : NULL;
    if (!letter)
        return NULL;
    gunichar mark = g_utf8_get_char(hyphen);
    return (mark == '-' || mark == 0xad || mark == 0x2010) &&
                   g_unichar_isalpha(g_utf8_get_char(letter)) &&
                   g_unichar_isalpha(g_utf8_get_char(end + 1))
               ? hyphen
               : NULL;
}

/* Nothing tells "indem-nity" from "third-party", so both readings are kept. */
static void put_joined_words(const char *text, Output *output)
{
    const char *line = text;
    for (const char *end = strchr(line, '\n'); end; line = end + 1, end = strchr(line, '\n')) {
        const char *hyphen = breaking_hyphen(line, end);
        if (!hyphen)
            continue;
        const char *first = hyphen, *last = end + 1;
        while (first > line && (hyphen - first < NEIGHBOUR_BYTES || first[-1] != ' '))
            first--;
        while (*last && *last != '\n' && (last - end < NEIGHBOUR_BYTES || *last != ' '))
            last++;
        output_text(output, slice_of(first, (size_t)(hyphen - first)));
        output_text(output, slice_of(end + 1, (size_t)(last - end - 1)));
        output_text(output, slice_of_text("\n"));
    }
}

/* Poppler can give the words of Arabic or Hebrew from left to right, each one marked. */
static void put_reversed_lines(Slice text, Output *output)
{
    static const char MARK[] = {'\xe2', '\x80', '\xab', 0}; /* U+202B */
    if (!slice_holds(text, MARK))
        return;
    while (text.size) {
        Slice line = slice_take_line(&text);
        if (!slice_holds(slice_after(line, MARK), MARK))
            continue;
        while (line.size) {
            const uint8_t *space = memrchr(line.data, ' ', line.size);
            size_t start = space ? (size_t)(space - line.data) : 0;
            output_text(output, slice_from(line, space ? start + 1 : 0));
            output_text(output, slice_of_text(start ? " " : "\n"));
            line.size = start;
        }
    }
}

void pdf_page_put_text(const char *text, Output *output)
{
    output_line(output, text);
    put_joined_words(text, output);
    put_reversed_lines(slice_of_text(text), output);
}

static double share_of_images(PopplerPage *page)
{
    double width = 0, height = 0, area = 0;
    poppler_page_get_size(page, &width, &height);
    GList *images = poppler_page_get_image_mapping(page);
    for (GList *link = images; link; link = link->next) {
        const PopplerRectangle *box = &((PopplerImageMapping *)link->data)->area;
        area += ABS((box->x2 - box->x1) * (box->y2 - box->y1));
    }
    poppler_page_free_image_mapping(images);
    return area / MAX(width * height, 1);
}

static bool shows_ink(PopplerPage *page)
{
    double width = 0, height = 0;
    poppler_page_get_size(page, &width, &height);
    g_autoptr(cairo_surface_t) surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, THUMBNAIL, THUMBNAIL);
    g_autoptr(cairo_t) cairo = cairo_create(surface);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    cairo_paint(cairo);
    cairo_scale(cairo, THUMBNAIL / MAX(width, 1), THUMBNAIL / MAX(height, 1));
    poppler_page_render(page, cairo);
    cairo_surface_flush(surface);
    const uint32_t *pixels = (const void *)cairo_image_surface_get_data(surface);
    for (size_t i = 0; pixels && i < THUMBNAIL * THUMBNAIL; i++)
        if ((pixels[i] & 0xffffff) != 0xffffff)
            return true;
    return !pixels;
}

bool pdf_page_needs_ocr(PopplerPage *page, const char *text)
{
    size_t letters = 0, nonsense = 0;
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        if (g_ascii_isalnum(*c)) {
            letters++;
        } else if (!g_ascii_isprint(*c) && !g_ascii_isspace(*c)) {
            gunichar character = g_utf8_get_char(c);
            GUnicodeType type = g_unichar_type(character);
            letters += g_unichar_isalnum(character) != 0;
            nonsense += character == 0xfffd || type == G_UNICODE_CONTROL ||
                        type == G_UNICODE_PRIVATE_USE || type == G_UNICODE_UNASSIGNED;
        }
    }
    /* A font with no map to Unicode gives its glyphs' numbers for text. */
    if (nonsense > 10 && nonsense * 3 > letters)
        return true;
    if (letters > STAMP_MOST)
        return false;
    /* Listing the images costs as much as reading the text, and drawing the page far more. */
    double share = share_of_images(page);
    return letters ? share >= SCAN_LEAST : share > 0 || shows_ink(page);
}
