#include "discovery/query/suggestion.h"

#include "discovery/query/likeness.h"
#include "discovery/query/term.h"

enum { SUGGESTED_MOST = 3, EDITS_MOST = 2 };

/* In characters: nearly any short word is one edit from another, or two. */
enum { SHORT = 2, MEDIUM = 4 };

static unsigned edits_to(const Spelling *spelling, const Variant *variant)
{
    return spelling_edits(spelling, slice_of_text(variant->word), EDITS_MOST, true);
}

static int compare_likelihood(const void *first, const void *second, void *spelling)
{
    const Variant *a = first, *b = second;
    int order = (int)edits_to(spelling, a) - (int)edits_to(spelling, b);
    return order ? order : (a->items < b->items) - (a->items > b->items);
}

/* Those that keep the first `fixed` bytes, and are no farther than the nearest. */
static Expansion *find_nearest(Sweep *sweep, const char *word, int fixed, const char *const *fields,
                               const ItemSet *among, GError **error)
{
    Spelling spelling;
    spelling_set(&spelling, word);
    /* A swap is two edits to a fuzzy term. */
    g_autofree char *text =
        g_strdup_printf("%.*s%s%s", fixed, word, fixed ? "%%%" : "%%", word + fixed);
    Term term = {TERM_FUZZY, .text = slice_of_text(text)};
    Expansion *found = expansion_find(sweep, &term, fields, among, error);
    if (!found)
        return NULL;
    GArray *variants = found->variants;
    g_array_sort_with_data(variants, compare_likelihood, &spelling);
    unsigned kept = 0, most = spelling.length <= SHORT ? 0 : (spelling.length <= MEDIUM ? 1 : 2);
    for (; kept < MIN(variants->len, SUGGESTED_MOST); kept++) {
        unsigned edits = edits_to(&spelling, &g_array_index(variants, Variant, kept));
        if (edits > most)
            break;
        most = edits;
    }
    g_array_set_size(variants, kept);
    return found;
}

Expansion *suggestions_find(Sweep *sweep, const char *word, const char *const *fields,
                            const ItemSet *among, bool thorough, GError **error)
{
    Expansion *found =
        find_nearest(sweep, word, (int)(g_utf8_next_char(word) - word), fields, among, error);
    if (!found || found->variants->len || !thorough)
        return found;
    expansion_free(found);
    return find_nearest(sweep, word, 0, fields, among, error);
}
