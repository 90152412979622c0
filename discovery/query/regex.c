#include "discovery/query/regex.h"

#include "base/fault.h"
#include "discovery/index/words.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { LENGTH_MOST = 2000, HEAP_KIB = 16 * 1024 };

/* In PCRE2's steps. What a word needs beyond its own share comes out of the run's reserve. */
enum { STEPS_A_WORD = 100, STEPS_A_BYTE = 10, STEPS_RESERVE = 20 * 1000 * 1000 };

struct Regex {
    char *typed;
    pcre2_code *code;
    bool wants_separator;
};

/* The size of what is copied as it is: an escape, a count, or the start of a special group. */
static size_t syntax_size(const char *at, bool in_class)
{
    if (*at == '\\' && g_ascii_isalpha(at[1]) && at[2] == '{')
        return strcspn(at, "}");
    if (*at == '\\')
        return at[1] && (uint8_t)at[1] < 0x80 ? 2 : 1;
    if (in_class)
        return g_str_has_prefix(at, "[:") && strchr(at, ']') ? strcspn(at, "]") + 1 : 0;
    if (*at == '{')
        return 1 + strspn(at + 1, "0123456789,");
    return g_str_has_prefix(at, "(?") ? 2 + strspn(at + 2, "imsx-:") : 0;
}

static void append_folded(GString *out, const char *at, bool in_class)
{
    g_autofree char *typed = g_strndup(at, (size_t)(g_utf8_next_char(at) - at));
    g_autofree char *folded = words_folded(typed, NULL);
    if (!in_class && g_utf8_strlen(folded, -1) > 1)
        g_string_append_printf(out, "(?:%s)", folded);
    else if (*folded || !g_unichar_ismark(g_utf8_get_char(at)))
        g_string_append(out, *folded ? folded : typed);
}

static char *prepare(const char *at, bool *wants_separator)
{
    GString *out = g_string_new(NULL);
    for (bool in_class = false; *at;) {
        size_t size = syntax_size(at, in_class);
        if (!in_class)
            *wants_separator |= *at == '\\' ? at[1] == 's' || g_ascii_ispunct(at[1])
                                            : strchr("-@/,:;'%&#", *at) != NULL;
        if (!size && (uint8_t)*at >= 0x80) {
            append_folded(out, at, in_class);
            at = g_utf8_next_char(at);
            continue;
        }
        if (!size)
            in_class = in_class ? *at != ']' : *at == '[';
        g_string_append_len(out, at, (gssize)MAX(size, 1));
        at += MAX(size, 1);
    }
    return g_string_free(out, false);
}

static pcre2_code *compile(const char *pattern, GError **error)
{
    int cause = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                     PCRE2_UTF | PCRE2_UCP | PCRE2_CASELESS | PCRE2_ANCHORED |
                                         PCRE2_NEVER_BACKSLASH_C,
                                     &cause, &(PCRE2_SIZE){0}, NULL);
    PCRE2_UCHAR message[256];
    if (!code && pcre2_get_error_message(cause, message, sizeof message))
        fault_set(error, FAULT_REFUSED,
                  "the regular expression cannot be read (%s); write it in quotes and without "
                  "spaces, as in \"##(19|20)[0-9]{2}\"",
                  (const char *)message);
    return code;
}

Regex *regex_new(const char *pattern, GError **error)
{
    if (!*pattern || g_utf8_strlen(pattern, -1) > LENGTH_MOST) {
        fault_set(error, FAULT_REFUSED,
                  "## needs a regular expression of 1 to %d characters; write it in quotes, as in "
                  "\"##(19|20)[0-9]{2}\"",
                  LENGTH_MOST);
        return NULL;
    }
    Regex regex = {0};
    g_autofree char *folded = prepare(pattern, &regex.wants_separator);
    /* Alone first, or a stray bracket would pair with ours. */
    pcre2_code *alone = compile(folded, error);
    g_autofree char *whole = g_strdup_printf("(?:%s\\E)\\z", folded);
    regex.code = alone ? compile(whole, error) : NULL;
    pcre2_code_free(alone);
    if (!regex.code)
        return NULL;
    regex.typed = g_strdup(pattern);
    return g_memdup2(&regex, sizeof regex);
}

bool regex_wants_separator(const Regex *regex)
{
    return regex->wants_separator;
}

void regex_free(Regex *regex)
{
    pcre2_code_free(regex->code);
    g_free(regex->typed);
    g_free(regex);
}

struct RegexRun {
    const Regex *regex;
    pcre2_match_data *data;
    pcre2_match_context *context;
    uint32_t reserve;
};

RegexRun *regex_run_new(const Regex *regex)
{
    RegexRun *run = g_new(RegexRun, 1);
    *run = (RegexRun){regex, pcre2_match_data_create(1, NULL), pcre2_match_context_create(NULL),
                      STEPS_RESERVE};
    g_assert(run->data && run->context);
    pcre2_set_heap_limit(run->context, HEAP_KIB);
    return run;
}

bool regex_run_try(RegexRun *run, Slice word, bool cut, bool *matches, GError **error)
{
    /* PCRE2 does not say how many steps it took, so it is given more and more. */
    for (uint32_t steps = STEPS_A_WORD + STEPS_A_BYTE * (uint32_t)word.size;;
         run->reserve -= steps) {
        pcre2_set_match_limit(run->context, steps);
        int outcome = pcre2_match(run->regex->code, word.data, word.size, 0,
                                  cut ? PCRE2_PARTIAL_HARD : 0, run->data, run->context);
        *matches = outcome >= 0 || outcome == PCRE2_ERROR_PARTIAL;
        if (*matches || outcome == PCRE2_ERROR_NOMATCH)
            return true;
        steps *= 2;
        if (outcome != PCRE2_ERROR_MATCHLIMIT || steps > run->reserve)
            return fail(error, FAULT_REFUSED,
                        "the regular expression ##%s takes too much work; avoid a repeat inside a "
                        "repeat, as in (a+)+, and several .* in a row",
                        run->regex->typed);
    }
}

void regex_run_free(RegexRun *run)
{
    pcre2_match_data_free(run->data);
    pcre2_match_context_free(run->context);
    g_free(run);
}
