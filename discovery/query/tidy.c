#include "discovery/query/tidy.h"

#include <glib.h>
#include <stdbool.h>

enum { ZERO_WIDTH_SPACE = 0x200b, MINUS_SIGN = 0x2212, GERSHAYIM = 0x5f4 };

/* 0 for one that is invisible. */
static gunichar plain_form(gunichar code)
{
    if (code < 0x80)
        return g_ascii_iscntrl(code) ? ' ' : code;
    if (g_utf8_strchr("“”„‟«»＂", -1, code))
        return '"';
    if (g_utf8_strchr("（）", -1, code))
        return code - L'（' + '(';
    if (g_unichar_isspace(code) || g_unichar_iscntrl(code) || code == ZERO_WIDTH_SPACE)
        return ' ';
    if (g_unichar_type(code) == G_UNICODE_FORMAT)
        return 0;
    return g_unichar_type(code) == G_UNICODE_DASH_PUNCTUATION || code == MINUS_SIGN ? '-' : code;
}

static bool is_hebrew(const char *character)
{
    return g_unichar_get_script(g_utf8_get_char(character)) == G_UNICODE_SCRIPT_HEBREW;
}

char *tidy_text(const char *text)
{
    GString *tidy = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar code = plain_form(g_utf8_get_char(text));
        /* Hebrew acronyms are typed with a quote inside. */
        if (code == '"' && tidy->len && is_hebrew(g_utf8_prev_char(tidy->str + tidy->len)) &&
            is_hebrew(g_utf8_next_char(text)))
            code = GERSHAYIM;
        if (code)
            g_string_append_unichar(tidy, code);
    }
    return g_string_free(tidy, false);
}

long tidy_place(const char *text, long count)
{
    long place = 0;
    for (; *text; text = g_utf8_next_char(text), place++)
        if (plain_form(g_utf8_get_char(text)) && count-- == 0)
            break;
    return place;
}
