#include "discovery/extract/pages/pdf_tokens.h"

#include "discovery/extract/input.h"

enum { REGULAR, SPACE, OPENER };

static const uint8_t CLASSES[256] = {
    [0] = SPACE,    ['\t'] = SPACE, ['\n'] = SPACE, ['\f'] = SPACE, ['\r'] = SPACE, [' '] = SPACE,
    ['['] = SPACE,  [']'] = SPACE,  ['{'] = SPACE,  ['}'] = SPACE,  ['>'] = SPACE,  [')'] = SPACE,
    ['('] = OPENER, ['<'] = OPENER, ['/'] = OPENER, ['%'] = OPENER,
};

static size_t string_size(Slice rest)
{
    size_t depth = 0;
    for (size_t i = 0; i < rest.size; i++) {
        if (rest.data[i] == '\\')
            i++;
        else if (rest.data[i] == '(')
            depth++;
        else if (rest.data[i] == ')' && --depth == 0)
            return i + 1;
    }
    return rest.size;
}

static void skip_space(Slice *rest)
{
    const uint8_t *at = rest->data;
    size_t i = 0;
    while (i < rest->size) {
        if (CLASSES[at[i]] == SPACE)
            i++;
        else if (at[i] == '<' && i + 1 < rest->size && at[i + 1] == '<')
            i += 2;
        else if (at[i] != '%')
            break;
        else
            while (i < rest->size && at[i] != '\n' && at[i] != '\r')
                i++;
    }
    *rest = slice_from(*rest, i);
}

Slice pdf_take_token(Slice *rest)
{
    skip_space(rest);
    if (!rest->size)
        return *rest;
    size_t size = 1;
    if (rest->data[0] == '(')
        size = string_size(*rest);
    else if (rest->data[0] == '<')
        size = rest->size - slice_after(*rest, ">").size;
    else
        while (size < rest->size && CLASSES[rest->data[size]] == REGULAR)
            size++;
    Slice token = slice_first(*rest, size);
    *rest = slice_from(*rest, size);
    return token;
}

void pdf_skip_inline_image(Slice *rest)
{
    /* The data has no length, and may hold those two letters; but operators are ASCII. */
    while ((*rest = slice_after(*rest, "EI")).size) {
        Slice next = slice_first(*rest, 8);
        bool ends = g_ascii_isspace(next.data[0]);
        for (size_t i = 0; i < next.size; i++)
            ends &= g_ascii_isprint(next.data[i]) || g_ascii_isspace(next.data[i]);
        if (ends)
            return;
    }
}

Slice pdf_from_header(Slice file)
{
    Slice rest = slice_after(slice_first(file, PDF_HEADER_WITHIN), "%PDF-");
    return rest.data ? slice_from(file, (size_t)(rest.data - file.data) - strlen("%PDF-")) : file;
}

double pdf_token_number(Slice token)
{
    char digits[40] = "";
    if (token.size)
        memcpy(digits, token.data, MIN(token.size, sizeof digits - 1));
    return g_ascii_isalpha(digits[0]) ? 0 : g_ascii_strtod(digits, NULL);
}

char *pdf_token_name(Slice token)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < token.size; i++) {
        const char *at = (const char *)token.data + i;
        bool escaped =
            *at == '#' && i + 2 < token.size && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2]);
        g_string_append_c(
            name,
            escaped ? (char)(g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2])) : *at);
        i += escaped ? 2 : 0;
    }
    return g_string_free(name, false);
}
