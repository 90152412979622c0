#include "discovery/query/kql_lexer.h"

#include "discovery/query/kql_properties.h"
#include "discovery/query/parser.h"
#include "discovery/query/site_cuts.h"

enum { USUAL_BETWEEN = 8 };

static const char *past_spaces(const char *at)
{
    return at + strspn(at, " ");
}

static bool read_quoted(KqlToken *token, GError **error)
{
    token->kind = KQL_WORDS;
    const char *at = token->start;
    /* A quote inside is written twice. */
    do {
        at = strchr(at + 1, '"');
        if (!at)
            return fail(error, FAULT_REFUSED, UNCLOSED_QUOTE);
    } while (*++at == '"');
    token->end = at + (*at == '*');
    return true;
}

static bool starts_operand(const char *at)
{
    return *at && *at != ')' && !g_str_has_prefix(at, "AND ") && !g_str_has_prefix(at, "OR ");
}

/* NEAR(3), NEAR(n=3) or NEAR(). After a space, a bracket may open the other side. */
static bool read_distance(KqlToken *token, GError **error)
{
    token->distance = USUAL_BETWEEN + 1;
    const char *open = past_spaces(token->end);
    if (*open != '(')
        return true;
    const char *number = past_spaces(open + 1);
    bool named = g_ascii_tolower(*number) == 'n' && *past_spaces(number + 1) == '=';
    if (named)
        number = past_spaces(past_spaces(number + 1) + 1);
    size_t digits = strspn(number, "0123456789");
    const char *close = past_spaces(number + digits);
    bool whole = *close == ')' && (digits || !named);
    if (whole && (named || open == token->end || starts_operand(past_spaces(close + 1)))) {
        if (digits)
            token->distance = (uint32_t)MIN(g_ascii_strtoull(number, NULL, 10), UINT32_MAX - 1) + 1;
        token->end = close + 1;
        return true;
    }
    return (!named && (open > token->end || !strchr("-0123456789", *number))) ||
           fail(error, FAULT_REFUSED,
                "give the number of words that may lie between, as in NEAR(5) or NEAR(n=5)");
}

static bool read_bracket_after(KqlToken *token, GError **error)
{
    const char *open = past_spaces(token->end);
    const char *close = token->kind == KQL_XRANK ? strchr(open, ')') : open;
    if (*open != '(' || !close)
        return fail(error, FAULT_REFUSED,
                    "this operator needs brackets after it; add them, or put it in quotes to "
                    "search for it as a word");
    token->end = close + 1;
    return true;
}

static bool read_operator(KqlToken *token, GError **error)
{
    static const struct {
        const char *word;
        KqlKind kind;
    } keywords[] = {{"AND", KQL_AND},   {"OR", KQL_OR},       {"NOT", KQL_NOT},
                    {"NEAR", KQL_NEAR}, {"ONEAR", KQL_ONEAR}, {"XRANK", KQL_XRANK},
                    {"ALL", KQL_ALL},   {"ANY", KQL_ANY},     {"WORDS", KQL_ANY},
                    {"NONE", KQL_NONE}, {"AND/OR", KQL_OR}};
    Slice word = slice_of(token->start, (size_t)(token->end - token->start));
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (slice_equal(word, slice_of_text(keywords[i].word)))
            token->kind = keywords[i].kind;
    if (token->kind == KQL_NEAR || token->kind == KQL_ONEAR)
        return read_distance(token, error);
    if (token->kind >= KQL_ALL && token->kind <= KQL_XRANK)
        return read_bracket_after(token, error);
    g_autofree char *text = slice_dup_text(word);
    return !strchr(text, '/') ||
           !g_regex_match_simple("^(w|pre|o?near)/\\d+$", text, G_REGEX_CASELESS, 0) ||
           fail(error, FAULT_REFUSED,
                "this is no operator in KQL; write NEAR(5) or ONEAR(5), or put it in quotes to "
                "search for it as text");
}

static void read_property(const Dialect *dialect, KqlToken *token)
{
    const char *end = parsing_name_end(token->start), *sign = past_spaces(end);
    if (end == token->start || !*sign || !strchr(":=<>", *sign))
        return;
    /* Lee <lee@example.com> is text, and size > 5 is not. */
    KqlProperty property;
    if (sign > end && (!kql_property_find(&property, dialect, token->start, end, NULL) ||
                       (property.fields[0] && property.fields[0]->kind <= VALUE_NAME)))
        return;
    token->kind = KQL_PROPERTY;
    token->sign = end;
    bool two = (strchr("<>", *sign) && sign[1] == '=') || g_str_has_prefix(sign, "<>");
    token->end = sign + 1 + two;
}

static bool read_punctuation(KqlToken *token, bool is_value, bool is_bare)
{
    const char *start = token->start;
    if (g_str_has_prefix(start, "(c:c)") || g_str_has_prefix(start, "(c:s)")) {
        token->kind = start[3] == 'c' ? KQL_CONDITION : KQL_OR;
        token->end = strchr(start, ')') + 1;
    } else if (!is_bare && (*start == '(' || *start == ')')) {
        token->kind = *start == '(' ? KQL_OPEN : KQL_CLOSE;
    } else if (!is_value && (*start == '+' || *start == '-') && !strchr(" )+-", start[1])) {
        token->kind = *start == '+' ? KQL_PLUS : KQL_MINUS;
    }
    return token->kind != KQL_END;
}

bool kql_next_token(const Dialect *dialect, KqlToken *token, bool in_list, GError **error)
{
    const char *start = token->end + strspn(token->end, in_list ? " ," : " ");
    bool is_value = token->kind == KQL_PROPERTY && start == token->end;
    *token = (KqlToken){.start = start, .end = start + (*start != '\0')};
    const char *bare_end =
        site_cuts_token_end(lexicon_words(dialect->lexicon), start, in_list ? " ()\"," : " ()\"");
    if (!*start || read_punctuation(token, is_value, bare_end > start))
        return true;
    if (*start == '"')
        return read_quoted(token, error);
    token->kind = KQL_WORDS;
    token->end = bare_end;
    if (is_value)
        return true;
    if (!read_operator(token, error))
        return false;
    if (token->kind == KQL_WORDS)
        read_property(dialect, token);
    return true;
}
