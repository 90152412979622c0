#include "discovery/index/site_words.h"

#include <utf8proc.h>

static bool list_text(void *context, const Word *word, G_GNUC_UNUSED GError **error)
{
    GString *list = context;
    g_string_append(list, list->len ? "|" : "");
    buffer_append(list, word->text);
    return true;
}

static bool list_all(void *list, const Word *word, GError **error)
{
    list_text(list, word, error);
    g_string_append_printf(list, "@%u:%u-%u", word->position, (unsigned)word->start,
                           (unsigned)word->end);
    return true;
}

static char *split_as(const char *text, WordsMode mode, const SiteWords *site, WordFunc *each)
{
    GString *list = g_string_new(NULL);
    g_assert_true(words_split(slice_of_text(text), mode, site, each, list, NULL));
    return g_string_free(list, false);
}

static char *split(const char *text, WordFunc *each)
{
    return split_as(text, WORDS_PLAIN, NULL, each);
}

static const char SITE[] = "AT&T\nC++\nC++/CLI\nC#\n.NET\nL’Oréal\n7782-44-7\nE*Trade\nג'ורג'\n";

static const char *const CASES[][2] = {
    {"Price-fixing isn't A_1, @[`{/:", "price|fixing|isn|t|a_1"},
    {"Crème BRÛLÉE cre\u0300me", "creme|brulee|creme"},
    {"ﬁne Ｗｉｄｅ＿１ Straße İSTANBUL", "fine|wide_1|strasse|istanbul"},
    {"Łódź Søren Œuvre", "lodz|soren|oeuvre"},
    {"ΟΔΌΣ οδός Ёлка", "οδοσ|οδοσ|елка"},
    {"con\u00adtract a\u200db c\u200bd \ufeffe\ufe0f", "contract|ab|c|d|e"},
    {"Acme™ note² 5€", "acme|note|5"},
    {"東京tower タワー", "東|京|tower|タ|ワ|ー"},
    {"が か\u3099 ｶﾞ か", "が|が|ガ|か"},
    {"한글 \u1112\u1161\u11ab\u1100\u1173\u11af", "한|글|한|글"},
    {"ที่", "ท|\u0e35|\u0e48"},
    {"हिंदी हदी", "हिंदी|हदी"},
    {"\u0712\u0730\u0731 \u0712\u0731\u0730", "\u0712\u0731\u0730|\u0712\u0731\u0730"},
    {"مُحَمَّد مـحـمـد ﻣﺤﻤﺪ م\ufe79حمد", "محمد|محمد|محمد|محمد"},
    {"أإآٱ ﻻ شركة إلى کی", "اااا|لا|شركه|الي|كي"},
    {"٢٠١٩ ۲۰۱۹ ๒๕๖๒ ２０ १९ عام2019م", "2019|2019|2562|20|19|عام|2019|م"},
    {"שָׁלוֹם בֵּית־סֵפֶר \ufb2a בGoogle", "שלומ|בית|ספר|ש|ב|google"},
    {"צה\"ל צה״ל מע”מ ש\"ח מנכ\"לית ג׳ורג' ", "צהל|צהל|מעמ|שח|מנכלית|גורג"},
    {"וה\"חוק\" \"דין\" א\"a", "וה|חוק|דינ|א|a"},
    {"⽇本⼈ ⻑⻄ ㈱ ㌔", "日|本|人|長|西|株|キ|ロ"},
    {"\u0e40\u0e40ก ท\u0e48\u0e35", "แ|ก|ท|\u0e35|\u0e48"},
    {"น้ำ น\u0e4d\u0e49า", "น|\u0e49|\u0e4d|า|น|\u0e49|\u0e4d|า"},
    {"AT&T C++ .NET a.b@example.com 4111 1111 1111 1111",
     "at|t|c|net|a|b|example|com|4111|1111|1111|1111"},
    {" \u0301word", "word"},
    {"a\xffz \xe2\x82z \xc0\xafq\xed\xa0\x80r\xf0\x9f", "a|z|z|q|r"},
};

static void test_folds_and_separates(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *words = split(CASES[i][0], list_text);
        g_assert_cmpstr(words, ==, CASES[i][1]);
    }
}

static void test_gives_offsets(void)
{
    g_autofree char *words = split(" Été, e\u0301 東x", list_all);
    g_assert_cmpstr(words, ==, "ete@1:1-6|e@2:8-11|東@3:12-15|x@4:15-16");
}

static void test_every_letter_equals_its_decomposed_form(void)
{
    for (gunichar code = 0x80; code < 0x30000; code++) {
        char text[8] = {0};
        if (!g_unichar_validate(code))
            continue;
        g_unichar_to_utf8(code, text);
        g_autofree char *words = split(text, list_text);
        if (!g_unichar_isalpha(code))
            continue;
        g_autofree char *decomposed = (char *)utf8proc_NFD((const uint8_t *)text);
        g_autofree char *same = split(decomposed, list_text);
        g_assert_cmpstr(words, ==, same);
    }
}

static void test_cuts_change_nothing(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 20; i++) {
            g_string_append(text, CASES[g_rand_int(random) % G_N_ELEMENTS(CASES)][0]);
            g_string_append_c(text, (char)g_rand_int_range(random, 1, 256));
            for (int run = g_rand_int_range(random, 0, round % 30 ? 80 : 12000); run > 0; run--)
                g_string_append(text, run % 97 ? "Q" : "ж");
        }
        g_autoptr(SiteWords) site = round % 3 ? site_words_new(SITE, NULL) : NULL;
        g_autofree char *whole = split_as(text->str, WORDS_WITH_MARKERS, site, list_all);

        g_autoptr(GString) pieces = g_string_new(NULL);
        g_autoptr(Words) words = words_new(WORDS_WITH_MARKERS, site, list_all, pieces);
        for (Slice rest = slice_of_buffer(text); rest.size;) {
            Slice piece = slice_first(rest, g_rand_int(random) % (round % 2 ? 3 : 150));
            g_assert_true(words_write(words, piece, NULL));
            rest = slice_from(rest, piece.size);
        }
        g_assert_true(words_finish(words, NULL));
        g_assert_cmpstr(pieces->str, ==, whole);
    }
}

static void test_fast_and_slow_paths_agree_on_ascii(void)
{
    for (char c = 1; c < 0x7f; c++) {
        char text[] = {'a', c, 'B', 0};
        g_autofree char *fast = split(text, list_all);
        g_autoptr(GString) slow = g_string_new(NULL);
        g_assert_true(
            words_split(slice_of_text(text), WORDS_WITH_WILDCARDS, NULL, list_all, slow, NULL));
        g_assert_cmpint(strcmp(fast, slow->str) != 0, ==, strchr("*?=", c) != NULL);
    }
}

static void test_keeps_site_words_whole(void)
{
    static const char *const cases[][2] = {
        {"(AT&T's) at&t, ＡＴ＆Ｔ CAT&T AT&Ts AT & T", "at&t|s|at&t|at&t|cat|t|at|ts|at|t"},
        {"C, C+, C++, C+++ C++11 C/C++ c++/cli C++/C#", "c|c|c++|c++|c++|11|c|c++|c++/cli|c++|c#"},
        {".NET (.net) example.net 使用.NET开 net", ".net|.net|example|net|使|用|.net|开|net"},
        {"L'OREAL 7782–44–7 7782-44-70 E*TRADE", "l'oreal|7782-44-7|7782|44|70|e*trade"},
        {"ג׳ורג׳ ג'ורג'", "גורג'|גורג'"},
        {"at&aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-at&t", "at|aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa|at&t"},
    };
    g_autoptr(SiteWords) site = site_words_new(SITE, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *words = split_as(cases[i][0], WORDS_PLAIN, site, list_text);
        g_assert_cmpstr(words, ==, cases[i][1]);
    }
    g_autofree char *placed = split_as("a AT&T .NET C++ b", WORDS_PLAIN, site, list_all);
    g_assert_cmpstr(placed, ==, "a@1:0-1|at&t@2:2-6|.net@3:7-11|c++@4:12-15|b@5:16-17");
    g_autofree char *wild =
        split_as("AT&T* *at&t c++* *.net", WORDS_WITH_WILDCARDS, site, list_text);
    g_assert_cmpstr(wild, ==, "at&t*|*at&t|c++*|*|net");
}

static bool list_marker(void *list, const Word *word, G_GNUC_UNUSED GError **error)
{
    if (word_is_marker(word->text) && word->text.data[word->text.size - 1] == '(')
        g_string_append_printf(list, "%s%u-", word->text.data + 1, word->position);
    else if (word_is_marker(word->text))
        g_string_append_printf(list, "%u)", word->position);
    return true;
}

static void test_marks_patterns(void)
{
    static const char *const cases[][2] = {
        {"4111111111111111, 4111 1111 1111 1111 12/25", "card(1-1)card(2-5)"},
        {"2024 5555-5555-5555-4444; 3782 822463 10005", "card(2-5)card(6-8)"},
        {"4111 1111\r\n1111\u00a01111 4111 – 1111 – 1111 – 1111", "card(1-4)card(5-8)"},
        {"卡号４１１１１１１１１１１１１１１１。", "card(3-3)"},
        {"4111 1111 1111 1112, 1111111111111117, 0.4111111111111111, 4111, 1111, 1111, 1111", ""},
        {"41111111111111110000 x4111111111111111", ""},
        {"DE89 3704 0044 0532 0130 00 GB82WEST12345698765432", "iban(1-6)iban(7-7)"},
        {"no93-8601-1117-947 MT84 MALT 0110 0001 2345 MTLC AST0 01S", "iban(1-4)iban(5-12)"},
        {"GB12 DE89 3704 0044 0532 0130 00", "iban(2-7)"},
        {"DE88 3704 0044 0532 0130 00, DE89 3704 0044 0532 0130 000, XX89 3704", ""},
        {"DE95 4111 1111 1111 1111 00", "iban(1-6)"},
        {"SSN:123-45-6789 and 123 45 6789", "ssn(2-4)ssn(6-8)"},
        {"000-45-6789, 666-45-6789, 900-45-6789, 123-00-6789, 123-45-0000, 123-45 6789", ""},
        {"123-456-7890, 1123-45-6789, 123, 45, 6789", ""},
        {"to Ann.O'Neil+x@mail.co-op.example. Next", "email(2-9)"},
        {"<a@b.com>,c_d@e.org-based é@bücher.de", "email(1-3)email(4-6)email(8-10)"},
        {"@home.com a @b.com a@b a@1.2 a@b. com", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *marked = split_as(cases[i][0], WORDS_WITH_MARKERS, NULL, list_marker);
        g_assert_cmpstr(marked, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/words/folds-and-separates", test_folds_and_separates);
    g_test_add_func("/words/gives-offsets", test_gives_offsets);
    g_test_add_func("/words/every-letter-equals-its-decomposed-form",
                    test_every_letter_equals_its_decomposed_form);
    g_test_add_func("/words/cuts-change-nothing", test_cuts_change_nothing);
    g_test_add_func("/words/fast-and-slow-paths-agree-on-ascii",
                    test_fast_and_slow_paths_agree_on_ascii);
    g_test_add_func("/words/keeps-site-words-whole", test_keeps_site_words_whole);
    g_test_add_func("/words/marks-patterns", test_marks_patterns);
    return g_test_run();
}
