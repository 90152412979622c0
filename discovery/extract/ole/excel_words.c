#include "discovery/extract/ole/drawing.h"
#include "discovery/extract/ole/excel_record.h"

enum {
    HEADER = 0x14,
    FOOTER = 0x15,
    OLD_OTHER_BOOK = 0x17,
    NAME = 0x18,
    NOTE = 0x1c,
    OTHER_NAME = 0x23,
    SOURCE_RANGE = 0x51,
    SOURCE_NAME = 0x52,
    CACHED_CELLS = 0x5a,
    OBJECT = 0x5d,
    SCENARIO = 0xaf,
    PIVOT_DATA_FIELD = 0xc5,
    PIVOT_FIELD = 0xc7,
    PIVOT_ROW = 0xc8,
    PIVOT_NUMBER = 0xc9,
    PIVOT_STRING = 0xcd,
    PIVOT_TIME = 0xce,
    VIEW = 0x1a9,
    OTHER_BOOK = 0x1ae,
    CONDITION = 0x1b1,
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

void record_put_formula(const Record *record, Slice formula)
{
    enum { STRING = 0x17, EXTENDED = 0x18, ATTRIBUTE = 0x19, CHOICE = 4 };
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
    if (record->version < 8 || !formula.size || !memchr(formula.data, STRING, formula.size))
        return;
    Record inner = {
        .reader = record->reader, .scratch = record->scratch, .version = 8, .field.rest = formula};
    while (inner.field.rest.size) {
        uint32_t token = cursor_number(&inner.field, 1);
        token = token < 0x40 ? token : (token & 0x1f) | 0x20;
        Slice operand = cursor_bytes(&inner.field, sizes[token]);
        if (token == STRING)
            flow_label(record->flow, slice_of_text(record_text(&inner, 1)));
        else if (token == ATTRIBUTE && u8_at(operand, 0) & CHOICE)
            cursor_bytes(&inner.field, 2 * u16_at(operand, 1) + 2);
    }
}

static void put_name(Record *record)
{
    enum { BUILT_IN = 0x20 };
    GString *text = record->reader->text;
    record_seek(record, record->version >= 5 ? 14 : record->version == 2 ? 5 : 6);
    record_characters(record, u8_at(record->body, 3), text);
    if (u8_at(record->body, 0) & BUILT_IN || g_str_has_prefix(text->str, "_xlfn."))
        g_string_truncate(text, 0);
    record_put_formula(record, slice_first(record->field.rest, u16_at(record->body, 4)));
}

/* Control characters stand for the drive and the folders' ends (MS-XLS, VirtualPath). */
static void put_path(Record *record, size_t count_size)
{
    enum { ENCODED = 1, DRIVE = 1, OWN_SHEET = 2, ADDRESS = 5 };
    uint32_t count = cursor_number(&record->field, count_size);
    size_t unit = record->version == 8 && cursor_number(&record->field, 1) & 1 ? 2 : 1;
    unsigned code_page = unit == 2              ? CODE_PAGE_UTF16
                         : record->version == 8 ? CODE_PAGE_LATIN1
                                                : record->code_page;
    Cursor path = {.rest = cursor_bytes(&record->field, count * unit)};
    GString *text = record->reader->text;
    uint64_t first = number_at(path.rest, 0, unit), second = number_at(path.rest, unit, unit);
    if (first >= OWN_SHEET && first < ' ')
        return;
    if (first == ENCODED)
        cursor_bytes(&path, second == ADDRESS ? 3 * unit : second == DRIVE ? 2 * unit : unit);
    if (first == ENCODED && second == DRIVE) {
        uint32_t drive = cursor_number(&path, unit);
        if (g_ascii_isalpha((char)drive))
            g_string_append_printf(text, "%c:\\", (char)drive);
        else
            g_string_append(text, "\\\\");
    }
    while (path.rest.size >= unit) {
        size_t size = 0;
        while (number_at(path.rest, size, unit) >= ' ')
            size += unit;
        reader_decode(record->reader, code_page, cursor_bytes(&path, size), text);
        if (cursor_number(&path, unit))
            g_string_append_c(text, '\\');
    }
    reader_end_line(record->reader);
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
    for (record_seek(record, 4); record->field.rest.size;) {
        uint32_t kind = cursor_number(&record->field, 1);
        Slice value = cursor_bytes(&record->field, kind == STRING ? 0 : 8);
        if (kind == STRING)
            book_put_text(record->book, BOOK_NO_STYLE,
                          slice_of_text(record_text(record, record->version == 8 ? 2 : 1)));
        else if (kind == NUMBER)
            book_put_number(record->book, BOOK_NO_STYLE, double_at(value, 0));
    }
}

static void put_validation(Record *record)
{
    record_seek(record, 4);
    for (int i = 0; i < 4; i++)
        next_line(record, 2);
    uint32_t size = cursor_number(&record->field, 4) & 0xffff;
    record_put_formula(record, cursor_bytes(&record->field, size));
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

/* Its path and its sheets. A record of four bytes stands for this workbook, or for add-ins. */
static void put_other_book(Record *record)
{
    if (record->body.size <= 4)
        return;
    record_seek(record, 2);
    put_path(record, 2);
    while (record->field.rest.size)
        next_line(record, 2);
}

static void put_newer_words(Record *record)
{
    Slice body = record->body;
    switch (record->id) {
    case OTHER_HEADERS:
        for (record_seek(record, 38); record->field.rest.size;)
            book_put_margin(record->book, record_text(record, 2));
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
        put_other_book(record);
        break;
    case SOURCE_RANGE:
        record_seek(record, 6);
        put_path(record, 2);
        break;
    case SOURCE_NAME:
        next_line(record, 2);
        put_path(record, 2);
        break;
    case CONDITION: /* it ends with its two formulas */
        record_put_formula(record, rest_at(body, body.size - u16_at(body, 2) - u16_at(body, 4)));
        break;
    case VIEW:
        record_line(record, 50, 2);
        break;
    case PIVOT_DATA_FIELD:
        if (u16_at(body, 12) != 0xffff)
            record_line(record, 12, 2);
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
    flow_break(record->flow);
    if ((record->id == HEADER || record->id == FOOTER) && record->body.size)
        book_put_margin(record->book, record_text(record, record->version == 8 ? 2 : 1));
    else if (record->id == NAME || record->id == NAME + 0x200)
        put_name(record);
    else if (record->id == OTHER_NAME || record->id == OTHER_NAME + 0x200)
        record_line(record, record->version >= 5 ? 6 : record->version == 2 ? 0 : 2, 1);
    else if (record->id == OLD_OTHER_BOOK && record->version < 8)
        put_path(record, 1);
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

void record_put_cached(Record *record)
{
    if (record->id == PIVOT_FIELD || record->id == PIVOT_ROW)
        flow_break(record->flow);
    if (record->id == PIVOT_FIELD)
        record_line(record, 14, 2);
    else if (record->id == PIVOT_STRING && u16_at(record->body, 0) != 0xffff)
        book_put_text(record->book, BOOK_NO_STYLE, slice_of_text(record_text(record, 2)));
    else if (record->id == PIVOT_NUMBER)
        book_put_number(record->book, BOOK_NO_STYLE, double_at(record->body, 0));
    else if (record->id == PIVOT_TIME)
        book_put_cached_day(record->book, record->body);
}
