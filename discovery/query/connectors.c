#include "discovery/query/connectors.h"

/* Where an operand ends, and where the next starts. */
#define AFTER "(?<=[^ (:]) ++"
#define BEFORE " ++[^ )]"

typedef enum { BARE, BARE_DTSEARCH, QUOTED } Place;

static const struct {
    Place place;
    bool distance;       /* the cure is a proximity, and else OR */
    const char *pattern; /* its first group is what was typed */
    const char *reading;
} CONNECTORS[] = {
    {BARE, true,
     AFTER "((?:w|pre|near|adj|within)[\\\\|]?\\d++|"
           "(?:w|pre|near|adj) ++\\d++|[+\\\\]\\d{1,2}|(?-i:ADJ))" BEFORE,
     "is no operator, and was sought as text"},
    {BARE, true,
     AFTER "((?:within|w/in|w/i) ++(?:\\d++|two|three|four|five|ten|twenty|fifty))" BEFORE,
     "is no operator, and was sought as text"},
    {QUOTED, true,
     AFTER "((?:w|pre|o?near)?[/\\\\]\\d++|o?near\\(\\d++\\)|within ++\\d++ ++words ++of)" BEFORE,
     "is in quotes, and so was sought as text"},
    {BARE, false, "(?<=[^ (]) *+(;) *+[^ )]", "is only punctuation"},
    {BARE, false, AFTER "(or/and|&/or|and\\\\or|and-or)" BEFORE,
     "is no operator, and was sought as text"},
    {BARE_DTSEARCH, false, "(?<=[^ (])(,) ++[^ )\\d]", "is only punctuation"},
};

/* NULL if there is none. */
static char *first_group(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* So that `W2 OR W4 OR W9` has no word between two others. */
static void bracket_operators(GString *bare)
{
    static const char *const operators[] = {"and", "or", "not", "andany", "and/or", NULL};
    for (char *at = bare->str; *(at += strspn(at, " ()"));) {
        size_t size = strcspn(at, " ()");
        g_autofree char *word = g_ascii_strdown(at, (gssize)size);
        if (g_strv_contains(operators, word) || g_str_has_prefix(word, "pre/") ||
            (g_str_has_prefix(word, "w/") && g_ascii_isdigit(word[2]))) {
            memset(at, '(', size);
            *at = ')';
        }
        at += size;
    }
}

void connectors_warn(Query *query, const char *text)
{
    g_autoptr(GString) bare = g_string_new(NULL);
    g_autoptr(GString) quoted = g_string_new(NULL);
    g_auto(GStrv) pieces = g_strsplit_set(text, "\"", -1);
    for (unsigned i = 0; pieces[i]; i++) {
        g_string_append(bare, i % 2 ? "_" : pieces[i]);
        if (i % 2)
            g_string_append_printf(quoted, "(%s)", pieces[i]);
    }
    bracket_operators(bare);
    bool kql = query->dialect.syntax == SYNTAX_KQL;
    const char *proximity = kql ? "NEAR(5)" : "W/5";
    for (size_t i = 0; i < G_N_ELEMENTS(CONNECTORS); i++) {
        Place place = CONNECTORS[i].place;
        g_autofree char *typed =
            first_group(CONNECTORS[i].pattern, place == QUOTED ? quoted->str : bare->str);
        if (!typed || (kql && place == BARE_DTSEARCH))
            continue;
        g_autofree char *warning = g_strdup_printf(
            "'%.40s' %s; for %s write %s%s", typed, CONNECTORS[i].reading,
            CONNECTORS[i].distance ? "a distance" : "either term",
            CONNECTORS[i].distance ? proximity : "OR",
            place == QUOTED ? " outside the quotes" : ", or put a phrase in quotes");
        query_warn(query, warning);
    }
    g_autofree char *edge = first_group("\\b(xfirstword|xlastword)\\b", text);
    if (edge)
        query_warn(query, "xfirstword and xlastword were sought as words, since nothing marks "
                          "where a text starts or ends; search without them");
}
