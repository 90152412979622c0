#include "discovery/review/quoting.h"

#include "discovery/search/body_spans.h"

/* So that a text that repeats itself cannot make the search slow. */
enum { FALSE_STARTS_MOST = 100 };

typedef enum { BREAK_NONE, BREAK_WORD, BREAK_LINE, BREAK_PARAGRAPH, BREAK_BODY } Break;

struct Wording {
    GString *words;  /* with one space before, between and after them */
    GString *breaks; /* a Break for each byte of those */
};

static Break break_at(const Wording *wording, size_t at)
{
    return (Break)wording->breaks->str[at];
}

static void put(Wording *wording, char c, Break kind)
{
    size_t size = wording->words->len;
    if (kind && size && break_at(wording, size - 1)) {
        wording->breaks->str[size - 1] = (char)MAX(kind, break_at(wording, size - 1));
        return;
    }
    g_string_append_c(wording->words, kind ? ' ' : c);
    g_string_append_c(wording->breaks, (char)kind);
}

static void put_body(Wording *wording, Slice body)
{
    bool margin = true; /* the line has had only marks of quoting so far */
    for (size_t i = 0; i < body.size; i++) {
        uint8_t c = body.data[i];
        bool unbroken = c == 0xc2 && i + 1 < body.size && body.data[i + 1] == 0xa0;
        bool space = unbroken || g_ascii_isspace(c) || (margin && c == '>');
        i += unbroken;
        if (c == '\n')
            put(wording, ' ', margin ? BREAK_PARAGRAPH : BREAK_LINE);
        else
            put(wording, (char)c, space ? BREAK_WORD : BREAK_NONE);
        margin = c == '\n' || (margin && space);
    }
    put(wording, ' ', BREAK_BODY);
}

Wording *wording_new(Slice text, const GArray *spans)
{
    Wording *wording = g_rc_box_new(Wording);
    *wording = (Wording){g_string_new(NULL), g_string_new(NULL)};
    put(wording, ' ', BREAK_BODY);
    for (unsigned i = 0; i < spans->len; i++) {
        BodySpan span = g_array_index(spans, BodySpan, i);
        put_body(wording, slice_from(slice_first(text, span.end), MIN(span.start, text.size)));
    }
    return wording;
}

static size_t next_break(const Wording *wording, size_t at, Break least)
{
    while (break_at(wording, ++at) < least)
        continue;
    return at;
}

/* Looks from `*from` on for the words between two breaks, and moves `*from` to their end. */
static bool find_lines(const Wording *wording, size_t start, size_t end, const Wording *reply,
                       size_t *from)
{
    const GString *words = reply->words;
    for (size_t at = *from, tries = 0; tries < FALSE_STARTS_MOST; tries++, at++) {
        const char *found =
            memmem(words->str + at, words->len - at, wording->words->str + start, end - start + 1);
        if (!found)
            return false;
        at = (size_t)(found - words->str);
        if (break_at(reply, at) >= BREAK_LINE && break_at(reply, at + end - start) >= BREAK_LINE) {
            *from = at + end - start;
            return true;
        }
    }
    return false;
}

bool wording_is_quoted(const Wording *wording, const Wording *reply)
{
    size_t from = 0;
    for (size_t start = 0; start + 1 < wording->words->len;) {
        size_t end = next_break(wording, start, BREAK_PARAGRAPH);
        from = break_at(wording, start) == BREAK_BODY ? 0 : from;
        if (find_lines(wording, start, end, reply, &from))
            start = end;
        while (start < end) {
            size_t line_end = next_break(wording, start, BREAK_LINE);
            if (!find_lines(wording, start, line_end, reply, &from))
                return false;
            start = line_end;
        }
    }
    return wording->words->len > 1;
}

Wording *wording_ref(Wording *wording)
{
    return g_rc_box_acquire(wording);
}

static void clear_wording(void *data)
{
    Wording *wording = data;
    g_string_free(wording->words, true);
    g_string_free(wording->breaks, true);
}

void wording_unref(Wording *wording)
{
    g_rc_box_release_full(wording, clear_wording);
}
