#include "discovery/extract/ole/excel_cells.h"

/* Where later versions changed a record's form, they added 0x200 or 0x400 to its number. */
enum {
    INTEGER = 0x02,
    NUMBER = 0x03,
    LABEL = 0x04,
    BOOLEAN = 0x05,
    FORMULA = 0x06,
    FORMULA_TEXT = 0x07,
    ROW = 0x08,
    FORMAT = 0x1e,
    ARRAY = 0x21,
    DATE_SYSTEM = 0x22,
    OLD_STYLE = 0x43,
    COLUMNS = 0x7d,
    PACKED = 0x7e,
    MANY_PACKED = 0xbd,
    RICH_LABEL = 0xd6,
    STYLE = 0xe0,
    STRINGS = 0xfc,
    SHARED_LABEL = 0xfd,
    SHARED_FORMULA = 0xbc,
};

void cells_start_sheet(Cells *cells, const Record *record)
{
    flow_break(record->flow);
    if (record->version >= 5)
        return;
    cells->first_format = cells->formats;
    cells->first_style = cells->styles;
}

static void read_strings(Record *record)
{
    uint32_t count = 0;
    record_seek(record, 8);
    while (!record->field.overrun && (record->field.rest.size || record_continue(record))) {
        if (!record->field.rest.size)
            continue;
        book_add_string(record->book, slice_of_text(record_text(record, 2)));
        count++;
    }
    if (record->field.overrun && count <= u32_at(record->body, 4))
        reader_damaged(record->reader, "its table of strings");
}

static void add_style(Cells *cells, const Record *record, uint32_t format)
{
    book_add_style(record->book, format);
    cells->styles++;
}

/* A cell of BIFF2 names its format itself, so there each format is made a style. */
static void read_format(Cells *cells, Record *record)
{
    uint32_t number = record->version >= 5 ? u16_at(record->body, 0) : cells->formats++;
    record_seek(record, record->id == FORMAT && record->version < 5 ? 0 : 2);
    book_add_format(record->book, number, record_text(record, record->version == 8 ? 2 : 1));
    if (record->version == 2)
        add_style(cells, record, number);
}

static uint64_t style_at(const Cells *cells, const Record *record, size_t offset)
{
    return cells->first_style + (record->version == 2 ? u8_at(record->body, offset + 1) & 0x3f
                                                      : u16_at(record->body, offset));
}

static void enter_row(Cells *cells, const Record *record)
{
    if (u16_at(record->body, 0) != cells->row)
        flow_break(record->flow);
    cells->row = u16_at(record->body, 0);
}

static void put_label(Record *record, uint64_t style, size_t count_size)
{
    book_put_text(record->book, style, slice_of_text(record_text(record, count_size)));
}

static void put_formula(Record *record, uint64_t style, Slice result)
{
    enum { TRUTH = 1, ERROR = 2 };
    uint32_t kind = u8_at(result, 0);
    if (u16_at(result, 6) != 0xffff)
        book_put_number(record->book, style, double_at(result, 0));
    else if (kind == TRUTH || kind == ERROR)
        book_put_truth(record->book, u8_at(result, 2), kind == ERROR);
    record_put_formula(record, bytes_at(record->body, 22, u16_at(record->body, 20)));
}

static bool is_cell(unsigned kind)
{
    return (kind >= INTEGER && kind <= FORMULA) || kind == SHARED_LABEL || kind == PACKED ||
           kind == MANY_PACKED || kind == RICH_LABEL;
}

static void read_cell(Cells *cells, Record *record, unsigned kind)
{
    Book *book = record->book;
    bool oldest = record->version == 2 || (record->id == kind && kind < FORMULA);
    Slice value = rest_at(record->body, oldest ? 7 : 6);
    uint64_t style = cells->last_style = style_at(cells, record, 4);
    enter_row(cells, record);
    if (kind == SHARED_LABEL) {
        book_put_string(book, style, u32_at(value, 0));
    } else if (kind == NUMBER || kind == INTEGER) {
        book_put_number(book, style, kind == NUMBER ? double_at(value, 0) : u16_at(value, 0));
    } else if (kind == PACKED || kind == MANY_PACKED) {
        for (size_t at = 4; at + 6 <= record->body.size; at += 6)
            book_put_packed(book, style_at(cells, record, at), u32_at(record->body, at + 2));
    } else if (kind == FORMULA) {
        put_formula(record, style, value);
    } else if (kind == BOOLEAN) {
        book_put_truth(book, u8_at(value, 0), u8_at(value, 1));
    } else {
        record->field.rest = value;
        put_label(record, style, record->version == 2 ? 1 : 2);
    }
}

bool cells_read(Cells *cells, Record *record)
{
    enum { BLANK = 0x01, TABLE = 0x36, MANY_BLANK = 0xbe };
    Slice body = record->body;
    unsigned kind = record->id < 0x500 ? record->id & ~0x600U : record->id;
    if (is_cell(kind))
        read_cell(cells, record, kind);
    else if (kind == FORMULA_TEXT)
        put_label(record, cells->last_style, record->version == 2 ? 1 : 2);
    else if (kind == STRINGS)
        read_strings(record);
    else if (kind == FORMAT)
        read_format(cells, record);
    else if (kind == STYLE)
        add_style(cells, record, u16_at(body, 2));
    else if (kind == OLD_STYLE && (record->version == 3 || record->version == 4))
        add_style(cells, record, cells->first_format + u8_at(body, 1));
    else if (record->id == DATE_SYSTEM && u16_at(body, 0))
        book_count_from_1904(record->book);
    else if ((record->id == ROW + 0x200 && u8_at(body, 12) & 0x20) ||
             (kind == COLUMNS && u8_at(body, 8) & 1))
        output_hidden(record->reader->output, HIDDEN_CELLS);
    else if (record->id == SHARED_FORMULA + 0x400)
        record_put_formula(record, bytes_at(body, 10, u16_at(body, 8)));
    else if (kind == ARRAY)
        record_put_formula(record, bytes_at(body, 14, u16_at(body, 12)));
    else /* These stand among the cells of a row, and must not end its line. */
        return kind == BLANK || kind == MANY_BLANK || kind == TABLE;
    return true;
}

bool cells_read_graph(Cells *cells, Record *record)
{
    if (record->id != NUMBER && record->id != LABEL && record->id != LABEL + 0x200)
        return false;
    enter_row(cells, record);
    record_seek(record, 7);
    if (record->id == NUMBER)
        book_put_number(record->book, BOOK_NO_STYLE, double_at(record->body, 7));
    else
        put_label(record, BOOK_NO_STYLE, 1);
    return true;
}
