#include "app/cli/output/redline_output.h"

#include "app/cli/output.h"

#include <inttypes.h>

enum { CONTEXT = 80 }; /* bytes on each side of a change */

static Slice between(const uint8_t *start, const uint8_t *end)
{
    return slice_of(start, (size_t)(end - start));
}

static const uint8_t *end_of(Slice slice)
{
    return slice.data + slice.size;
}

/* Whole words if there are any, else whole characters. */
static Slice context_after(Slice text)
{
    if (text.size <= CONTEXT)
        return text;
    size_t end = CONTEXT;
    while (end > CONTEXT / 2 && !g_ascii_isspace(text.data[end]))
        end--;
    while (end && (text.data[end] & 0xc0) == 0x80)
        end--;
    return slice_first(text, end);
}

static Slice context_before(Slice text)
{
    if (text.size <= CONTEXT)
        return text;
    size_t start = text.size - CONTEXT;
    while (start < text.size - CONTEXT / 2 && !g_ascii_isspace(text.data[start - 1]))
        start++;
    while (start < text.size && (text.data[start] & 0xc0) == 0x80)
        start++;
    return slice_from(text, start);
}

/* Where the next change starts in the new text; and where the one before ended. */
static const uint8_t *next_start(const Redline *redline, unsigned index)
{
    return index < redline->changes->len ? g_array_index(redline->changes, Change, index).added.data
                                         : end_of(redline->new);
}

static Slice unchanged_before(const Redline *redline, unsigned index)
{
    return between(index ? end_of(g_array_index(redline->changes, Change, index - 1).added)
                         : redline->new.data,
                   next_start(redline, index));
}

typedef struct {
    const uint8_t *at;
    uint64_t line, characters;
} Place;

static void move_to(Place *place, const uint8_t *target)
{
    for (; place->at < target; place->at++) {
        place->line += *place->at == '\n';
        place->characters += (*place->at & 0xc0) != 0x80;
    }
}

static void print_marked(Style style, const char *open, Slice text, const char *close)
{
    if (text.size == 0)
        return;
    print_styled(style, "%s", open);
    print_styled_text(style, text);
    print_styled(style, "%s", close);
}

static void print_change(const Redline *redline, const Change *change)
{
    print_marked(STYLE_REMOVED, "[-", change->removed, "-]");
    print_marked(STYLE_ADDED, "{+", change->added, "+}");
    const uint8_t *after = end_of(change->removed);
    if (!change->added.size && after < end_of(redline->old) && g_ascii_isspace(*after))
        print_raw(*after == '\n' || *after == '\r' ? "\n" : " ");
}

static void end_passage(Slice text, bool cut)
{
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    print_styled_text(STYLE_PLAIN, text);
    print_raw(cut ? " …\n" : "\n");
}

void print_redline(const Redline *redline, bool whole)
{
    Place place = {redline->new.data, 1, 0};
    unsigned count = redline->changes->len;
    print_raw(whole ? "\n" : "");
    for (unsigned i = 0; i < count; i++) {
        Slice same = unchanged_before(redline, i);
        if (!whole && (i == 0 || same.size > 2 * (size_t)CONTEXT)) {
            if (i)
                end_passage(context_after(same), true);
            move_to(&place, next_start(redline, i));
            print_raw("\n");
            print_styled(STYLE_FAINT, "@ line %" PRIu64, place.line);
            print_raw(same.size > CONTEXT ? "\n… " : "\n");
            same = context_before(same);
        }
        print_styled_text(STYLE_PLAIN, same);
        print_change(redline, &g_array_index(redline->changes, Change, i));
    }
    Slice rest = unchanged_before(redline, count);
    if (whole || count)
        end_passage(whole ? rest : context_after(rest), !whole && rest.size > CONTEXT);
}

static Json *json_of_slice(Slice text)
{
    g_autofree char *valid = g_utf8_make_valid((const char *)text.data, (gssize)text.size);
    return json_string(valid);
}

void print_redline_as_json(const Redline *redline, Id old_id, Id new_id)
{
    Place old = {redline->old.data, 1, 0}, new = {redline->new.data, 1, 0};
    for (unsigned i = 0; i < redline->changes->len; i++) {
        const Change *change = &g_array_index(redline->changes, Change, i);
        move_to(&old, change->removed.data);
        move_to(&new, change->added.data);
        g_autoptr(Json) object = json_object();
        json_put(object, "from", json_string(id_text(old_id).text));
        json_put(object, "to", json_string(id_text(new_id).text));
        json_put(object, "removed", json_of_slice(change->removed));
        json_put(object, "added", json_of_slice(change->added));
        json_put(object, "before",
                 json_of_slice(context_before(between(redline->new.data, change->added.data))));
        json_put(
            object, "after",
            json_of_slice(context_after(between(end_of(change->added), end_of(redline->new)))));
        json_put(object, "from_line", json_of_count(old.line));
        json_put(object, "from_offset", json_of_count(old.characters));
        json_put(object, "to_line", json_of_count(new.line));
        json_put(object, "to_offset", json_of_count(new.characters));
        print_json(object);
    }
}
