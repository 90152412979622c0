/* Two words are forms of each other if some spelling of each has the same stem. */
#include "discovery/query/stem.h"

#include "discovery/index/letters.h"
#include "discovery/query/stem_languages.h"

#include <libstemmer.h>

/* In letters: how many at a stem's end a stemmer may have rewritten, and the least beside a clitic.
 */
enum { REWRITTEN_MOST = 2, ROOT_LEAST = 2, ROOT_SURE = 3 };

/* In bytes. */
enum { FORM_MOST = 200 };

struct Stem {
    const StemLanguage *language;
    struct sb_stemmer *stemmer;
    GPtrArray *stems; /* of the query's word */
    bool learning;    /* those are being gathered */
    char *core;       /* what every form has in it */
    GString *word, *spelling, *stem;
};

static GUnicodeScript script_of(const char *word)
{
    return g_unichar_get_script(g_utf8_get_char(word));
}

/* With no code, the first of the script. */
static const StemLanguage *find_language(const char *word, const char *code)
{
    GUnicodeScript script = script_of(word);
    for (const StemLanguage *language = STEM_LANGUAGES; language->code; language++)
        if (language->script == script && (!code || g_str_equal(code, language->code)))
            return language;
    return NULL;
}

bool stem_is_possible(const char *word)
{
    for (const char *at = word; *at; at = g_utf8_next_char(at))
        if (!g_unichar_isalpha(g_utf8_get_char(at)) && !g_unichar_ismark(g_utf8_get_char(at)))
            return false;
    return strlen(word) <= FORM_MOST && find_language(word, NULL);
}

bool stem_knows_language(const char *code)
{
    for (const StemLanguage *language = STEM_LANGUAGES; language->code; language++)
        if (g_str_equal(code, language->code))
            return true;
    return false;
}

const char *stem_language_by_script(const char *word)
{
    const StemLanguage *language = find_language(word, NULL);
    return language && language->script != G_UNICODE_SCRIPT_LATIN ? language->code : NULL;
}

static void set_unmarked(GString *out, Slice text)
{
    g_string_truncate(out, 0);
    const char *end = (const char *)text.data + text.size;
    for (const char *at = (const char *)text.data; at < end; at = g_utf8_next_char(at)) {
        Letter letters[LETTERS_MOST];
        size_t count = (uint8_t)*at < 0x80 ? 0 : letters_fold(g_utf8_get_char(at), letters);
        if ((uint8_t)*at < 0x80)
            g_string_append_c(out, *at);
        for (size_t i = 0; i < count; i++)
            if (letters[i].kind != LETTER_MARK)
                g_string_append_unichar(out, letters[i].code);
    }
}

/* These give true once a stem of the query's word is met. */

static bool meet(Stem *stem, Slice found)
{
    if (stem->language->accents) {
        set_unmarked(stem->stem, found);
        found = slice_of_buffer(stem->stem);
    }
    for (unsigned i = 0; i < stem->stems->len; i++)
        if (slice_equal(slice_of_text(stem->stems->pdata[i]), found))
            return !stem->learning;
    if (stem->learning && found.size)
        g_ptr_array_add(stem->stems, slice_dup_text(found));
    return false;
}

static bool try_stemmer(Stem *stem, Slice word)
{
    const sb_symbol *found = sb_stemmer_stem(stem->stemmer, word.data, (int)word.size);
    g_assert(found);
    return meet(stem, slice_of(found, (size_t)sb_stemmer_length(stem->stemmer)));
}

/* What the letter at `at` may have been, up to a space or the end. */
static const char *accented_forms(const StemLanguage *language, const char *at)
{
    const char *group = g_utf8_strchr(language->accents, -1, g_utf8_get_char(at));
    return group ? g_utf8_next_char(group) : "";
}

/* Tries `spelling` followed by `rest`, with up to `most` accents in that. */
static bool try_accents(Stem *stem, const char *rest, unsigned most)
{
    GString *spelling = stem->spelling;
    size_t start = spelling->len;
    if (try_stemmer(stem, slice_of_buffer(g_string_append(spelling, rest))))
        return true;
    for (const char *at = rest; most && *at; at = g_utf8_next_char(at)) {
        for (const char *form = accented_forms(stem->language, at); *form && *form != ' ';
             form = g_utf8_next_char(form)) {
            g_string_append_len(g_string_truncate(spelling, start), rest, at - rest);
            g_string_append_unichar(spelling, g_utf8_get_char(form));
            if (try_accents(stem, g_utf8_next_char(at), most - 1))
                return true;
        }
    }
    return false;
}

/* Steps through choices that have spaces between. */
static bool next_choice(const char **choices, Slice *choice)
{
    *choice = slice_of(*choices, strcspn(*choices, " "));
    *choices += choice->size + ((*choices)[choice->size] == ' ');
    return choice->size > 0;
}

static bool try_endings(Stem *stem, const char *word)
{
    Slice whole = slice_of_text(word), ending;
    for (const char *endings = stem->language->clitics->endings; next_choice(&endings, &ending);) {
        size_t size = whole.size - MIN(ending.size, whole.size);
        if (slice_equal(slice_from(whole, size), ending) &&
            g_utf8_strlen(word, (gssize)size) >= ROOT_SURE && meet(stem, slice_first(whole, size)))
            return true;
    }
    return meet(stem, whole);
}

static bool try_bare(Stem *stem, const char *word)
{
    const Clitics *clitics = stem->language->clitics;
    if (clitics && clitics->endings)
        return try_endings(stem, word);
    const char *ending = word + strlen(word);
    for (unsigned i = 0; i < stem->language->reach && ending > word; i++)
        ending = g_utf8_prev_char(ending);
    g_string_append_len(g_string_truncate(stem->spelling, 0), word, ending - word);
    return try_accents(stem, ending, stem->language->most);
}

static bool try_prefixes(Stem *stem, const char *word, const char *const *prefixes)
{
    if (!*prefixes)
        return try_bare(stem, word);
    Slice prefix;
    for (const char *choices = *prefixes; next_choice(&choices, &prefix);)
        if (strncmp(word, (const char *)prefix.data, prefix.size) == 0 &&
            g_utf8_strlen(word + prefix.size, -1) >= (stem->learning ? ROOT_SURE : ROOT_LEAST) &&
            try_prefixes(stem, word + prefix.size, prefixes + 1))
            return true;
    return try_prefixes(stem, word, prefixes + 1);
}

static bool try_word(Stem *stem, Slice word)
{
    const Clitics *clitics = stem->language->clitics;
    if (clitics)
        set_unmarked(stem->word, word);
    else
        buffer_append(g_string_truncate(stem->word, 0), word);
    const char *text = stem->word->str;
    if (!*text || (stem->core && !strstr(text, stem->core)))
        return false;
    if (clitics)
        return try_prefixes(stem, text,
                            stem->learning ? (const char *[]){clitics->articles, NULL}
                                           : clitics->prefixes);
    if (try_bare(stem, text))
        return true;
    /* Folding also takes apart æ, and vowel signs that the rules for Indic scripts know whole. */
    g_autoptr(GString) whole = g_string_new(text);
    if (stem->language->ash)
        g_string_replace(whole, "ae", "æ", 0);
    g_autofree char *composed = g_utf8_normalize(whole->str, -1, G_NORMALIZE_NFC);
    return composed && !g_str_equal(composed, text) && try_bare(stem, composed);
}

static char *core_of(const Stem *stem)
{
    const GPtrArray *stems = stem->stems;
    if (stem->language->root == ROOT_RESPELT || stems->len == 0)
        return g_strdup("");
    const char *shortest = stems->pdata[0];
    for (unsigned i = 1; i < stems->len; i++)
        if (strlen(stems->pdata[i]) < strlen(shortest))
            shortest = stems->pdata[i];
    /* In Irish and Indonesian a prefix changes the first letter. */
    if (stem->language->root == ROOT_ANYWHERE && !stem->language->clitics &&
        *g_utf8_next_char(shortest))
        shortest = g_utf8_next_char(shortest);
    /* To try accents on every word that shares one letter would take seconds. */
    long length = g_utf8_strlen(shortest, -1);
    long least = stem->language->accents && !stem->language->clitics ? MIN(length, ROOT_SURE) : 1;
    g_autofree char *start = g_utf8_substring(shortest, 0, MAX(length - REWRITTEN_MOST, least));
    char *core = g_utf8_normalize(start, -1, G_NORMALIZE_NFD);
    /* It must also be in the word itself, which a stemmer may have changed further back. */
    while (!strstr(stem->word->str, core))
        *g_utf8_prev_char(core + strlen(core)) = '\0';
    return core;
}

Stem *stem_new(const char *word, const char *code)
{
    const StemLanguage *language = find_language(word, code);
    if (!language)
        return NULL;
    Stem *stem = g_new(Stem, 1);
    *stem =
        (Stem){.language = language,
               .stemmer = language->algorithm ? sb_stemmer_new(language->algorithm, NULL) : NULL,
               .stems = g_ptr_array_new_with_free_func(g_free),
               .learning = true,
               .word = g_string_new(NULL),
               .spelling = g_string_new(NULL),
               .stem = g_string_new(NULL)};
    g_assert(stem->stemmer || !language->algorithm);
    try_word(stem, slice_of_text(word));
    stem->learning = false;
    stem->core = core_of(stem);
    return stem;
}

Slice stem_prefix(const Stem *stem)
{
    return slice_of_text(stem->language->root == ROOT_FIRST ? stem->core : "");
}

bool stem_matches(Stem *stem, Slice word)
{
    Slice prefix = stem_prefix(stem);
    return word.size <= FORM_MOST && slice_equal(slice_first(word, prefix.size), prefix) &&
           g_utf8_validate_len((const char *)word.data, word.size, NULL) &&
           script_of((const char *)word.data) == stem->language->script && try_word(stem, word);
}

void stem_free(Stem *stem)
{
    sb_stemmer_delete(stem->stemmer);
    g_ptr_array_unref(stem->stems);
    g_free(stem->core);
    g_string_free(stem->word, true);
    g_string_free(stem->spelling, true);
    g_string_free(stem->stem, true);
    g_free(stem);
}
