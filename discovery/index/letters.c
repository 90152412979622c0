#include "discovery/index/letters.h"

#include <stdlib.h>
#include <utf8proc.h>

enum { ZERO_WIDTH_SPACE = 0x200b, WIDE_UNDERSCORE = 0xff3f, THAI_E = 0xe40, THAI_AE = 0xe41 };

typedef struct {
    uint16_t code, as[2];
} Spelling;

/* What readers take to be the same, and Unicode does not decompose. In order. */
static const Spelling SPELLINGS[] = {
    /* Latin strokes and ligatures. */
    {0xe6, {'a', 'e'}},
    {0xf8, {'o'}},
    {0x111, {'d'}},
    {0x127, {'h'}},
    {0x131, {'i'}},
    {0x142, {'l'}},
    {0x153, {'o', 'e'}},
    {0x167, {'t'}},
    /* Hebrew final forms, so that a word is the start of its plural; and Yiddish ligatures. */
    {0x5da, {0x5db}},
    {0x5dd, {0x5de}},
    {0x5df, {0x5e0}},
    {0x5e3, {0x5e4}},
    {0x5e5, {0x5e6}},
    {0x5f0, {0x5d5, 0x5d5}},
    {0x5f1, {0x5d5, 0x5d9}},
    {0x5f2, {0x5d9, 0x5d9}},
    /* Arabic teh marbuta, tatweel, alef maksura, more alefs, Persian forms and small vowels. */
    {0x629, {0x647}},
    {0x640, {0}},
    {0x649, {0x64a}},
    {0x671, {0x627}},
    {0x672, {0x627}},
    {0x673, {0x627}},
    {0x6a9, {0x643}},
    {0x6cc, {0x64a}},
    {0x6d5, {0x647}},
    {0x6e5, {0}},
    {0x6e6, {0}},
    /* Radicals that PDF fonts give in place of the ideograph with the same shape. */
    {0x2ea0, {0x6c11}},
    {0x2ec1, {0x864e}},
    {0x2ec4, {0x897f}},
    {0x2ec5, {0x89c1}},
    {0x2ec6, {0x89d2}},
    {0x2ec9, {0x8d1d}},
    {0x2ecb, {0x8f66}},
    {0x2ed1, {0x9577}},
    {0x2ed3, {0x957f}},
    {0x2ed4, {0x95e8}},
    {0x2ed8, {0x9752}},
    {0x2ed9, {0x97e6}},
    {0x2eda, {0x9875}},
    {0x2edb, {0x98ce}},
    {0x2edc, {0x98de}},
    {0x2edd, {0x98df}},
    {0x2ee2, {0x9a6c}},
    {0x2ee3, {0x9aa8}},
    {0x2ee4, {0x9b3c}},
    {0x2ee5, {0x9c7c}},
    {0x2ee6, {0x9e1f}},
    {0x2ee7, {0x5364}},
    {0x2ee8, {0x9ea6}},
    {0x2ee9, {0x9ec4}},
    {0x2eeb, {0x6589}},
    {0x2eec, {0x9f50}},
    {0x2eed, {0x6b6f}},
    {0x2eee, {0x9f7f}},
    {0x2eef, {0x7adc}},
    {0x2ef0, {0x9f99}},
    {0x2ef2, {0x4e80}},
};

static int compare_spelling(const void *code, const void *spelling)
{
    return (int)*(const gunichar *)code - ((const Spelling *)spelling)->code;
}

static const Spelling *plain_spelling(gunichar code)
{
    if (code > SPELLINGS[G_N_ELEMENTS(SPELLINGS) - 1].code)
        return NULL;
    return bsearch(&code, SPELLINGS, G_N_ELEMENTS(SPELLINGS), sizeof *SPELLINGS, compare_spelling);
}

static bool within(gunichar code, gunichar first, gunichar last)
{
    return code >= first && code <= last;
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

/* Han radicals, and words that are set in one square, such as that for a company. */
static bool is_symbol_for_letters(gunichar code, int category)
{
    return category == UTF8PROC_CATEGORY_SO &&
           (within(code, 0x2e80, 0x2fd5) || within(code, 0x3200, 0x33ff));
}

/* Presentation forms of Arabic vowels, which decompose to a space and a mark. */
static bool is_spacing_vowel(gunichar code)
{
    return within(code, 0xfc5e, 0xfc63) || within(code, 0xfe70, 0xfe7f);
}

static gunichar plain_separator(gunichar code, int category)
{
    if (code == ZERO_WIDTH_SPACE || category == UTF8PROC_CATEGORY_CC ||
        (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP))
        return ' ';
    if (category == UTF8PROC_CATEGORY_PD || code == 0x2212)
        return '-';
    if (code == 0x2018 || code == 0x2019 || code == 0x5f3)
        return '\'';
    if (code == 0x201c || code == 0x201d || code == 0x5f4)
        return '"';
    return within(code, 0xff01, 0xff5e) ? code - 0xff01 + '!' : code;
}

static LetterKind kind_in_words(gunichar code, bool mark)
{
    switch (g_unichar_get_script(code)) {
    case G_UNICODE_SCRIPT_LATIN:
    case G_UNICODE_SCRIPT_GREEK:
    case G_UNICODE_SCRIPT_CYRILLIC:
        return mark ? LETTER_MARK : LETTER_PLAIN;
    case G_UNICODE_SCRIPT_ARABIC:
        return mark ? LETTER_MARK : LETTER_ARABIC;
    case G_UNICODE_SCRIPT_HEBREW:
        return mark ? LETTER_MARK : LETTER_HEBREW;
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_BOPOMOFO:
    case G_UNICODE_SCRIPT_HANGUL:
    case G_UNICODE_SCRIPT_THAI:
    case G_UNICODE_SCRIPT_LAO:
    case G_UNICODE_SCRIPT_KHMER:
    case G_UNICODE_SCRIPT_MYANMAR:
        return LETTER_ALONE;
    default:
        if (mark)
            return LETTER_MARK;
        /* Han and kana share their signs for length and repetition, so these have no script. */
        if (within(code, 0x3000, 0x30ff))
            return LETTER_ALONE;
        return code < 0x80 ? LETTER_PLAIN : LETTER_MARKED;
    }
}

static Letter letter_of(gunichar code)
{
    int category = (int)utf8proc_category((int32_t)code);
    if (!is_in_words(code, category))
        return (Letter){plain_separator(code, category), LETTER_SEPARATOR};
    if (category == UTF8PROC_CATEGORY_ND && g_unichar_isdigit(code))
        return (Letter){'0' + (gunichar)g_unichar_digit_value(code), LETTER_PLAIN};
    return (Letter){code, kind_in_words(code, is_mark(category))};
}

size_t letters_fold(gunichar code, Letter letters[LETTERS_MOST])
{
    const utf8proc_property_t *property = utf8proc_get_property((int32_t)code);
    if (code != ZERO_WIDTH_SPACE && (property->category == UTF8PROC_CATEGORY_CF ||
                                     property->ignorable || is_spacing_vowel(code)))
        return 0;

    /* Judged before folding, or a trade mark sign would become the last letters of a name. */
    if (!is_in_words(code, property->category) &&
        !is_symbol_for_letters(code, property->category)) {
        letters[0] = letter_of(code);
        return 1;
    }
    int32_t parts[LETTERS_MOST];
    utf8proc_ssize_t size =
        utf8proc_decompose_char((int32_t)code, parts, LETTERS_MOST,
                                UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD, NULL);
    g_assert(size >= 0 && size <= LETTERS_MOST);
    size_t count = 0;
    for (utf8proc_ssize_t i = 0; i < size; i++) {
        const Spelling *spelling = plain_spelling((gunichar)parts[i]);
        if (!spelling)
            letters[count++] = letter_of((gunichar)parts[i]);
        for (size_t j = 0; spelling && j < G_N_ELEMENTS(spelling->as) && spelling->as[j]; j++)
            letters[count++] = letter_of(spelling->as[j]);
    }
    return count;
}

bool letters_compose(gunichar first, gunichar second, gunichar *whole)
{
    *whole = THAI_AE;
    return (first == THAI_E && second == THAI_E) || g_unichar_compose(first, second, whole);
}

/* A vowel comes first, then a tone, then the ring of sara am. */
static int thai_rank(gunichar code)
{
    if (code == 0xe31 || within(code, 0xe34, 0xe3a))
        return 1;
    if (within(code, 0xe48, 0xe4c))
        return 2;
    return code == 0xe4d ? 3 : 0;
}

bool letters_are_swapped(gunichar first, gunichar second)
{
    return thai_rank(second) && thai_rank(first) > thai_rank(second);
}
