#include "discovery/query/matcher.h"

#include "discovery/index/words.h"
#include "discovery/query/likeness.h"
#include "discovery/query/regex.h"
#include "discovery/query/stem.h"
#include "discovery/query/wildcard.h"

G_STATIC_ASSERT((int)PATTERN_MOST <= (int)SPELLING_MOST);

struct Matcher {
    const Term *term;
    Slice prefix;
    Slice ending; /* the fixed end of a pattern, which rules most words out at once */
    char *word;   /* without its marks; for a pattern, what a fragment must match */

    Spelling *spelling;
    unsigned edits, sound;
    GPtrArray *usual_stems;
    Stem *own_stem;
    RegexRun *regex;
};

static void free_stem(void *stem)
{
    stem_free(stem);
}

static void add_usual_stem(Matcher *matcher, const char *language)
{
    Stem *stem = language ? stem_new(matcher->word, language) : NULL;
    if (!stem)
        return;
    g_ptr_array_add(matcher->usual_stems, stem);
    Slice prefix = stem_prefix(stem);
    while (!slice_equal(slice_first(prefix, matcher->prefix.size), matcher->prefix))
        matcher->prefix.size--;
}

static void prepare_stems(Matcher *matcher)
{
    const Term *term = matcher->term;
    matcher->prefix = slice_first(term->text, term->text.size - 1);
    matcher->word = slice_dup_text(matcher->prefix);
    matcher->usual_stems = g_ptr_array_new_with_free_func(free_stem);
    add_usual_stem(matcher, stem_language_by_script(matcher->word));
    for (const char *const *language = term->languages; *language; language++)
        add_usual_stem(matcher, *language);
}

static void prepare_fuzzy(Matcher *matcher, const char *text)
{
    matcher->prefix.size = strcspn(text, "%");
    matcher->edits = (unsigned)strspn(text + matcher->prefix.size, "%");
    matcher->word = g_strdup_printf("%.*s%s", (int)matcher->prefix.size, text,
                                    text + matcher->prefix.size + matcher->edits);
    matcher->spelling = g_new(Spelling, 1);
    spelling_set(matcher->spelling, matcher->word);
}

Matcher *matcher_new(const Term *term)
{
    Matcher *matcher = g_new(Matcher, 1);
    *matcher = (Matcher){term, .prefix = slice_first(term->text, term->exact ? SIZE_MAX : 0)};
    const char *text = (const char *)term->text.data;
    if (term->kind == TERM_PATTERN) {
        matcher->prefix.size = strcspn(text, "*?=");
        size_t fixed = term->text.size;
        while (fixed && !strchr("*?=", text[fixed - 1]))
            fixed--;
        matcher->ending = slice_from(term->text, fixed);
        matcher->word = wildcard_for_fragments(text);
    } else if (term->kind == TERM_FUZZY) {
        prepare_fuzzy(matcher, text);
    } else if (term->kind == TERM_STEM) {
        prepare_stems(matcher);
    } else if (term->kind == TERM_SOUND) {
        matcher->prefix = slice_of(text + 1, 1);
        matcher->sound = soundex_of(slice_from(term->text, 1));
    } else if (term->kind == TERM_REGEX) {
        matcher->regex = regex_run_new(term->regex);
    }
    return matcher;
}

Matcher *matcher_for_language(const Term *term, const char *language)
{
    if (term->kind != TERM_STEM || !language || g_strv_contains(term->languages, language))
        return NULL;
    g_autoptr(Matcher) matcher = matcher_new(term);
    if (g_strcmp0(language, stem_language_by_script(matcher->word)) != 0)
        matcher->own_stem = stem_new(matcher->word, language);
    if (!matcher->own_stem)
        return NULL;
    matcher->prefix = stem_prefix(matcher->own_stem);
    return g_steal_pointer(&matcher);
}

Slice matcher_prefix(const Matcher *matcher)
{
    return matcher->prefix;
}

static bool is_form(const Matcher *matcher, Slice word)
{
    if (matcher->own_stem && !stem_matches(matcher->own_stem, word))
        return false;
    bool usual = slice_equal(word, slice_of_text(matcher->word));
    for (unsigned i = 0; !usual && i < matcher->usual_stems->len; i++)
        usual = stem_matches(matcher->usual_stems->pdata[i], word);
    return matcher->own_stem ? !usual : usual;
}

static bool is_within(Slice range, Slice word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!g_ascii_isdigit(word.data[i]))
            return false;
    while (word.size > 1 && word.data[0] == '0')
        word = slice_from(word, 1);
    size_t low = strcspn((const char *)range.data, "~");
    return term_compare_numbers(slice_first(range, low), word) <= 0 &&
           term_compare_numbers(word, slice_from(range, low + 2)) <= 0;
}

static bool ends_with(Slice word, Slice ending)
{
    for (size_t back = 1; back <= ending.size; back++)
        if (back > word.size || word.data[word.size - back] != ending.data[ending.size - back])
            return false;
    return true;
}

static bool matches_whole(const Matcher *matcher, Slice word)
{
    const Term *term = matcher->term;
    switch (term->kind) {
    case TERM_PATTERN:
        return ends_with(word, matcher->ending) &&
               wildcard_matches((const char *)term->text.data, word);
    case TERM_FUZZY:
        return spelling_edits(matcher->spelling, word, matcher->edits, false) <= matcher->edits;
    case TERM_STEM:
        return is_form(matcher, word);
    case TERM_SOUND:
        return soundex_of(word) == matcher->sound;
    case TERM_NUMBERS:
        return is_within(term->text, word);
    default:
        return slice_equal(term->text, word);
    }
}

bool matcher_try(Matcher *matcher, Slice word, bool *matches, GError **error)
{
    *matches = false;
    if (!word.size || (word_is_marker(word) && !matcher->term->exact) ||
        !slice_equal(slice_first(word, matcher->prefix.size), matcher->prefix))
        return true;
    bool cut_before = word.data[0] == WORD_CUT, cut_after = word.data[word.size - 1] == WORD_CUT;
    if (matcher->regex)
        return cut_before || regex_run_try(matcher->regex, slice_first(word, word.size - cut_after),
                                           cut_after, matches, error);
    if (!cut_before && !cut_after)
        *matches = matches_whole(matcher, word);
    else if (matcher->term->kind == TERM_PATTERN && word.size > 1)
        *matches = wildcard_matches_fragment(matcher->word, word);
    return true;
}

void matcher_free(Matcher *matcher)
{
    g_free(matcher->word);
    g_free(matcher->spelling);
    g_clear_pointer(&matcher->usual_stems, g_ptr_array_unref);
    g_clear_pointer(&matcher->own_stem, stem_free);
    g_clear_pointer(&matcher->regex, regex_run_free);
    g_free(matcher);
}
