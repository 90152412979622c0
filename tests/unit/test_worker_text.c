/* Plain text, what only looks like it, and HTML. */
#include "discovery/worker/utf8.h"
#include "tests/unit/worker_fixture.h"

static void assert_read(Slice bytes, const char *words, const char *type, const char *reason)
{
    g_autoptr(Result) result = read_bytes(bytes);
    assert_holds(result->text->str, words);
    g_assert_cmpstr(result->type, ==, type);
    g_assert_cmpstr(result->reason, ==, reason);
}

static void test_clean_size_agrees_with_glib(void)
{
    static const char *const pieces[] = {"a", "some plain words that fill up a block ", "é", "語",
                                         "😀"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        while (text->len < 200)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        text->str[g_rand_int_range(random, 0, 200)] = (char)g_rand_int(random);
        const char *end = NULL;
        g_utf8_validate_len(text->str, text->len, &end);

        g_assert_cmpuint(clean_text_size(slice_of_buffer(text)), ==, (size_t)(end - text->str));
    }
}

static void test_utf8_is_verbatim(void)
{
    g_autoptr(GString) large = repeated("語", 500000);
    const char *texts[] = {"", "Note: café\nDate: today\n", "GIF89a is old", "begin 6 days on\n",
                           large->str};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Result) result = read_bytes(slice_of_text(texts[i]));
        g_assert_true(result->verbatim);
        g_assert_cmpstr(result->type, ==, "text/plain");
        g_assert_null(result->reason);
    }
}

static void test_encodings_are_detected(void)
{
    static const char french[] = "Le délai de préavis a été fixé à trois mois après la réception.";
    static const char russian[] = "Договор поставки подписан обеими сторонами в прошлом году.";
    static const char japanese[] = "この契約は、両当事者が署名した日から効力を生じます。";
    static const char *const cases[][2] = {
        {french, "UTF-16"},
        {french, "UTF-16LE"},
        {french, "UTF-16BE"},
        {french, "UTF-32"},
        {french, "CP1252"},
        {russian, "UTF-16LE"},
        {russian, "CP1251"},
        {russian, "KOI8-R"},
        {japanese, "CP932"},
        {japanese, "EUC-JP"},
        {japanese, "ISO-2022-JP"},
        {"The price is £500 – it’s final. José", "CP1252"},
        {"zażółć gęślą jaźń umowa została podpisana", "CP1250"},
    };
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &USUAL_SETUP);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        size_t size = 0;
        g_autofree char *bytes =
            g_convert(cases[i][0], -1, cases[i][1], "UTF-8", NULL, &size, NULL);
        g_autoptr(Result) result = read_by(worker, slice_of(bytes, size), NULL);
        g_assert_cmpstr(result->text->str, ==, cases[i][0]);
        g_assert_null(result->reason);
    }
}

static void test_large_utf16(void)
{
    g_autoptr(GString) text = repeated("a 😀 語 ", 100000);
    size_t size = 0;
    g_autofree char *bytes = g_convert(text->str, -1, "UTF-16", "UTF-8", NULL, &size, NULL);

    g_autoptr(Result) result = read_bytes(slice_of(bytes, size));

    g_assert_true(g_string_equal(result->text, text));
}

static void test_late_accents(void)
{
    g_autoptr(GString) text = repeated("only plain letters\n", 100000);
    g_string_append(text, "Le d\xe9lai de pr\xe9"
                          "avis a \xe9t\xe9 fix\xe9 \xe0 trois mois.");
    assert_read(slice_of_buffer(text), "délai de préavis", "text/plain", NULL);
}

static void test_declared_charset(void)
{
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &USUAL_SETUP);

    g_autoptr(Result) right = read_by(worker, BYTES("\xf9\xec\xe5\xed"), "windows-1255");
    g_autoptr(Result) wrong = read_by(worker, BYTES("café"), "iso-8859-1");

    g_assert_cmpstr(right->text->str, ==, "שלום");
    g_assert_cmpstr(wrong->text->str, ==, "café");
}

static void test_flaws_lose_no_words(void)
{
    assert_read(BYTES("naïve Zoë at the caf\xe9 now"), "naïve Zoë at the café now", "text/plain",
                REASON_CORRUPT);
    assert_read(BYTES("hello\0world\0\0\0\0"), "hello world", "text/plain", NULL);
    assert_read(BYTES("a log in UTF-8, which then goes on as w\0i\0d\0e\0r\0 \0t\0"), "a log in",
                "text/plain", REASON_UNSUPPORTED);
    assert_read(BYTES("\xff\xfeo\0k\0!"), "ok", "text/plain", REASON_CORRUPT);
}

static void test_unread_content_is_an_exception(void)
{
    assert_read(BYTES("%!PS\n(word) show"), "word", "application/postscript", REASON_UNSUPPORTED);
    assert_read(BYTES("word\n=ybegin line=128 size=9 name=a\n"), "word", "text/plain",
                REASON_UNSUPPORTED);
    assert_read(BYTES("word\n-----BEGIN PGP MESSAGE-----\n"), "word", "text/plain",
                REASON_ENCRYPTED);
}

static void test_block_is_seen_across_pieces(void)
{
    /* A large file is read in pieces, and a mebibyte is a whole number of them. */
    for (size_t before = 0; before < 4; before++) {
        g_autoptr(GString) text = repeated("x", 1024 * 1024 - before * before);
        g_string_append(text, "\n-----BEGIN PGP MESSAGE-----\n");
        assert_read(slice_of_buffer(text), "x", "text/plain", REASON_ENCRYPTED);
    }
}

static void test_binary_is_unsupported(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint8_t noise[5000];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)g_rand_int(random);

    assert_read(slice_of(noise, sizeof noise), "", "application/octet-stream", REASON_UNSUPPORTED);
    assert_read(BYTES("PK\3\4\0\0 %PDF-1.4 1 0 obj"), "", "application/zip", REASON_CORRUPT);
}

static void test_html(void)
{
    g_autoptr(Result) result = read_bytes(BYTES(
        "<!DOCTYPE html><meta charset=windows-1251><title>Terms</title><style>p{color:red}</style>"
        "<p>in<b>dem</b><!-- aside -->nity caf&eacute; \xe4\xee\xeb\xe3 1 < 2</p><p>next"
        "<img alt=picture></p></body></html>trailer"));

    g_assert_null(result->reason);
    g_assert_cmpstr(result->properties->str, ==, "title=Terms\n");
    assert_holds(result->text->str, "indemnity café долг 1 < 2\n");
    assert_holds(result->text->str, "aside");
    assert_holds(result->text->str, "picture");
    assert_holds(result->text->str, "trailer");
    g_assert_null(strstr(result->text->str, "color"));
}

static void test_broken_html_hides_nothing(void)
{
    static const char *const pages[] = {
        "<html>a<!-- never closed buried",
        "<html><a class='never closed>buried</a>",
        "<html><style>p{}<p>buried</p>",
        "<html><script>x<p>buried",
        "<html>a<![CDATA[buried]]>b",
        "<html>write to <buried@example.org> now",
        "<html>a<?php buried ?>",
        "<html>a</html><html>buried</html>",
        "<html>a\x01\x0c&#0;&#xd800; buried",
        "<html>if a<b then buried",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_autoptr(Result) result = read_bytes(slice_of_text(pages[i]));
        g_test_message("%s", pages[i]);
        assert_holds(result->text->str, "buried");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/clean-size-agrees-with-glib", test_clean_size_agrees_with_glib);
    g_test_add_func("/text/utf8-is-verbatim", test_utf8_is_verbatim);
    g_test_add_func("/text/encodings-are-detected", test_encodings_are_detected);
    g_test_add_func("/text/large-utf16", test_large_utf16);
    g_test_add_func("/text/late-accents", test_late_accents);
    g_test_add_func("/text/declared-charset", test_declared_charset);
    g_test_add_func("/text/flaws-lose-no-words", test_flaws_lose_no_words);
    g_test_add_func("/text/unread-content", test_unread_content_is_an_exception);
    g_test_add_func("/text/block-across-pieces", test_block_is_seen_across_pieces);
    g_test_add_func("/text/binary-is-unsupported", test_binary_is_unsupported);
    g_test_add_func("/text/html", test_html);
    g_test_add_func("/text/broken-html-hides-nothing", test_broken_html_hides_nothing);
    return g_test_run();
}
