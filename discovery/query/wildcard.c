#include "discovery/query/wildcard.h"

#include "discovery/index/words.h"

char *wildcard_for_fragments(const char *pattern)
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

static bool is_digit(const char *at, const char *end)
{
    return g_unichar_isdigit(g_utf8_get_char_validated(at, end - at));
}

bool wildcard_matches(const char *pattern, Slice word)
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

bool wildcard_matches_fragment(const char *pattern, Slice fragment)
{
    bool cut_before = fragment.data[0] == WORD_CUT,
         cut_after = fragment.data[fragment.size - 1] == WORD_CUT;
    if (!pattern || (cut_before && *pattern != '*') ||
        (cut_after && !g_str_has_suffix(pattern, "*")))
        return false;
    return wildcard_matches(
        pattern, slice_from(slice_first(fragment, fragment.size - cut_after), cut_before));
}
