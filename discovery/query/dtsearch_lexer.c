#include "discovery/query/dtsearch_lexer.h"

#include "base/fault.h"

enum { ZERO_WIDTH_SPACE = 0x200b, MINUS_SIGN = 0x2212, FIELD_NAME_MOST = 40 };

static gunichar plain_form(gunichar code)
{
    if (g_utf8_strchr("“”„‟«»＂", -1, code))
        return '"';
    if (g_utf8_strchr("（）", -1, code))
        return code - L'（' + '(';
    if (g_unichar_isspace(code) || g_unichar_iscntrl(code) || code == ZERO_WIDTH_SPACE)
        return ' ';
    return g_unichar_type(code) == G_UNICODE_DASH_PUNCTUATION || code == MINUS_SIGN ? '-' : code;
}

char *dtsearch_tidy(const char *text)
{
    GString *tidy = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar code = plain_form(g_utf8_get_char(text));
        if (g_unichar_type(code) != G_UNICODE_FORMAT)
            g_string_append_unichar(tidy, code);
    }
    return g_string_free(tidy, false);
}

static bool is_number(const char *text)
{
    return *text && text[strspn(text, "0123456789")] == '\0';
}

static bool is_one_of(const char *text, const char *const *choices)
{
    return g_strv_contains(choices, text);
}

/* `word` is in lower case. What only looks like an operator must not pass for a phrase. */
static bool read_proximity(Token *token, const char *word, GError **error)
{
    const char *slash = strchr(word, '/');
    if (!slash)
        return true;
    g_autofree char *name = g_strndup(word, (size_t)(slash - word));
    const char *distance = slash + 1;
    bool ours = is_one_of(name, (const char *[]){"w", "pre", NULL});
    if (ours && is_number(distance)) {
        uint64_t value = g_ascii_strtoull(distance, NULL, 10);
        token->kind = TOKEN_PROXIMITY;
        token->proximity = (Proximity){NODE_NEAR, (uint32_t)MIN(value, UINT32_MAX), *name == 'p'};
        return value > 0 ||
               fail(error, FAULT_REFUSED, "a distance of 0 matches nothing; neighbours are W/1");
    }
    bool foreign = is_one_of(name, (const char *[]){"", "near", "n", "p", "within", "adj", NULL});
    bool unit = is_one_of(distance, (const char *[]){"n", "s", "p", "sent", "para", NULL});
    if ((ours && (!*distance || unit || g_ascii_isdigit(*distance) || *distance == '-')) ||
        (foreign && (is_number(distance) || (unit && !*name))))
        return fail(error, FAULT_REFUSED,
                    "this is no operator here; write W/ or PRE/ and a number of words, as in W/5, "
                    "or put it in quotes to search for it as text");
    return true;
}

static bool read_operator(Token *token, GError **error)
{
    static const struct {
        const char *word;
        TokenKind kind;
    } keywords[] = {
        {"and", TOKEN_AND}, {"andany", TOKEN_ANDANY}, {"or", TOKEN_OR}, {"not", TOKEN_NOT}};
    g_autofree char *word = g_ascii_strdown(token->start, token->end - token->start);
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (strcmp(word, keywords[i].word) == 0)
            token->kind = keywords[i].kind;
    return read_proximity(token, word, error);
}

static bool read_field(const Dialect *dialect, Token *token, GError **error)
{
    const char *end = token->start;
    while (g_ascii_isalpha(*end) ||
           (end > token->start && (g_ascii_isdigit(*end) || *end == '_' || *end == '-')))
        end++;
    const char *sign = end + strspn(end, " ");
    bool colon = *end == ':', comparison = *sign == '<' || *sign == '>';
    if (end == token->start || !(colon || comparison))
        return true;
    g_autofree char *name =
        g_strndup(token->start, MIN((size_t)(end - token->start), FIELD_NAME_MOST));
    const Field *field = dialect_field(dialect, name, NULL);
    if (comparison && (!field || field->kind <= VALUE_NAME)) {
        /* Lee <lee@example.com> is text, and so is a > b. */
        const char *value = sign + strspn(sign, "<>= ");
        if (!g_ascii_isdigit(*value) || memchr(value, '@', strcspn(value, " ")) ||
            (!field && sign > end))
            return true;
    }
    token->kind = TOKEN_FIELD;
    token->end = end + colon;
    token->field = dialect_field(dialect, name, error);
    if (token->field && comparison && token->field->kind <= VALUE_NAME)
        return fail(error, FAULT_REFUSED,
                    "'%s' holds words, which cannot be compared; write %s:WORD, or put this in "
                    "quotes to search for it as text",
                    name, name);
    return token->field != NULL;
}

bool dtsearch_next_token(const Dialect *dialect, Token *token, GError **error)
{
    const char *start = token->end + strspn(token->end, " ");
    bool is_value = token->kind == TOKEN_FIELD && start == token->end;
    *token = (Token){.start = start, .end = start + 1};
    switch (*start) {
    case '\0':
        token->kind = TOKEN_END;
        token->end = start;
        return true;
    case '(':
    case ')':
        token->kind = *start == '(' ? TOKEN_OPEN : TOKEN_CLOSE;
        return true;
    case '"':
        token->kind = TOKEN_QUOTED;
        token->end = start + 1 + strcspn(start + 1, "\"");
        return *token->end++ == '"' ||
               fail(error, FAULT_REFUSED, "this quote is never closed; add a \" after the phrase");
    default:
        token->kind = TOKEN_BARE;
        token->end = start + strcspn(start, " ()\"");
        return is_value || (read_operator(token, error) &&
                            (token->kind != TOKEN_BARE || read_field(dialect, token, error)));
    }
}

/* Wildcards count, so that a mark on a pattern is not overlooked. */
static bool is_letter(gunichar code)
{
    return g_unichar_isalpha(code) || g_unichar_ismark(code) || code == '*' || code == '?';
}

static bool is_in_word(gunichar code)
{
    return is_letter(code) || g_unichar_isdigit(code) || code == '_' || code == '=';
}

/* What a run of one mark asks for between these neighbours. NULL if it is punctuation. */
static const char *meaning_of(char mark, size_t count, gunichar before, gunichar after)
{
    switch (mark) {
    case '%':
        return is_letter(before) || is_in_word(after) ? "fuzzy search" : NULL;
    case '~':
        if (count > 1)
            return is_in_word(before) || is_in_word(after) ? "a range of numbers" : NULL;
        return is_in_word(before) && !is_letter(after) ? "stemming" : NULL;
    case '#':
        if (count > 1)
            return !is_in_word(before) && after != ' ' ? "a regular expression" : NULL;
        return !is_in_word(before) && is_letter(after) ? "search by sound" : NULL;
    default:
        return is_in_word(before) && !is_in_word(after) ? "the thesaurus" : NULL;
    }
}

static void warn_of_foreign_operator(Query *query, const Token *token)
{
    size_t size = (size_t)(token->end - token->start);
    if (strspn(token->start, "&|") == size)
        query_warn(query, "& and | are punctuation, so the words around them were read as one "
                          "phrase; the operators are AND and OR");
    if (size > 1 && strchr("+-!", *token->start) && is_letter(g_utf8_get_char(token->start + 1)))
        query_warn(query, "a + - or ! before a word is punctuation and was ignored; the operators "
                          "are AND and AND NOT");
    if (size > 1 && token->end[-1] == '!')
        query_warn(query, "a ! after a word is punctuation and was ignored; for any ending use *");
}

bool dtsearch_check_marks(Query *query, const Token *token, const char **place, GError **error)
{
    if (token->kind == TOKEN_BARE)
        warn_of_foreign_operator(query, token);
    gunichar before = ' ';
    for (const char *at = token->start, *next; at < token->end; at = next) {
        next = g_utf8_next_char(at);
        while (strchr("%~#&", *at) && *next == *at)
            next++;
        gunichar after = next < token->end ? g_utf8_get_char(next) : ' ';
        const char *meaning =
            strchr("%~#&", *at) ? meaning_of(*at, (size_t)(next - at), before, after) : NULL;
        if (meaning) {
            *place = at;
            return fail(error, FAULT_REFUSED,
                        "%c here asks for %s, which this version lacks; use * or OR, or write a "
                        "space for it if it is only punctuation",
                        *at, meaning);
        }
        if (*at == '=' && g_unichar_isalpha(before) && g_unichar_isalnum(after))
            query_warn(query, "= stands for one digit; write a space to match the sign itself, or "
                              "a colon to name a field");
        before = g_utf8_get_char(at);
    }
    return true;
}
