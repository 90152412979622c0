#include "tests/unit/worker_fixture.h"

#define FROM "From: a@example.org\nTo: b@example.org\n"
#define MIXED FROM "Content-Type: multipart/mixed; boundary=b\n\n"
#define INNER "Subject:   oddly  spaced\r\nFrom: c@example.org\n\r\ninner words\r\n"

static const char MESSAGE[] =
    "X-Odd-First: case 77\n"
    "From: =?iso-8859-1?q?Ren=E9?= <r@example.org>\n"
    "Bcc: hidden@example.org\n"
    "Subject: =?utf-8?b?w5xiZXI=?=\n two lines\n"
    "Date: Fri, 15 Mar 2019 10:30:00 +0100\n"
    "Content-Type: multipart/mixed; boundary=b\n\nprologue\n"
    "--b\nContent-Type: multipart/alternative; boundary=c\n\n"
    "--c\nContent-Type: text/plain; charset=iso-8859-1\n"
    "Content-Transfer-Encoding: quoted-printable\n\nplain D=FCssel=\ndorf\n"
    "--c\nContent-Type: text/html; charset=windows-1252\n\n<p>only <i>h</i>ere caf\xe9</p>\n--c--\n"
    "--b\nContent-Type: text/plain; charset=koi8-r; name*=utf-8''%C3%A9.txt\n"
    "Content-Transfer-Encoding: base64\n\nAAH/DQo=\n"
    "--b\nContent-Type: message/rfc822\n\n" INNER "\n--b--\nepilogue\n";

static void test_whole_message(void)
{
    g_autoptr(Result) result = read_bytes(BYTES(MESSAGE));

    g_assert_cmpstr(result->type, ==, "message/rfc822");
    g_assert_null(result->reason);
    g_assert_cmpstr(timestamp_text(result->date).text, ==, "2019-03-15T09:30:00Z");
    /* If the mail hash changes, new copies no longer meet those that were read before. */
    g_assert_cmpstr(result->properties->str, ==,
                    "from=René <r@example.org>\nfromdomain=example.org\ndomain=example.org\n"
                    "bcc=hidden@example.org\nbccdomain=example.org\nsubject=Über two lines\n"
                    "bodyspan=116-134 134-155 155-164 164-174\n"
                    "mailhash=fff1bcb02a00e5c4e08a9882fb2a0614e4bd6b0123c1ba6b30f3970f818f32af\n");
    const char *words[] = {"Subject: Über", "plain Düsseldorf", "only here café",
                           "prologue",      "epilogue",         "case 77"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        assert_holds(result->text->str, words[i]);
    g_assert_cmpstr(result->children->str, ==, "2 é.txt koi8-r\n3 attachment-3.eml -\n");
    assert_child(result, 0, BYTES("\0\1\xff\r\n"));
    assert_child(result, 1, BYTES(INNER));
}

static void test_large_attachment(void)
{
    g_autoptr(GString) content = repeated("\xfe large", 300001);
    g_autofree char *encoded = g_base64_encode((const uint8_t *)content->str, content->len);
    g_autofree char *mail = g_strconcat("From someone\n" MIXED "--b\nContent-Type: image/png\n"
                                        "Content-Transfer-Encoding: base64\n\n",
                                        encoded, "\n--b--\n", NULL);

    g_autoptr(Result) result = read_bytes(slice_of_text(mail));

    g_assert_null(result->reason);
    assert_child(result, 0, slice_of_buffer(content));
}

static void test_date_is_never_today(void)
{
    g_autoptr(Result) received = read_bytes(BYTES("Received: by b; 2 Jan 2020 03:04:05 +0000\n"
                                                  "Received: by a; 1 Jan 2020 00:00:00 +0000\n"
                                                  "Date: soon\n" FROM "\nbody"));
    g_autoptr(Result) none = read_bytes(BYTES(FROM "\nbody"));

    g_assert_cmpstr(timestamp_text(received->date).text, ==, "2020-01-02T03:04:05Z");
    g_assert_cmpint(none->date, ==, TIMESTAMP_UNKNOWN);
}

static void test_odd_mail_hides_nothing(void)
{
    static const char *const cases[][2] = {
        {"\xef\xbb\xbf\r\n" FROM "\nburied", NULL},
        {FROM "Subject: buried\n", NULL},
        {FROM "Subject: buried and cut sho", REASON_CORRUPT},
        {FROM "Content-Type: text/plain; format=flowed; delsp=yes\n\nbur \r\nied", NULL},
        {MIXED "--b\nNote: buried\n\n--b--\n", NULL},
        {FROM "Subject: x\nno gap before buried\n\nmore", REASON_CORRUPT},
        {MIXED "--b\nno gap before buried\n--b--\n", REASON_CORRUPT},
        {MIXED "--other\n\nburied\n--other--\n", REASON_CORRUPT},
        {MIXED "--b\n\nburied and cut sho", REASON_CORRUPT},
        {FROM "Content-Type: multipart/mixed\n\n--b\n\nburied\n--b--\n", REASON_CORRUPT},
        {FROM "Content-Transfer-Encoding: base64\n\nYQ==\n-- \nburied\n", REASON_CORRUPT},
        {FROM "Content-Transfer-Encoding: x-rot13\n\nburied", REASON_UNSUPPORTED},
        {FROM "Subject: buried\nContent-Type: application/pkcs7-mime\n\nx", REASON_ENCRYPTED},
        {FROM "\nburied\n-----BEGIN PGP MESSAGE-----\n", REASON_ENCRYPTED},
        {FROM "Content-Type: multipart/encrypted; boundary=b\n\n--b\n\nburied\n--b--\n",
         REASON_ENCRYPTED},
    };
    g_autoptr(Worker) worker = worker_new(g_get_tmp_dir(), &USUAL_SETUP);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Result) result = read_by(worker, slice_of_text(cases[i][0]), NULL);
        g_test_message("case %zu", i);
        g_assert_cmpstr(result->type, ==, "message/rfc822");
        assert_holds(result->text->str, "buried");
        g_assert_cmpstr(result->reason, ==, cases[i][1]);
    }
}

static void test_raw_header_takes_body_charset(void)
{
    g_autoptr(Result) result = read_bytes(
        BYTES(FROM "Subject: \xe4\xee\xeb\xe3\nContent-Type: text/plain; charset=cp1251\n\nx"));

    assert_holds(result->properties->str, "subject=долг\n");
}

static void test_mangled(void)
{
    assert_survives_mangling(BYTES(MESSAGE));
}

static char *properties_without_to(const char *people, const char *more)
{
    g_autofree char *message = g_strconcat(
        "To: ", people, more, "\nDate: Fri, 15 Mar 2019 10:30:00 +0100\n\nwords\n", NULL);
    g_autoptr(Result) result = read_bytes(slice_of_text(message));
    g_autoptr(GRegex) lines =
        g_regex_new("^(to|bodyspan|language)=.*$", G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(lines, result->properties->str, -1, 0, "", 0, NULL);
}

/* A closing comma names nobody, and leaves the list to GMime. */
static void test_plain_addresses(void)
{
    static const char *const lists[] = {
        "A.b+c@Example.ORG",
        "Ann O'Neil-Lee <ann_lee@a-b.example>,\r\n\t<bo@192.0.2.1> , cy@example",
        "\"Lee, Ann <not@this.example>; (x):\" <ann@example.org>",
        "ann@xn--bcher-kva.example",
        "ann@example.org bo@example.com",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *plain = properties_without_to(lists[i], "");
        g_autofree char *parsed = properties_without_to(lists[i], ",");
        assert_holds(plain, "todomain=");
        assert_holds(plain, "mailhash=");
        g_assert_cmpstr(plain, ==, parsed);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mail/whole-message", test_whole_message);
    g_test_add_func("/mail/large-attachment", test_large_attachment);
    g_test_add_func("/mail/date-is-never-today", test_date_is_never_today);
    g_test_add_func("/mail/odd-mail-hides-nothing", test_odd_mail_hides_nothing);
    g_test_add_func("/mail/raw-header-takes-body-charset", test_raw_header_takes_body_charset);
    g_test_add_func("/mail/mangled", test_mangled);
    g_test_add_func("/mail/plain-addresses", test_plain_addresses);
    return g_test_run();
}
