#include "discovery/extract/pages/pdf_text.h"

#include "discovery/extract/pages/page_text.h"

enum { FAR = 10 * 1000 * 1000, SHORT_TEXT = 1000 /* bytes */ };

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

static bool touches_edge(const PopplerRectangle *box, double width, double height)
{
    double near = MAX(ABS(box->x2 - box->x1), ABS(box->y2 - box->y1)) / 2;
    return box->x1 < near || box->y1 < near || box->x2 > width - near || box->y2 > height - near;
}

static char *text_between(PopplerPage *page, PopplerSelectionStyle style, PopplerRectangle ends)
{
    g_autofree char *raw = poppler_page_get_selected_text(page, style, &ends);
    return g_utf8_make_valid(raw ? raw : "", -1);
}

/* `text` is what lies between `ends`. */
static Typed set_apart(PopplerPage *page, const char *text, PopplerRectangle ends)
{
    g_autofree PopplerRectangle *boxes = NULL;
    unsigned count = 0, index = 0;
    if (!*text || !poppler_page_get_text_layout_for_area(page, &ends, &boxes, &count))
        return (Typed){g_strdup(text), false};

    GString *parted = g_string_new(NULL);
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
    g_string_append(parted, copied);
    /* If the boxes do not match the characters, a cut may be misplaced, so both forms are kept. */
    if (copied != text && index != count)
        g_string_append_printf(parted, "\n%s", text);

    Typed typed = {g_string_free(parted, false), count >= SMALL_LETTERS_MOST / 2};
    double width = 0, height = 0;
    poppler_page_get_size(page, &width, &height);
    for (unsigned i = 0; i < count && !typed.may_be_cut; i++)
        typed.may_be_cut = touches_edge(&boxes[i], width, height);
    return typed;
}

static void add_missing_lines(Typed *typed, const char *other)
{
    g_autofree char *news = page_text_without(other, "\n", typed->text);
    g_autofree char *old = typed->text;
    typed->text = g_strconcat(old, *news && *old ? "\n" : "", news, NULL);
}

/*
 * Poppler gives text as if it were selected by dragging from one point to another, so the points
 * must be far outside the page. If the page reads from right to left, no one drag takes it all.
 */
Typed pdf_text_of(PopplerPage *page)
{
    static const PopplerRectangle rightward = {-FAR, -FAR, FAR, FAR},
                                  leftward = {FAR, -FAR, -FAR, FAR},
                                  downward = {FAR, -FAR, FAR, FAR}, last = {FAR, FAR, FAR, FAR};
    g_autofree char *usual = text_between(page, POPPLER_SELECTION_GLYPH, rightward);
    if (strlen(usual) > SHORT_TEXT && !strstr(usual, RIGHT_TO_LEFT))
        return set_apart(page, usual, rightward);
    g_autofree char *mirrored = text_between(page, POPPLER_SELECTION_GLYPH, leftward);
    if (!strstr(usual, RIGHT_TO_LEFT) && !strstr(mirrored, RIGHT_TO_LEFT))
        return set_apart(page, usual, rightward);

    bool turned = strlen(mirrored) > strlen(usual);
    Typed typed = turned ? set_apart(page, mirrored, leftward) : set_apart(page, usual, rightward);
    g_autofree char *most = text_between(page, POPPLER_SELECTION_GLYPH, downward);
    g_autofree char *last_line = text_between(page, POPPLER_SELECTION_LINE, last);
    add_missing_lines(&typed, turned ? usual : mirrored);
    add_missing_lines(&typed, most);
    add_missing_lines(&typed, last_line);
    return typed;
}
