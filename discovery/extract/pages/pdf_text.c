#include "discovery/extract/pages/pdf_text.h"

#include <stdbool.h>
#include <string.h>

/* Poppler puts these around right-to-left words, and gives them no box. */
static bool is_direction_mark(const char *c)
{
    return c[0] == '\xe2' && c[1] == '\x80' && c[2] >= '\xaa' && c[2] <= '\xac';
}

static bool are_apart(const PopplerRectangle *a, const PopplerRectangle *b)
{
    double across =
        MAX(MIN(b->x1, b->x2) - MAX(a->x1, a->x2), MIN(a->x1, a->x2) - MAX(b->x1, b->x2));
    double down = MAX(MIN(b->y1, b->y2) - MAX(a->y1, a->y2), MIN(a->y1, a->y2) - MAX(b->y1, b->y2));
    return MAX(across, down) > 0.45 * MAX(ABS(a->x2 - a->x1), ABS(a->y2 - a->y1));
}

/* Whether `mark` is smaller than `letter`, and stands beside it above its line. */
static bool is_raised(const PopplerRectangle *mark, const PopplerRectangle *letter)
{
    double height = letter->y2 - letter->y1;
    return mark->y2 - mark->y1 < 0.9 * height && mark->y2 < letter->y2 - 0.2 * height &&
           mark->y2 > letter->y1;
}

/* What belongs between two neighbours that poppler has joined, or 0. */
static int separator(const char *before, const char *after, const PopplerRectangle boxes[2])
{
    if (g_ascii_isspace(*before) || g_ascii_isspace(*after))
        return 0;
    if (are_apart(&boxes[0], &boxes[1]))
        return '\n';
    return (g_ascii_isdigit(*after) && is_raised(&boxes[1], &boxes[0])) ||
                   (g_ascii_isdigit(*before) && is_raised(&boxes[0], &boxes[1]))
               ? ' '
               : 0;
}

char *pdf_text_of(PopplerPage *page)
{
    g_autofree char *raw = poppler_page_get_text(page);
    g_autofree char *text = g_utf8_make_valid(raw ? raw : "", -1);
    g_autofree PopplerRectangle *boxes = NULL;
    unsigned count = 0, index = 0;
    if (!*text || !poppler_page_get_text_layout(page, &boxes, &count))
        return g_steal_pointer(&text);

    g_autoptr(GString) parted = g_string_new(NULL);
    const char *before = NULL, *copied = text;
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        if (is_direction_mark(c))
            continue;
        int between = before && index < count ? separator(before, c, &boxes[index - 1]) : 0;
        if (between) {
            g_string_append_len(parted, copied, c - copied);
            g_string_append_c(parted, (char)between);
            copied = c;
        }
        before = c;
        index++;
    }
    if (copied == text)
        return g_steal_pointer(&text);
    g_string_append(parted, copied);
    /* If the boxes do not match the characters, a cut may be misplaced, so both forms are kept. */
    if (index != count)
        g_string_append_printf(parted, "\n%s", text);
    return g_string_free(g_steal_pointer(&parted), false);
}
