#include "discovery/query/snippet.h"
#include "tests/unit/search_fixture.h"

typedef struct {
    Slice text;
    size_t piece, sent;
    bool breaks; /* at its end */
} Source;

static bool send_text(void *context, Sink sink, GError **error)
{
    Source *source = context;
    while (source->sent < source->text.size) {
        Slice piece = slice_first(slice_from(source->text, source->sent), source->piece);
        source->sent += piece.size;
        if (!sink_write(sink, piece, error))
            return false;
    }
    return !source->breaks || fail(error, FAULT_DAMAGED, "the text is damaged");
}

/* With each highlight in square brackets. */
static char *marked_snippet(const char *typed, Source *source, size_t width)
{
    g_autoptr(Query) query = query_parse(typed, NULL, NULL);
    g_autoptr(Snippet) snippet = NULL;
    assert_ok(snippet = snippet_make(query, NULL, send_text, source, width, &error));
    g_assert_true(g_utf8_validate_len(snippet->text->str, snippet->text->len, NULL));
    for (unsigned i = snippet->highlights->len; i > 0; i--) {
        Highlight highlight = g_array_index(snippet->highlights, Highlight, i - 1);
        g_string_insert_c(snippet->text, (gssize)highlight.end, ']');
        g_string_insert_c(snippet->text, (gssize)highlight.start, '[');
    }
    return g_strdup(snippet->text->str);
}

#define TEN "x x x x x x x x x x "

static void test_highlights(void)
{
    static const char *const cases[][3] = {
        {"creme", " \tLa\r\n\r\nCrème\x1b\u2028brûlée\n", "La [Crème] brûlée"},
        {"price fix*", "a price-fixing price", "a [price-fixing] price"},
        {"a W/2 b", "a x x a x b x x b", "a x x [a] x [b] x x b"},
        {"a W/3 b", "a " TEN TEN TEN "b a " TEN TEN, "…x x x x [b] [a] x x x x x x x x x…"},
        {"(a PRE/2 b) PRE/1 c", "a b b c", "[a] b [b] [c]"},
        {"(a OR z) W/1 b", "z x a b", "z x [a] [b]"},
        {"a NOT W/1 b", "a b x a", "a b x [a]"},
        {"a AND NOT (b W/1 c)", "b x c a", "b x c [a]"},
        {"c ANDANY a", "a b c", "[a] b [c]"},
        {"subject:a OR text:b OR custodian:c", "a b c", "a [b] c"},
        {"京都", "東京都の天気", "東[京都]の天気"},
        {"a W/50 b", "a " TEN TEN TEN "b", "[a] x x x x x x x … x x x x x x x [b]"},
        {"absent", "one two three four five six seven eight", "one two three four five six…"},
        {"b", "a\xff\u202e b\xe2\x82", "a\ufffd [b]\ufffd\ufffd"},
        {"a", " \n", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (size_t piece = 1; piece < 1000; piece *= 10) {
            Source source = {.text = slice_of_text(cases[i][1]), .piece = piece};
            g_autofree char *shown = marked_snippet(cases[i][0], &source, 30);
            g_assert_cmpstr(shown, ==, cases[i][2]);
        }
}

static void test_window_ends_hide_and_invent_nothing(void)
{
    /* Every cut between windows falls in a word or a pair that would match if taken alone. */
    for (size_t count = 1150; count < 1400; count += 3) {
        g_autofree char *decoys = repeated("pineapples apple pear ", count);
        g_autofree char *text = g_strconcat(decoys, TEN "apple é ", TEN, decoys, NULL);
        Source source = {.text = slice_of_text(text), .piece = count};
        g_autofree char *shown = marked_snippet("apple NOT W/2 pear", &source, 20);
        g_assert_nonnull(strstr(shown, "x [apple] é"));
    }
}

static void test_reading_stops_at_the_passage(void)
{
    g_autofree char *text = repeated("a b ", 500000);
    const char *queries[] = {"b", "size>1"};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        Source source = {.text = slice_of_text(text), .piece = 1000, .breaks = true};
        g_free(marked_snippet(queries[i], &source, 80));
        g_assert_cmpuint(source.sent, <, 50000);
    }
}

static void test_failure_of_the_source_is_passed_on(void)
{
    g_autoptr(Query) query = query_parse("absent", NULL, NULL);
    g_autofree char *text = repeated("a b ", 10000);
    Source source = {.text = slice_of_text(text), .piece = 1000, .breaks = true};
    g_autoptr(GError) error = NULL;
    g_assert_null(snippet_make(query, NULL, send_text, &source, 80, &error));
    g_assert_error(error, FAULT, FAULT_DAMAGED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/snippet/highlights", test_highlights);
    g_test_add_func("/snippet/window-ends-hide-and-invent-nothing",
                    test_window_ends_hide_and_invent_nothing);
    g_test_add_func("/snippet/reading-stops-at-the-passage", test_reading_stops_at_the_passage);
    g_test_add_func("/snippet/failure-of-the-source-is-passed-on",
                    test_failure_of_the_source_is_passed_on);
    return g_test_run();
}
