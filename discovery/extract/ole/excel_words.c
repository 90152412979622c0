#include "discovery/extract/number_format.h"
#include "discovery/extract/ole/drawing.h"
#include "discovery/extract/ole/excel_record.h"

enum {
    HEADER = 0x14,
    FOOTER = 0x15,
    NAME = 0x18,
    NOTE = 0x1c,
    CACHED_CELLS = 0x5a,
    OBJECT = 0x5d,
    SCENARIO = 0xaf,
    PIVOT_FIELD = 0xc7,
    PIVOT_STRING = 0xcd,
    VIEW = 0x1a9,
    OTHER_BOOK = 0x1ae,
    TEXT_BOX = 0x1b6,
    LINK = 0x1b8,
    VALIDATION = 0x1be,
    LINK_TIP = 0x800,
    NAME_COMMENT = 0x894,
    OTHER_HEADERS = 0x89c,
    CHART_TEXT = 0x100d,
};

static void next_line(Record *record, size_t count_size)
{
    record_string(record, count_size, record->reader->text);
    reader_end_line(record->reader);
}

/* Codes for fonts may stand within a word; the others, such as &P for the page, part words. */
static void put_header(Record *record, size_t count_size)
{
    g_autoptr(GString) coded = g_string_new(NULL);
    GString *text = record->reader->text;
    record_string(record, count_size, coded);
    for (const char *at = coded->str; *at; at++) {
        if (*at != '&' || !at[1] || (!g_ascii_isalnum(*++at) && *at != '"')) {
            g_string_append_c(text, *at);
        } else if (*at == '"') {
            at = strchrnul(at + 1, '"');
            at -= !*at;
        } else if (g_ascii_isdigit(*at)) {
            at += MIN(strspn(at, "0123456789"), 3) - 1;
        } else if (*at == 'K') {
            at += MIN(strspn(at + 1, "0123456789ABCDEFabcdef+-"), 6);
        } else if (!strchr("BIUESXYOH", *at) && text->len) {
            g_string_append_c(text, strchr("LCR", *at) ? '\n' : ' ');
        }
    }
    reader_end_line(record->reader);
}

void record_put_formula(Record *record, Slice formula, bool always)
{
    enum {
        STRING = 0x17,
        EXTENDED = 0x18,
        ATTRIBUTE = 0x19,
        CHOICE = 4,
        CALL = 0x22,
        HYPERLINK = 359
    };
    static const uint8_t sizes[0x40] = {[1] = 4,    4,          [EXTENDED] = 5,
                                        3,          [0x1c] = 1, 1,
                                        2,          8,          7,
                                        2,          3,          4,
                                        4,          8,          6,
                                        6,          6,          2,
                                        4,          8,          4,
                                        8,          2,          2,
                                        [0x39] = 6, 6,          10,
                                        6,          10};
    if (record->version < 8 || formula.size < 4)
        return;
    GString *text = record->reader->text;
    size_t start = text->len;
    Record inner = {.reader = record->reader, .version = 8, .field.rest = formula};
    while (inner.field.rest.size) {
        uint32_t token = cursor_number(&inner.field, 1);
        token = token < 0x40 ? token : (token & 0x1f) | 0x20;
        Slice operand = cursor_bytes(&inner.field, sizes[token]);
        if (token == STRING)
            record_string(&inner, 1, text->len ? g_string_append_c(text, '\t') : text);
        else if (token == ATTRIBUTE && u8_at(operand, 0) & CHOICE)
            cursor_bytes(&inner.field, 2 * u16_at(operand, 1) + 2);
        always |= token == CALL && u16_at(operand, 1) == HYPERLINK;
    }
    if (!always)
        g_string_truncate(text, start);
}

static void put_name(Record *record)
{
    enum { BUILT_IN = 0x20 };
    GString *text = record->reader->text;
    record_seek(record, record->version >= 5 ? 14 : record->version == 2 ? 5 : 6);
    record_characters(record, u8_at(record->body, 3), text);
    if (u8_at(record->body, 0) & BUILT_IN || g_str_has_prefix(text->str, "_xlfn."))
        g_string_truncate(text, 0);
    record_put_formula(record, slice_first(record->field.rest, u16_at(record->body, 4)), true);
}

static void put_note(Record *record)
{
    output_hidden(record->reader->output, HIDDEN_COMMENTS);
    if (record->version == 8) {
        record_line(record, 8, 2); /* its author; the text is in a text box */
        return;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    do
        buffer_append(bytes, rest_at(record->body, 6));
    while (u16_at(record->stream.rest, 0) == NOTE && u16_at(record->stream.rest, 4) == 0xffff &&
           record_next(record));
    reader_line(record->reader, record->code_page, slice_of_buffer(bytes));
}

static void put_text_box(Record *record)
{
    uint32_t count = u16_at(record->body, 10), runs = u16_at(record->body, 12);
    if (!count || !record_continue(record))
        return;
    record_characters(record, count, record->reader->text);
    record->field.rest = (Slice){0};
    record_skip(record, runs);
}

/* Before BIFF8, a text box or a button has its text after its name and its macro. */
static void put_old_object(Record *record)
{
    enum { TEXT = 6, BUTTON = 7, LABEL = 14, TEXT_START = 70 };
    Slice body = record->body;
    uint32_t kind = u16_at(body, 4), at = TEXT_START;
    if (kind != TEXT && kind != BUTTON && kind != LABEL)
        return;
    if (record->version == 5 && u16_at(body, 30))
        at = (at + u8_at(body, at) + 2) & ~1U;
    record_seek(record, (at + u16_at(body, 26) + 1) & ~1U);
    record_characters(record, u16_at(body, 44), record->reader->text);
}

/* The last values seen in the cells of another workbook that formulas refer to. */
static void put_cached_cells(Record *record)
{
    enum { NUMBER = 1, STRING = 2 };
    GString *text = record->reader->text;
    for (record_seek(record, 4); record->field.rest.size; g_string_append_c(text, '\t')) {
        uint32_t kind = cursor_number(&record->field, 1);
        Slice value = cursor_bytes(&record->field, kind == STRING ? 0 : 8);
        if (kind == STRING)
            record_string(record, record->version == 8 ? 2 : 1, text);
        else if (kind == NUMBER)
            number_format_append(NULL, double_at(value, 0), false, text);
    }
}

static void put_validation(Record *record)
{
    record_seek(record, 4);
    for (int i = 0; i < 4; i++)
        next_line(record, 2);
    uint32_t size = cursor_number(&record->field, 4) & 0xffff;
    record_put_formula(record, cursor_bytes(&record->field, size), true);
}

static void put_scenario(Record *record)
{
    record_seek(record, 7);
    record_characters(record, u8_at(record->body, 4), record->reader->text);
    reader_end_line(record->reader);
    for (size_t at = 5; at <= 6; at++) /* its comment and its author */
        if (u8_at(record->body, at))
            next_line(record, 2);
    cursor_bytes(&record->field, 4 * u16_at(record->body, 0));
    for (uint32_t left = u16_at(record->body, 0); left && record->field.rest.size; left--)
        next_line(record, 2);
}

static void put_newer_words(Record *record)
{
    Slice body = record->body;
    switch (record->id) {
    case OTHER_HEADERS:
        for (record_seek(record, 38); record->field.rest.size;)
            put_header(record, 2);
        break;
    case TEXT_BOX:
        put_text_box(record);
        break;
    case LINK:
        hyperlink_put(record->reader, rest_at(body, 8));
        break;
    case LINK_TIP:
        reader_line(record->reader, CODE_PAGE_UTF16, rest_at(body, 10));
        break;
    case VALIDATION:
        put_validation(record);
        break;
    case SCENARIO:
        put_scenario(record);
        break;
    case NAME_COMMENT:
        record_seek(record, 16);
        record_characters(record, u16_at(body, 12), record->reader->text);
        record_characters(record, u16_at(body, 14), g_string_append_c(record->reader->text, '\t'));
        break;
    case OTHER_BOOK:
        for (record_seek(record, 2); body.size > 4 && record->field.rest.size;)
            next_line(record, 2);
        break;
    case VIEW:
        record_line(record, 50, 2);
        break;
    case PIVOT_FIELD:
        record_line(record, 14, 2);
        break;
    case PIVOT_STRING:
        if (u16_at(body, 0) != 0xffff)
            record_line(record, 0, 2);
        break;
    default:
        break;
    }
}

void record_put_words(Record *record)
{
    reader_end_line(record->reader);
    if ((record->id == HEADER || record->id == FOOTER) && record->body.size)
        put_header(record, record->version == 8 ? 2 : 1);
    else if (record->id == NAME || record->id == NAME + 0x200)
        put_name(record);
    else if (record->id == NOTE)
        put_note(record);
    else if (record->id == CHART_TEXT)
        record_line(record, 2, 1);
    else if (record->id == CACHED_CELLS)
        put_cached_cells(record);
    else if (record->id == OBJECT && record->version < 8)
        put_old_object(record);
    else if (record->version == 8)
        put_newer_words(record);
    reader_end_line(record->reader);
}
