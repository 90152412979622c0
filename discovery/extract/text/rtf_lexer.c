#include "discovery/extract/text/rtf_lexer.h"

static void give(RtfLexer *lexer, RtfTokenKind kind, Slice bytes)
{
    lexer->take(lexer->context, &(RtfToken){.kind = kind, .bytes = bytes});
}

static void give_word(RtfLexer *lexer)
{
    lexer->word[lexer->size] = '\0';
    lexer->state = LEX_TEXT;
    if (g_str_equal(lexer->word, "bin")) {
        if (lexer->number && !lexer->negative)
            lexer->state = LEX_BINARY;
        return;
    }
    int32_t number = (int32_t)(lexer->negative ? -lexer->number : lexer->number);
    lexer->take(lexer->context, &(RtfToken){.kind = RTF_WORD,
                                            .word = lexer->word,
                                            .has_number = lexer->has_number,
                                            .number = number});
}

/* Each step returns how many bytes it took, which is 0 only if it changed the state. */

static size_t step_text(RtfLexer *lexer, Slice bytes)
{
    static const bool special[256] = {
        ['\\'] = 1, ['{'] = 1, ['}'] = 1, ['\r'] = 1, ['\n'] = 1, [0] = 1};
    size_t size = 0;
    while (size < bytes.size && !special[bytes.data[size]])
        size++;
    if (size)
        give(lexer, RTF_TEXT, slice_first(bytes, size));
    else if (bytes.data[0] == '\\')
        lexer->state = LEX_ESCAPE;
    else if (bytes.data[0] == '{' || bytes.data[0] == '}')
        give(lexer, bytes.data[0] == '{' ? RTF_OPEN : RTF_CLOSE, (Slice){0});
    return MAX(size, 1);
}

static size_t step_escape(RtfLexer *lexer, uint8_t c)
{
    *lexer = (RtfLexer){.take = lexer->take, .context = lexer->context};
    if (c == '\'') {
        lexer->state = LEX_HEX;
    } else if (c == '\\' || c == '{' || c == '}') {
        give(lexer, RTF_TEXT, slice_of(&c, 1));
    } else {
        lexer->word[lexer->size++] = (char)c;
        if (g_ascii_isalpha(c))
            lexer->state = LEX_WORD;
        else
            give_word(lexer);
    }
    return 1;
}

static size_t step_word(RtfLexer *lexer, uint8_t c)
{
    if (lexer->state == LEX_WORD && g_ascii_isalpha(c) && lexer->size < sizeof lexer->word - 1) {
        lexer->word[lexer->size++] = (char)c;
    } else if (lexer->state == LEX_WORD && c == '-') {
        lexer->negative = true;
        lexer->state = LEX_NUMBER;
    } else if (g_ascii_isdigit(c)) {
        lexer->number = MIN(lexer->number * 10 + (c - '0'), INT32_MAX);
        lexer->has_number = true;
        lexer->state = LEX_NUMBER;
    } else {
        give_word(lexer);
        return c == ' ';
    }
    return 1;
}

static size_t step_hex(RtfLexer *lexer, uint8_t c)
{
    if (c == '\r' || c == '\n')
        return 1;
    if (!g_ascii_isxdigit(c)) {
        lexer->state = LEX_TEXT;
        return 0;
    }
    lexer->number = lexer->number * 16 + g_ascii_xdigit_value((char)c);
    if (++lexer->size == 2) {
        uint8_t byte = (uint8_t)lexer->number;
        lexer->state = LEX_TEXT;
        give(lexer, RTF_TEXT, slice_of(&byte, 1));
    }
    return 1;
}

static size_t step_binary(RtfLexer *lexer, Slice bytes)
{
    bytes = slice_first(bytes, (size_t)lexer->number);
    lexer->number -= (int64_t)bytes.size;
    if (lexer->number == 0)
        lexer->state = LEX_TEXT;
    give(lexer, RTF_BINARY, bytes);
    return bytes.size;
}

static size_t step(RtfLexer *lexer, Slice bytes)
{
    switch (lexer->state) {
    case LEX_TEXT:
        return step_text(lexer, bytes);
    case LEX_ESCAPE:
        return step_escape(lexer, bytes.data[0]);
    case LEX_HEX:
        return step_hex(lexer, bytes.data[0]);
    case LEX_BINARY:
        return step_binary(lexer, bytes);
    default:
        return step_word(lexer, bytes.data[0]);
    }
}

static bool lex(void *lexer, Slice bytes, G_GNUC_UNUSED GError **error)
{
    while (bytes.size)
        bytes = slice_from(bytes, step(lexer, bytes));
    return true;
}

Sink rtf_lexer_sink(RtfLexer *lexer)
{
    return (Sink){lex, lexer};
}
