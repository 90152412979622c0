#include "base/sheet.h"

#include "base/encoding.h"

#include <inttypes.h>

#define MONTH "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"

static bool is_taken_for_more_than_text(const char *text)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new("^[\\s\\p{Z}]*+([-=+@'＝＋－＠]|(true|false|#[a-z/0]+[!?]?)$|"
                                      "(?=\\D*+\\d)([-\\d\\s.,:/+%()\\p{Sc}]|(?<=\\d)e|[ap]m|" MONTH
                                      ")++$)",
                                      G_REGEX_CASELESS, 0, NULL));
    return g_regex_match(pattern, text, 0, NULL);
}

void sheet_put_text(GString *row, const char *text)
{
    g_autofree char *plain = escape_terminal(text ? text : "");
    g_string_append(row, is_taken_for_more_than_text(plain) ? "\"'" : "\"");
    for (const char *at = plain; *at; at++)
        g_string_append_len(row, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    g_string_append(row, "\",");
}

void sheet_put_number(GString *row, int64_t number)
{
    g_string_append_printf(row, "%" PRId64 ",", number);
}

void sheet_end_row(GString *row)
{
    g_string_append(g_string_truncate(row, row->len - 1), "\r\n");
}
