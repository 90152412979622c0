#include "discovery/extract/text/card_line.h"

#include "discovery/extract/input.h"

/* The offset of the first `mark` outside quotes, or else the size. */
static size_t find_unquoted(Slice text, uint8_t mark)
{
    bool quoted = false;
    size_t i = 0;
    for (; i < text.size && (quoted || text.data[i] != mark); i++)
        quoted ^= text.data[i] == '"';
    return i;
}

bool card_line_parse(Slice text, CardLine *line)
{
    size_t start = 0, end = 0, colon = find_unquoted(text, ':');
    for (; end < colon && text.data[end] != ';'; end++) {
        if (text.data[end] == '.')
            start = end + 1;
        else if (!g_ascii_isalnum(text.data[end]) && text.data[end] != '-' && text.data[end] != '_')
            return false;
    }
    if (colon == text.size || start == end)
        return false;
    *line = (CardLine){slice_from(slice_first(text, end), start),
                       slice_from(slice_first(text, colon), end), slice_from(text, colon + 1)};
    return true;
}

bool card_word_is(Slice word, const char *wanted)
{
    return word.size == strlen(wanted) && slice_starts_any_case(word, wanted);
}

bool card_take_parameter(Slice *parameters, Slice *name, Slice *value)
{
    if (parameters->size == 0)
        return false;
    Slice rest = slice_from(*parameters, 1), whole = slice_first(rest, find_unquoted(rest, ';'));
    *parameters = slice_from(rest, whole.size);
    *name = slice_first(whole, find_unquoted(whole, '='));
    *value = name->size < whole.size ? slice_from(whole, name->size + 1) : whole;
    if (value->size >= 2 && value->data[0] == '"' && value->data[value->size - 1] == '"')
        *value = slice_of(value->data + 1, value->size - 2);
    return true;
}

Slice card_parameter(const CardLine *line, const char *name)
{
    Slice rest = line->parameters, each, value;
    while (card_take_parameter(&rest, &each, &value))
        if (card_word_is(each, name))
            return value;
    return (Slice){0};
}

static bool has_encoding(const CardLine *line, const char *name)
{
    return card_word_is(card_parameter(line, "ENCODING"), name) || card_parameter(line, name).data;
}

bool card_is_quoted_printable(const CardLine *line)
{
    return has_encoding(line, "QUOTED-PRINTABLE");
}

bool card_is_base64(const CardLine *line)
{
    return has_encoding(line, "BASE64") || has_encoding(line, "B");
}

GString *card_unescape(Slice value)
{
    GString *text = g_string_sized_new(value.size);
    for (size_t i = 0; i < value.size; i++) {
        char c = (char)value.data[i], next = (char)(i + 1 < value.size ? value.data[i + 1] : 0);
        if (c == '\\' && next && strchr("nN,;:\\", next)) {
            c = (char)(g_ascii_isalpha(next) ? '\n' : next);
            i++;
        }
        g_string_append_c(text, c);
    }
    return text;
}
