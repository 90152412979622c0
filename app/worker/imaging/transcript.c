#include "app/worker/imaging/transcript.h"

#include "discovery/worker/imaging.h"

#include <math.h>

Patch patch_union(Patch a, Patch b)
{
    if (patch_is_empty(a) || patch_is_empty(b))
        return patch_is_empty(a) ? b : a;
    return (Patch){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                   MAX(a.bottom, b.bottom)};
}

bool patch_overlaps(Patch a, Patch b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

Patch patch_transform(Patch patch, const cairo_matrix_t *matrix)
{
    Patch all = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        double x = corner % 2 ? patch.left : patch.right, y = corner / 2 ? patch.top : patch.bottom;
        cairo_matrix_transform_point(matrix, &x, &y);
        all = (Patch){MIN(all.left, x), MIN(all.top, y), MAX(all.right, x), MAX(all.bottom, y)};
    }
    return all;
}

bool letter_adjoins(const Letter *first, const Letter *next)
{
    Patch a = first->place, b = next->place;
    if (next->quarters % 2) {
        a = (Patch){a.top, a.left, a.bottom, a.right};
        b = (Patch){b.top, b.left, b.bottom, b.right};
    }
    double gap = MAX(a.left, b.left) - MIN(a.right, b.right);
    double shared = MIN(a.bottom, b.bottom) - MAX(a.top, b.top);
    double height = MIN(a.bottom - a.top, b.bottom - b.top);
    return shared > height / 2 && gap < 1.5 * height;
}

Transcript *transcript_new(void)
{
    return g_array_new(false, false, sizeof(Letter));
}

void transcript_add(Transcript *transcript, Slice text, Patch place, int quarters)
{
    const char *start = (const char *)text.data;
    for (size_t at = 0; at < text.size; at = (size_t)(g_utf8_next_char(start + at) - start))
        g_array_append_vals(transcript, &(Letter){g_utf8_get_char(start + at), place, quarters}, 1);
}

static bool continues(Slice text, size_t at)
{
    return at < text.size && (text.data[at] & 0xc0) == 0x80;
}

void transcript_add_before(Transcript *transcript, Slice text)
{
    size_t start = text.size;
    for (int count = 0; start && count < TRANSCRIPT_CONTEXT;)
        count += !continues(text, --start);
    transcript_add(transcript, slice_from(text, start), (Patch){0}, 0);
}

void transcript_add_after(Transcript *transcript, Slice text)
{
    size_t end = 0;
    for (int count = 0; end < text.size && count < TRANSCRIPT_CONTEXT;)
        count += !continues(text, ++end);
    transcript_add(transcript, slice_first(text, end), (Patch){0}, 0);
}

char *transcript_text(const Transcript *transcript)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < transcript->len; i++)
        g_string_append_unichar(text, transcript_at(transcript, i)->character);
    return g_strstrip(g_string_free(text, false));
}

size_t transcript_count(const Transcript *transcript)
{
    size_t count = 0;
    for (size_t i = 0; i < transcript->len; i++) {
        const Letter *letter = transcript_at(transcript, i);
        count += g_unichar_isalnum(letter->character) && !patch_is_empty(letter->place);
    }
    return count;
}

bool is_right_to_left(gunichar character)
{
    return g_unichar_isalpha(character) && ((character >= 0x590 && character <= 0x8ff) ||
                                            (character >= 0xfb1d && character <= 0xfdff) ||
                                            (character >= 0xfe70 && character <= 0xfefc));
}

static bool is_in_word(const Letter *letter)
{
    return !g_unichar_isspace(letter->character) && !patch_is_empty(letter->place);
}

static void list_word(const Letter *letters, size_t count, GString *list)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Patch place = {0};
    bool reversed = false;
    for (size_t i = 0; i < count; i++) {
        place = patch_union(place, letters[i].place);
        reversed |= is_right_to_left(letters[i].character);
    }
    for (size_t i = 0; i < count; i++)
        g_string_append_unichar(text, letters[reversed ? count - 1 - i : i].character);
    if (place.left < 0 || place.top < 0)
        return;
    PlacedWord word = {text->str,
                       (uint64_t)lround(place.left),
                       (uint64_t)lround(place.top),
                       (uint64_t)MAX(lround(place.right - place.left), 1),
                       (uint64_t)MAX(lround(place.bottom - place.top), 1),
                       (uint64_t)letters->quarters};
    imaging_list_add(list, PLACED_WORD_MEMBERS, &word);
}

void transcript_list_words(const Transcript *transcript, GString *list)
{
    const Letter *letters = transcript_at(transcript, 0);
    for (size_t start = 0, end; start < transcript->len; start = end) {
        end = start + 1;
        if (!is_in_word(&letters[start]))
            continue;
        while (end < transcript->len && is_in_word(&letters[end]) &&
               letter_adjoins(&letters[end - 1], &letters[end]))
            end++;
        list_word(letters + start, end - start, list);
    }
}
