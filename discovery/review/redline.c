#include "discovery/review/redline.h"

#include "discovery/index/letters.h"
#include "discovery/review/alignment.h"

#include <xxhash.h>

/* So few words alike between two rewritten passages are chance, and shown as part of them. */
enum { CHANCE_MOST = 2, REWRITTEN_LEAST = 5 };

typedef struct {
    Slice text;
    GArray *starts; /* of uint32_t, a word each; and one more at the end of the text */
    GArray *codes;  /* of uint32_t: equal for equal words */
} Side;

static void side_clear(Side *side)
{
    g_array_unref(side->starts);
    g_array_unref(side->codes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

typedef enum { SPACE, JOINING, ALONE } Role;

static Role role_at(Slice text, size_t at, size_t *next)
{
    const char *here = (const char *)text.data + at;
    *next = at + 1;
    if (text.data[at] < 0x80)
        return text.data[at] <= ' ' ? SPACE : (g_ascii_isalnum(*here) ? JOINING : ALONE);
    gunichar code = g_utf8_get_char_validated(here, (gssize)(text.size - at));
    if (!g_unichar_validate(code))
        return ALONE;
    *next = at + (size_t)g_unichar_to_utf8(code, NULL);
    if (g_unichar_isspace(code))
        return SPACE;
    Letter letters[LETTERS_MOST];
    return letters_fold(code, letters) &&
                   (letters[0].kind == LETTER_SEPARATOR || letters[0].kind == LETTER_ALONE)
               ? ALONE
               : JOINING;
}

/* 1,250.00 is one word, so that a change to it shows the whole amount. */
static bool joins_digits(Slice text, size_t at)
{
    return (text.data[at] == '.' || text.data[at] == ',') && g_ascii_isdigit(text.data[at - 1]) &&
           at + 1 < text.size && g_ascii_isdigit(text.data[at + 1]);
}

static Slice word_at(Slice text, size_t start)
{
    size_t end = 0, next = 0;
    if (role_at(text, start, &end) == JOINING)
        while (end < text.size && (role_at(text, end, &next) == JOINING || joins_digits(text, end)))
            end = next;
    return slice_of(text.data + start, end - start);
}

static unsigned hash_word(const void *word)
{
    /* Words that were made to collide would otherwise take quadratic time. */
    static size_t seed;
    if (g_once_init_enter(&seed))
        g_once_init_leave(&seed, (size_t)g_random_int() << 1 | 1);
    return (unsigned)XXH3_64bits_withSeed(((const Slice *)word)->data, ((const Slice *)word)->size,
                                          seed);
}

static gboolean same_word(const void *a, const void *b)
{
    return slice_equal(*(const Slice *)a, *(const Slice *)b);
}

static Side cut(Slice text, GHashTable *codes)
{
    Side side = {text, g_array_new(false, false, sizeof(uint32_t)),
                 g_array_new(false, false, sizeof(uint32_t))};
    for (size_t at = 0, next = 0; at < text.size; at = next) {
        if (role_at(text, at, &next) == SPACE)
            continue;
        Slice word = word_at(text, at);
        uint32_t code = GPOINTER_TO_UINT(g_hash_table_lookup(codes, &word));
        if (!code) {
            code = g_hash_table_size(codes) + 1;
            g_hash_table_insert(codes, g_memdup2(&word, sizeof word), GUINT_TO_POINTER(code));
        }
        g_array_append_vals(side.starts, &(uint32_t){(uint32_t)at}, 1);
        g_array_append_val(side.codes, code);
        next = at + word.size;
    }
    g_array_append_vals(side.starts, &(uint32_t){(uint32_t)text.size}, 1);
    return side;
}

static Slice bytes_of(const Side *side, uint32_t first, uint32_t end)
{
    const uint8_t *start = side->text.data + g_array_index(side->starts, uint32_t, first);
    if (first == end)
        return slice_of(start, 0);
    Slice last = word_at(side->text, g_array_index(side->starts, uint32_t, end - 1));
    return slice_of(start, (size_t)(last.data + last.size - start));
}

static bool is_rewritten(Edit edit)
{
    return edit.old_end - edit.old_start + edit.new_end - edit.new_start >= REWRITTEN_LEAST;
}

static bool ends_a_passage(const Side *side, uint32_t word)
{
    const uint32_t *starts = (const uint32_t *)side->starts->data;
    return memchr(side->text.data + starts[word], '\n', starts[word + 1] - starts[word]) ||
           strchr(".!?;", side->text.data[starts[word]]);
}

/*
 * A new sentence that starts or ends as its neighbour does could be marked in several places.
 * This prefers one that starts a line or a sentence. It starts at `earliest` in the old, or later.
 */
static Edit at_a_natural_place(const Side *old, const Side *new, Edit edit, uint32_t earliest)
{
    bool added = edit.old_start == edit.old_end;
    if (!added && edit.new_start != edit.new_end)
        return edit;
    const Side *side = added ? new : old;
    const uint32_t *codes = (const uint32_t *)side->codes->data;
    uint32_t first = added ? edit.new_start : edit.old_start;
    uint32_t end = added ? edit.new_end : edit.old_end;
    for (uint32_t back = 0; back <= edit.old_start - earliest; back++) {
        if (back && codes[first - back] != codes[end - back])
            break;
        if (first == back || ends_a_passage(side, first - back - 1))
            return (Edit){edit.old_start - back, edit.old_end - back, edit.new_start - back,
                          edit.new_end - back};
    }
    return edit;
}

GArray *redline_find(Slice old_text, Slice new_text)
{
    g_autoptr(GHashTable) codes = g_hash_table_new_full(hash_word, same_word, g_free, NULL);
    g_auto(Side) old = cut(old_text, codes);
    g_auto(Side) new = cut(new_text, codes);
    g_clear_pointer(&codes, g_hash_table_unref);
    g_autoptr(GArray) found = alignment_find((const uint32_t *)old.codes->data, old.codes->len,
                                             (const uint32_t *)new.codes->data, new.codes->len);
    const Edit *edits = (const Edit *)found->data;
    GArray *changes = g_array_new(false, false, sizeof(Change));
    uint32_t earliest = 0;
    for (unsigned i = 0; i < found->len; i++) {
        Edit edit = edits[i];
        for (; i + 1 < found->len && edits[i + 1].old_start - edit.old_end <= CHANCE_MOST &&
               is_rewritten(edit) && is_rewritten(edits[i + 1]);
             i++) {
            edit.old_end = edits[i + 1].old_end;
            edit.new_end = edits[i + 1].new_end;
        }
        edit = at_a_natural_place(&old, &new, edit, earliest);
        earliest = edit.old_end;
        Change change = {bytes_of(&old, edit.old_start, edit.old_end),
                         bytes_of(&new, edit.new_start, edit.new_end),
                         edit.old_end - edit.old_start, edit.new_end - edit.new_start};
        g_array_append_val(changes, change);
    }
    return changes;
}
