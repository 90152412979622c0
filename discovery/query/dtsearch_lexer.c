#include "discovery/query/dtsearch_lexer.h"

#include "discovery/query/kql_properties.h"
#include "discovery/query/parser.h"
#include "discovery/query/site_cuts.h"

enum { FIELD_NAME_MOST = 1000 };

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
    } keywords[] = {{"and", TOKEN_AND},
                    {"andany", TOKEN_ANDANY},
                    {"or", TOKEN_OR},
                    {"and/or", TOKEN_OR},
                    {"not", TOKEN_NOT}};
    g_autofree char *word = g_ascii_strdown(token->start, token->end - token->start);
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (strcmp(word, keywords[i].word) == 0)
            token->kind = keywords[i].kind;
    return read_proximity(token, word, error);
}

static bool read_field(const Dialect *dialect, Token *token, GError **error)
{
    const char *end = parsing_name_end(token->start);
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
    token->whole = g_str_has_prefix(end, ":=\"");
    token->end = end + colon + token->whole;
    KqlProperty property;
    if (!field && kql_property_find(&property, dialect, token->start, end, NULL))
        return fail(error, FAULT_REFUSED, "'%s' is a name in KQL; give --syntax kql, or use '%s'",
                    name, property.fields[0] ? property.fields[0]->name : "type");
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
    const char *bare_end = site_cuts_token_end(lexicon_words(dialect->lexicon), start, " ()\"");
    if (bare_end > start) {
        token->kind = TOKEN_BARE;
        token->end = bare_end;
        return is_value || (read_operator(token, error) &&
                            (token->kind != TOKEN_BARE || read_field(dialect, token, error)));
    }
    switch (*start) {
    case '\0':
        token->kind = TOKEN_END;
        token->end = start;
        return true;
    case '(':
    case ')':
        token->kind = *start == '(' ? TOKEN_OPEN : TOKEN_CLOSE;
        return true;
    default:
        token->kind = TOKEN_QUOTED;
        token->end = start + 1 + strcspn(start + 1, "\"");
        return *token->end++ == '"' || fail(error, FAULT_REFUSED, UNCLOSED_QUOTE);
    }
}

static void warn_of_foreign_operator(Query *query, const Token *token)
{
    size_t size = (size_t)(token->end - token->start);
    if (strspn(token->start, "&|") == size)
        query_warn(query, "& and | are punctuation, so the words around them were read as one "
                          "phrase; the operators are AND and OR");
    if (size > 1 && strchr("+-!", *token->start) &&
        g_unichar_isalpha(g_utf8_get_char(token->start + 1)))
        query_warn(query, "a + - or ! before a word is punctuation and was ignored; the operators "
                          "are AND and AND NOT");
    if ((size == 4 && g_str_has_prefix(token->start, "NEAR")) ||
        (size == 5 && g_str_has_prefix(token->start, "ONEAR")))
        query_warn(query, "NEAR was sought as a word; write W/5, or give --syntax kql");
    if (size > 1 && token->end[-1] == '!')
        query_warn(query, "a ! after a word is punctuation and was ignored; for any ending use *");
}

void dtsearch_warn_of_marks(Query *query, const Token *token)
{
    if (token->kind == TOKEN_BARE)
        warn_of_foreign_operator(query, token);
    if (g_strstr_len(token->start, token->end - token->start, "##"))
        return;
    for (const char *at = token->start + 1; at + 1 < token->end; at++)
        if (*at == '=' && g_ascii_isalpha(at[-1]) && g_ascii_isalnum(at[1]))
            query_warn(query, "= stands for one digit; write a space to match the sign itself, or "
                              "a colon to name a field");
}
