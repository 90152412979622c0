#include "discovery/extract/number_code.h"

enum { CODE_MOST = 1024 };

const char *number_format_builtin(unsigned id)
{
    static const char *const codes[] = {
        [1] = "0",
        "0.00",
        "#,##0",
        "#,##0.00",
        "$#,##0;($#,##0)",
        "$#,##0;($#,##0)",
        "$#,##0.00;($#,##0.00)",
        "$#,##0.00;($#,##0.00)",
        "0%",
        "0.00%",
        "0.00E+00",
        "# ?/?",
        "# ?\?/??",
        "m/d/yyyy",
        "d-mmm-yy",
        "d-mmm",
        "mmm-yy",
        "h:mm AM/PM",
        "h:mm:ss AM/PM",
        "h:mm",
        "h:mm:ss",
        "m/d/yyyy h:mm",
        [32] = "h:mm",
        "h:mm:ss",
        [37] = "#,##0;(#,##0)",
        "#,##0;(#,##0)",
        "#,##0.00;(#,##0.00)",
        "#,##0.00;(#,##0.00)",
        "#,##0;(#,##0);-",
        "$#,##0;$(#,##0);$-",
        "#,##0.00;(#,##0.00);-",
        "$#,##0.00;$(#,##0.00);$-",
        "mm:ss",
        "[h]:mm:ss",
        "mm:ss.0",
        "##0.0E+0",
        "@",
    };
    if (id < G_N_ELEMENTS(codes) && codes[id])
        return codes[id];
    /* These dates differ among the languages of East Asia, and of Thailand. */
    bool date = (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 74);
    return date ? "yyyy/m/d" : "General";
}

static void add(Section *section, TokenKind kind, const char *text, ptrdiff_t size)
{
    section->tokens[section->count++] = (Token){kind, (int)size, text};
}

static bool starts(const char *text, const char *word)
{
    return g_ascii_strncasecmp(text, word, strlen(word)) == 0;
}

static int repeats(const char *text)
{
    int count = 1;
    while (g_ascii_tolower(text[count]) == g_ascii_tolower(text[0]))
        count++;
    return count;
}

/* Colours and locales change no word. */
static void parse_brackets(Section *section, const char *at, const char *end)
{
    if (*at == '$') {
        add(section, TOKEN_LITERAL, at + 1, (ptrdiff_t)strcspn(at + 1, "-]"));
    } else if (at < end && strchr("hmsHMS", *at) && at + repeats(at) == end) {
        add(section, TOKEN_ELAPSED, at, end - at);
    } else if (at < end && strchr("<=>", *at)) {
        for (; at < end && strchr("<=>", *at); at++)
            section->test |= *at == '<' ? TEST_LESS : *at == '=' ? TEST_EQUAL : TEST_GREATER;
        section->bound = g_ascii_strtod(at, NULL);
    }
}

static const char *parse_token(Section *section, const char *at)
{
    static const char marks[] = "0#?.,/@", letters[] = "yemdhs";
    static const TokenKind of_mark[] = {TOKEN_DIGIT, TOKEN_DIGIT, TOKEN_DIGIT, TOKEN_POINT,
                                        TOKEN_COMMA, TOKEN_SLASH, TOKEN_TEXT};
    static const TokenKind of_letter[] = {TOKEN_YEAR, TOKEN_YEAR, TOKEN_MONTH,
                                          TOKEN_DAY,  TOKEN_HOUR, TOKEN_SECOND};
    const char *next = g_utf8_next_char(at), *found = NULL;
    if (*at == '"' || *at == '[') {
        const char *end = strchrnul(next, *at == '"' ? '"' : ']');
        if (*at == '"')
            add(section, TOKEN_LITERAL, next, end - next);
        else
            parse_brackets(section, next, end);
        return *end ? end + 1 : end;
    }
    if (*next && strchr("\\_*", *at)) {
        if (*at == '\\')
            add(section, TOKEN_LITERAL, next, g_utf8_next_char(next) - next);
        else if (*at == '_')
            add(section, TOKEN_LITERAL, " ", 1);
        return g_utf8_next_char(next);
    }
    if (starts(at, "General"))
        add(section, TOKEN_GENERAL, at, 7);
    else if (starts(at, "AM/PM") || starts(at, "A/P"))
        add(section, TOKEN_HALF_DAY, at, starts(at, "A/P") ? 3 : 5);
    else if (starts(at, "E+") || starts(at, "E-"))
        add(section, TOKEN_EXPONENT, at, 2);
    else if ((found = strchr(marks, *at)))
        add(section, of_mark[found - marks], at, 1);
    else if (*at != 'E' && (found = strchr(letters, g_ascii_tolower(*at))))
        add(section, of_letter[found - letters], at, repeats(at));
    else if (*at == 'g' || starts(at, "aaa")) /* a Japanese era or weekday */
        return at + repeats(at);
    else
        add(section, TOKEN_LITERAL, at, next - at);
    section->shift += *at == '%' ? 2 : 0;
    return at + section->tokens[section->count - 1].size;
}

static bool is_time(const Token *token, TokenKind kind, char letter)
{
    return token->kind == kind ||
           (token->kind == TOKEN_ELAPSED && g_ascii_tolower(*token->text) == letter);
}

/* An m is minutes after hours or before seconds. */
static void settle_date(Section *section)
{
    Token *before = NULL;
    for (Token *token = section->tokens; token < section->tokens + section->count; token++) {
        if (token->kind < TOKEN_YEAR)
            continue;
        if (before && token->kind == TOKEN_MONTH && token->size <= 2 &&
            is_time(before, TOKEN_HOUR, 'h'))
            token->kind = TOKEN_MINUTE;
        if (before && before->kind == TOKEN_MONTH && before->size <= 2 &&
            is_time(token, TOKEN_SECOND, 's'))
            before->kind = TOKEN_MINUTE;
        section->twelve_hours |= token->kind == TOKEN_HALF_DAY;
        before = token;
    }
}

static bool is_kind(const Section *section, int i, TokenKind kind)
{
    return i >= 0 && i < section->count && section->tokens[i].kind == kind;
}

/* Of 000/000-0000, say, the slash is only a literal. */
static bool is_fraction_slash(const Section *section, int i)
{
    if (!is_kind(section, i, TOKEN_SLASH) || !is_kind(section, i - 1, TOKEN_DIGIT))
        return false;
    do
        i++;
    while (i < section->count && section->tokens[i].size == 1 &&
           strchr("#?0123456789", *section->tokens[i].text));
    bool has_denominator = !is_kind(section, i - 1, TOKEN_SLASH);
    while (i < section->count && !is_kind(section, i, TOKEN_DIGIT))
        i++;
    return has_denominator && i == section->count;
}

static void settle_number(Section *section)
{
    section->point = section->exponent = section->count;
    bool after_digit = false;
    for (int i = 0; i < section->count; i++) {
        Token *token = &section->tokens[i];
        bool whole = section->point == section->count;
        if (token->kind == TOKEN_COMMA && after_digit) {
            if (is_kind(section, i + 1, TOKEN_DIGIT))
                section->grouped = true;
            else
                section->shift -= 3;
            token->size = 0;
            continue;
        }
        if (whole && is_fraction_slash(section, i)) {
            section->kind = SECTION_FRACTION;
            section->point = i;
        } else if (whole && token->kind == TOKEN_POINT) {
            section->point = i;
        } else if (token->kind == TOKEN_EXPONENT && section->exponent == section->count) {
            section->exponent = i;
            section->point = MIN(section->point, i);
        }
        after_digit = token->kind == TOKEN_DIGIT;
    }
}

static void settle(Section *section)
{
    for (int i = 0; i < section->count; i++)
        if (section->tokens[i].kind == TOKEN_TEXT)
            section->kind = SECTION_TEXT;
        else if (section->tokens[i].kind >= TOKEN_YEAR && section->kind != SECTION_TEXT)
            section->kind = SECTION_DATE;
    if (section->kind == SECTION_DATE)
        settle_date(section);
    else if (section->kind == SECTION_NUMBER)
        settle_number(section);
}

/* A code that starts with one of these marks gives way to the computer's own setting. */
static const char *code_in_force(const char *code)
{
    if (!code || !*code || strlen(code) > CODE_MOST)
        return "General";
    if (starts(code, "[$-F800]") || starts(code, "[$-x-sysdate]"))
        return "dddd, mmmm d, yyyy";
    return starts(code, "[$-F400]") || starts(code, "[$-x-systime]") ? "h:mm:ss AM/PM" : code;
}

NumberFormat *number_format_new(const char *code)
{
    NumberFormat *format = g_new0(NumberFormat, 1);
    format->code = g_utf8_make_valid(code_in_force(code), -1);
    Token *unused = format->tokens = g_new(Token, strlen(format->code));
    for (const char *at = format->code; format->count < SECTIONS_MOST; at++) {
        Section *section = &format->sections[format->count++];
        section->tokens = unused;
        while (*at && *at != ';')
            at = parse_token(section, at);
        unused += section->count;
        settle(section);
        if (!*at)
            break;
    }
    return format;
}

void number_format_free(NumberFormat *format)
{
    if (!format)
        return;
    g_free(format->tokens);
    g_free(format->code);
    g_free(format);
}
