#include "discovery/index/words.h"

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

static char *split(const char *text, WordFunc *each)
{
    GString *list = g_string_new(NULL);
    g_assert_true(words_split(slice_of_text(text), WORDS_PLAIN, NULL, each, list, NULL));
    return g_string_free(list, false);
}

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
    {"\u0628\u0651\u064e \u0628\u064e\u0651", "\u0628\u064e\u0651|\u0628\u064e\u0651"},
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
        g_autofree char *whole = split(text->str, list_all);

        g_autoptr(GString) pieces = g_string_new(NULL);
        g_autoptr(Words) words = words_new(WORDS_PLAIN, NULL, list_all, pieces);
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
    return g_test_run();
}
