/* Slides a window over the text until passage.c finds a match in it. */
#include "discovery/query/snippet.h"

#include "base/fault.h"
#include "discovery/query/passage.h"

/* Windows overlap by a quarter, which allows each word that a match reaches over this many bytes.
 */
enum { WORD_BYTES = 32, WINDOW_LEAST = 16 * 1024, WINDOW_MOST = 2 * 1024 * 1024 };

enum { CHARACTER_MOST = 4, REPLACEMENT = 0xfffd };

typedef struct {
    const Query *query;
    const char *language;
    size_t width, window_size;
    bool seeking;     /* the query has words that the text could match */
    GString *pending; /* bytes not yet cleaned */
    GString *window;
    bool cut_before, space_due;
    Snippet *start, *found;
} Slider;

static void look(Slider *slider, bool cut_after)
{
    Window window = {slice_of_buffer(slider->window), slider->cut_before, cut_after,
                     slider->language};
    if (slider->seeking)
        slider->found = passage_around_match(slider->query, window, slider->width);
    if (!slider->found && !slider->start)
        slider->start = passage_at_start(window, slider->width);
}

static bool is_done(const Slider *slider)
{
    return slider->found || (slider->start && !slider->seeking);
}

static void slide(Slider *slider)
{
    GString *window = slider->window;
    const char *kept = g_utf8_find_next_char(window->str + window->len / 4 * 3, NULL);
    g_string_erase(window, 0, kept - window->str);
    slider->cut_before = true;
}

/* These would turn the rest of a terminal's line around. */
static bool overrides_direction(gunichar code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static void put(Slider *slider, gunichar code)
{
    bool plain = code > ' ' && code < 0x7f;
    if (!plain && (code <= ' ' || g_unichar_isspace(code) || g_unichar_iscntrl(code))) {
        slider->space_due = slider->window->len > 0;
        return;
    }
    if (slider->space_due)
        g_string_append_c(slider->window, ' ');
    slider->space_due = false;
    if (plain)
        g_string_append_c(slider->window, (char)code);
    else if (!overrides_direction(code))
        g_string_append_unichar(slider->window, code);
}

/* Moves what is pending to the window, but for what may be the start of a character. */
static void clean(Slider *slider, bool at_end)
{
    const char *at = slider->pending->str, *end = at + slider->pending->len;
    while (at < end && (at_end || end - at >= CHARACTER_MOST)) {
        gunichar code =
            (uint8_t)*at < 0x80 ? (gunichar)*at : g_utf8_get_char_validated(at, end - at);
        bool valid = code < 0x80 || g_unichar_validate(code);
        put(slider, valid ? code : REPLACEMENT);
        at = valid ? g_utf8_next_char(at) : at + 1;
    }
    g_string_erase(slider->pending, 0, at - slider->pending->str);
}

static bool take_text(void *context, Slice bytes, GError **error)
{
    Slider *slider = context;
    while (bytes.size && !is_done(slider)) {
        Slice part = slice_first(bytes, WINDOW_LEAST / 4);
        bytes = slice_from(bytes, part.size);
        buffer_append(slider->pending, part);
        clean(slider, false);
        if (slider->window->len >= slider->window_size) {
            look(slider, true);
            slide(slider);
        }
    }
    return !is_done(slider) || fail(error, FAULT_INTERRUPTED, "the snippet is complete");
}

Snippet *snippet_make(const Query *query, const char *language, TextSource *source, void *context,
                      size_t width, GError **error)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GString) window = g_string_new(NULL);
    uint64_t reach = passage_reach(query);
    uint64_t overlap = reach * WORD_BYTES + MIN(width, WINDOW_MOST) * CHARACTER_MOST;
    Slider slider = {.query = query,
                     .language = language,
                     .width = width,
                     .window_size = CLAMP(4 * overlap, WINDOW_LEAST, WINDOW_MOST),
                     .seeking = reach > 0,
                     .pending = pending,
                     .window = window};
    g_autoptr(GError) cause = NULL;
    bool read = source(context, (Sink){take_text, &slider}, &cause) || is_done(&slider);
    if (read && !is_done(&slider)) {
        clean(&slider, true);
        look(&slider, false);
    }
    g_autoptr(Snippet) start = slider.start;
    if (!read) {
        fail_with(error, &cause);
        return NULL;
    }
    return slider.found ? slider.found : g_steal_pointer(&start);
}

void snippet_free(Snippet *snippet)
{
    g_string_free(snippet->text, true);
    g_array_unref(snippet->highlights);
    g_free(snippet);
}
