#include "discovery/query/term.h"

#include "base/fault.h"
#include "discovery/index/words.h"

G_STATIC_ASSERT(PATTERN_MOST * 4 <= WORD_OVERLAP);

/* What one fragment must match if the whole word does. NULL if no long word can. */
static char *fragment_pattern(const char *pattern)
{
    g_auto(GStrv) parts = g_strsplit(pattern, "*", -1);
    unsigned last = g_strv_length(parts) - 1;
    if (last == 0)
        return NULL;
    if (*parts[0])
        return g_strconcat(parts[0], "*", NULL);
    if (*parts[last])
        return g_strconcat("*", parts[last], NULL);
    const char *longest = "";
    for (unsigned i = 1; i < last; i++)
        if (strlen(parts[i]) > strlen(longest))
            longest = parts[i];
    return g_strconcat("*", longest, "*", NULL);
}

Term *term_new(Slice word, unsigned number, GError **error)
{
    g_autofree char *text = slice_dup_text(word);
    size_t fixed = strcspn(text, "*?=");
    bool exact = fixed == word.size;
    if (strchr(text, WORD_CUT)) {
        fault_set(error, FAULT_REFUSED, "a word is over %d bytes long; give its start and a *",
                  WORD_MOST);
        return NULL;
    }
    if (!exact && g_utf8_strlen(text, -1) > PATTERN_MOST) {
        fault_set(error, FAULT_REFUSED, "a word with wildcards is over %d characters; shorten it",
                  PATTERN_MOST);
        return NULL;
    }
    Term *term = g_new(Term, 1);
    *term = (Term){.kind = exact ? TERM_WORD : TERM_PATTERN,
                   .number = number,
                   .prefix = slice_of(text, fixed),
                   .exact = exact,
                   .fragment_pattern = fragment_pattern(text)};
    term->text = slice_of(g_steal_pointer(&text), word.size);
    return term;
}

static bool is_digit(const char *at, const char *end)
{
    return g_unichar_isdigit(g_utf8_get_char_validated(at, end - at));
}

static bool pattern_matches(const char *pattern, Slice word)
{
    const char *at = (const char *)word.data, *end = at + word.size;
    const char *after_star = NULL, *star_end = NULL;
    while (at < end) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = at;
            if (!*pattern)
                return true;
        } else if (*pattern == '?' || (*pattern == '=' && is_digit(at, end))) {
            pattern++;
            at = g_utf8_next_char(at);
        } else if (*pattern && *pattern == *at) {
            pattern++;
            at++;
        } else if (after_star) {
            pattern = after_star;
            at = star_end = g_utf8_next_char(star_end);
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool fragment_matches(const char *pattern, Slice word)
{
    bool cut_before = word.data[0] == WORD_CUT, cut_after = word.data[word.size - 1] == WORD_CUT;
    if (!pattern || (cut_before && *pattern != '*') ||
        (cut_after && !g_str_has_suffix(pattern, "*")))
        return false;
    return pattern_matches(pattern,
                           slice_from(slice_first(word, word.size - cut_after), cut_before));
}

bool term_matches(const Term *term, Slice word)
{
    if (term->kind == TERM_WORD)
        return slice_equal(term->text, word);
    if (word.size > 1 && (word.data[0] == WORD_CUT || word.data[word.size - 1] == WORD_CUT))
        return fragment_matches(term->fragment_pattern, word);
    return pattern_matches((const char *)term->text.data, word);
}

void term_free(Term *term)
{
    g_free((void *)term->text.data);
    g_free(term->fragment_pattern);
    g_free(term);
}
