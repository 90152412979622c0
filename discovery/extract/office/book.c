#include "discovery/extract/office/book.h"

#include "base/text_tree.h"
#include "discovery/extract/bytes.h"
#include "discovery/extract/number_format.h"

enum { DAY = 24 * 60 * 60, SERIAL_OF_1970 = 25569, SERIAL_OF_1904 = 1462, SERIAL_OF_MARCH = 61 };

enum { REPEATED_MOST = 2000 };

typedef struct {
    size_t start, size;
    bool used;
} String;

struct Book {
    Flow *flow;
    Output *output;
    bool from_1904;
    GString *characters;
    GArray *strings;
    GTree *formats; /* by id */
    GArray *styles; /* the id of each one's format */
    GTree *named_styles;
    NumberFormat *chart_format;
    GString *cell;
};

static int compare_ids(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

Book *book_new(Flow *flow, Output *output)
{
    Book *book = g_new(Book, 1);
    *book = (Book){
        .flow = flow,
        .output = output,
        .characters = g_string_new(NULL),
        .strings = g_array_new(false, false, sizeof(String)),
        .formats = g_tree_new_full(compare_ids, NULL, NULL, (GDestroyNotify)number_format_free),
        .styles = g_array_new(false, false, sizeof(unsigned)),
        .named_styles = text_tree_new(NULL),
        .cell = g_string_new(NULL),
    };
    return book;
}

void book_free(Book *book)
{
    g_string_free(book->characters, true);
    g_array_unref(book->strings);
    g_tree_unref(book->formats);
    g_array_unref(book->styles);
    g_tree_unref(book->named_styles);
    number_format_free(book->chart_format);
    g_string_free(book->cell, true);
    g_free(book);
}

void book_count_from_1904(Book *book)
{
    book->from_1904 = true;
}

void book_add_string(Book *book, Slice text)
{
    String string = {.start = book->characters->len, .size = text.size};
    g_array_append_val(book->strings, string);
    buffer_append(book->characters, text);
}

void book_add_format(Book *book, uint64_t id, const char *code)
{
    g_tree_insert(book->formats, GUINT_TO_POINTER((unsigned)id), number_format_new(code));
}

void book_add_style(Book *book, uint64_t format_id)
{
    unsigned id = (unsigned)format_id;
    if (!g_tree_lookup(book->formats, GUINT_TO_POINTER(id)))
        book_add_format(book, id, number_format_builtin(id));
    g_array_append_val(book->styles, id);
}

void book_set_chart_format(Book *book, const char *code)
{
    number_format_free(book->chart_format);
    book->chart_format = number_format_new(code);
}

uint64_t book_add_code(Book *book, const char *code)
{
    unsigned style = book->styles->len;
    book_add_format(book, style, code);
    book_add_style(book, style);
    return style;
}

void book_name_style(Book *book, const char *name, uint64_t style)
{
    if (style != BOOK_NO_STYLE)
        g_tree_insert(book->named_styles, g_strdup(name), GUINT_TO_POINTER((unsigned)style));
}

uint64_t book_named_style(const Book *book, const char *name)
{
    void *style = NULL;
    return g_tree_lookup_extended(book->named_styles, name, NULL, &style) ? GPOINTER_TO_UINT(style)
                                                                          : BOOK_NO_STYLE;
}

static const NumberFormat *format_of(const Book *book, uint64_t style)
{
    if (style >= book->styles->len)
        return style == BOOK_CHART_STYLE ? book->chart_format : NULL;
    return g_tree_lookup(book->formats,
                         GUINT_TO_POINTER(g_array_index(book->styles, unsigned, style)));
}

static void put_cell(Book *book, bool concealed)
{
    if (concealed)
        output_hidden(book->output, HIDDEN_CELLS);
    g_string_append_c(book->cell, '\t');
    flow_text(book->flow, slice_of_buffer(book->cell), WORDING_KEPT);
    g_string_truncate(book->cell, 0);
}

void book_put_text(Book *book, uint64_t style, Slice text)
{
    if (text.size)
        put_cell(book, !number_format_append_text(format_of(book, style), text, book->cell));
}

static Slice text_of(const Book *book, const String *string)
{
    return slice_of(book->characters->str + string->start, string->size);
}

void book_put_string(Book *book, uint64_t style, uint64_t index)
{
    if (index >= book->strings->len) {
        output_reason(book->output, REASON_CORRUPT, "the text of some cells is missing");
        return;
    }
    String *string = &g_array_index(book->strings, String, index);
    /* Else a small file could repeat one long string into gigabytes. */
    if (!string->used || string->size <= REPEATED_MOST)
        book_put_text(book, style, text_of(book, string));
    string->used = true;
}

void book_put_unused_strings(Book *book)
{
    for (unsigned i = 0; i < book->strings->len; i++) {
        const String *string = &g_array_index(book->strings, String, i);
        if (!string->used) {
            flow_text(book->flow, text_of(book, string), WORDING_KEPT);
            flow_break(book->flow);
        }
    }
}

void book_put_number(Book *book, uint64_t style, double number)
{
    bool shown = number_format_append(format_of(book, style), number, book->from_1904, book->cell);
    put_cell(book, !shown && number != 0);
}

/* A whole number or the top of a double, perhaps in hundredths. */
void book_put_packed(Book *book, uint64_t style, uint32_t packed)
{
    double number =
        packed & 2 ? (int32_t)packed >> 2 : double_of_bits((uint64_t)(packed & ~3U) << 32);
    book_put_number(book, style, packed & 1 ? number / 100 : number);
}

void book_put_truth(Book *book, unsigned value, bool is_error)
{
    static const char *const errors[] = {[0] = "#NULL!", [7] = "#DIV/0!", [15] = "#VALUE!",
                                         [23] = "#REF!", [29] = "#NAME?", [36] = "#NUM!"};
    const char *error = value < G_N_ELEMENTS(errors) && errors[value] ? errors[value] : "#N/A";
    g_string_append(book->cell, is_error ? error : value ? "TRUE" : "FALSE");
    put_cell(book, false);
}

void book_put_cached_day(Book *book, Slice time)
{
    g_string_printf(book->cell, "%04u-%02u-%02u", u16_at(time, 0), u16_at(time, 2), u8_at(time, 4));
    put_cell(book, false);
}

void book_put_number_text(Book *book, uint64_t style, const char *number)
{
    char *end = NULL;
    double value = g_ascii_strtod(number, &end);
    if (end > number && text_is_blank(slice_of_text(end)))
        book_put_number(book, style, value);
    else
        book_put_text(book, BOOK_NO_STYLE, slice_of_text(number));
}

GDateTime *iso_time_parse(const char *text)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    g_autofree char *full = g_strconcat(bare, strchr(bare, 'T') ? "" : "T00:00:00", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    return g_date_time_new_from_iso8601(full, utc);
}

void book_put_time_text(Book *book, uint64_t style, const char *iso_time)
{
    g_autoptr(GDateTime) time = format_of(book, style) ? iso_time_parse(iso_time) : NULL;
    if (!time) {
        book_put_text(book, BOOK_NO_STYLE, slice_of_text(iso_time));
        return;
    }
    double seconds = (double)g_date_time_to_unix(time) + g_date_time_get_microsecond(time) / 1e6;
    double serial = seconds / DAY + SERIAL_OF_1970;
    if (book->from_1904 && serial >= SERIAL_OF_1904)
        serial -= SERIAL_OF_1904;
    else if (serial >= 1 && serial < SERIAL_OF_MARCH) /* Excel counts a 29 February 1900 */
        serial--;
    book_put_number(book, style, serial);
}

/* What follows the code that starts at `code`, just after its ampersand. */
static const char *skip_margin_code(const char *code, GString *words)
{
    enum { COLOUR_SIZE = 6 };
    if (*code == '"') {
        const char *end = strchr(code + 1, '"');
        return end ? end + 1 : code + 1;
    }
    if (g_ascii_isdigit(*code))
        return code + 1 + g_ascii_isdigit(code[1]);
    if (*code == 'K')
        return code + 1 + strnlen(code + 1, COLOUR_SIZE);
    if (*code == '&')
        g_string_append_c(words, '&');
    else if (!g_ascii_isalpha(*code))
        return code;
    else if (!strchr("BIUESXYOH", *code))
        g_string_append_c(words, strchr("LCR", *code) ? '\n' : ' ');
    return code + 1;
}

void book_put_margin(Book *book, const char *text)
{
    g_autoptr(GString) words = g_string_new(NULL);
    while (*text) {
        if (*text == '&')
            text = skip_margin_code(text + 1, words);
        else
            g_string_append_c(words, *text++);
    }
    flow_label(book->flow, slice_of_buffer(words));
}

/* Takes what the quotation mark at `*at` encloses. Within it, the mark is doubled. */
static Slice take_quoted(const char **at)
{
    const char mark = **at, *start = *at + 1, *end = strchrnul(start, mark);
    while (end[0] && end[1] == mark)
        end = strchrnul(end + 2, mark);
    *at = *end ? end + 1 : end;
    return slice_of(start, (size_t)(end - start));
}

/* Another file is 'C:\[a.xls]Sheet'!A1 or [a.xls]Sheet!A1; in OpenDocument, 'a.ods'#$Sheet.A1. */
void book_put_formula(Book *book, const char *formula)
{
    for (const char *at = formula; (at = strpbrk(at, "\"'["));) {
        if (*at == '"') {
            flow_label(book->flow, take_quoted(&at));
        } else if (*at == '\'') {
            Slice name = take_quoted(&at);
            if (*at == '#' || (*at == '!' && slice_holds(name, ".")))
                flow_link(book->flow, name);
        } else {
            Slice name = slice_of(at, 1 + strcspn(at + 1, "\"'[!(),;:"));
            at += name.size;
            if (*at == '!' && slice_holds(name, "."))
                flow_link(book->flow, name);
        }
    }
}
