#include "discovery/index/letters.h"

#include <stdbool.h>
#include <utf8proc.h>

enum { ZERO_WIDTH_SPACE = 0x200b, WIDE_UNDERSCORE = 0xff3f };

/* Strokes and ligatures that Unicode does not decompose. */
static const char *plain_spelling(gunichar code)
{
    static const struct {
        gunichar code;
        const char *spelling;
    } table[] = {{0xe6, "ae"}, {0xf8, "o"},  {0x111, "d"},  {0x127, "h"},
                 {0x131, "i"}, {0x142, "l"}, {0x153, "oe"}, {0x167, "t"}};
    for (size_t i = 0; i < G_N_ELEMENTS(table) && table[i].code <= code; i++)
        if (table[i].code == code)
            return table[i].spelling;
    return NULL;
}

static bool is_mark(int category)
{
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
           category == UTF8PROC_CATEGORY_ME;
}

static bool is_in_words(gunichar code, int category)
{
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
           is_mark(category) || category == UTF8PROC_CATEGORY_ND ||
           category == UTF8PROC_CATEGORY_NL || code == '_' || code == WIDE_UNDERSCORE;
}

static LetterKind kind_of(gunichar code)
{
    int category = (int)utf8proc_category((int32_t)code);
    if (!is_in_words(code, category))
        return LETTER_SEPARATOR;
    switch (g_unichar_get_script(code)) {
    case G_UNICODE_SCRIPT_LATIN:
    case G_UNICODE_SCRIPT_GREEK:
    case G_UNICODE_SCRIPT_CYRILLIC:
        return is_mark(category) ? LETTER_MARK : LETTER_PLAIN;
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_HANGUL:
    case G_UNICODE_SCRIPT_THAI:
    case G_UNICODE_SCRIPT_LAO:
    case G_UNICODE_SCRIPT_KHMER:
    case G_UNICODE_SCRIPT_MYANMAR:
        return LETTER_ALONE;
    default:
        if (is_mark(category))
            return LETTER_MARK;
        /* Han and kana share their signs for length and repetition, so these have no script. */
        if (code >= 0x3000 && code <= 0x30ff)
            return LETTER_ALONE;
        return code < 0x80 ? LETTER_PLAIN : LETTER_MARKED;
    }
}

size_t letters_fold(gunichar code, Letter letters[LETTERS_MOST])
{
    const utf8proc_property_t *property = utf8proc_get_property((int32_t)code);
    if (code != ZERO_WIDTH_SPACE &&
        (property->category == UTF8PROC_CATEGORY_CF || property->ignorable))
        return 0;

    /* Judged before folding, or a trade mark sign would become the last letters of a name. */
    if (!is_in_words(code, property->category)) {
        letters[0] = (Letter){code, LETTER_SEPARATOR};
        return 1;
    }
    int32_t parts[LETTERS_MOST];
    utf8proc_ssize_t size =
        utf8proc_decompose_char((int32_t)code, parts, LETTERS_MOST,
                                UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD, NULL);
    g_assert(size >= 0 && size <= LETTERS_MOST);
    size_t count = 0;
    for (utf8proc_ssize_t i = 0; i < size; i++) {
        const char *spelling = plain_spelling((gunichar)parts[i]);
        if (!spelling)
            letters[count++] = (Letter){(gunichar)parts[i], kind_of((gunichar)parts[i])};
        for (; spelling && *spelling; spelling++)
            letters[count++] = (Letter){(gunichar)*spelling, LETTER_PLAIN};
    }
    return count;
}
