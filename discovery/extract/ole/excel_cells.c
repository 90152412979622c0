#include "discovery/extract/ole/excel_cells.h"

#include "discovery/extract/number_format.h"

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

typedef struct {
    size_t start, size; /* within `characters` */
    bool shown;
} Shared;

struct Cells {
    Reader *reader;
    GString *characters, *scratch;
    GArray *strings;     /* of Shared */
    GArray *styles;      /* the number of each one's format */
    GHashTable *formats; /* by number */
    bool from_1904;
    uint32_t row;
    uint32_t formula_style; /* of the formula whose text is to come */
};

Cells *cells_new(Reader *reader)
{
    Cells *cells = g_new0(Cells, 1);
    cells->reader = reader;
    cells->characters = g_string_new(NULL);
    cells->scratch = g_string_new(NULL);
    cells->strings = g_array_new(false, false, sizeof(Shared));
    cells->styles = g_array_new(false, false, sizeof(uint32_t));
    cells->formats = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)number_format_free);
    return cells;
}

void cells_free(Cells *cells)
{
    g_string_free(cells->characters, true);
    g_string_free(cells->scratch, true);
    g_array_unref(cells->strings);
    g_array_unref(cells->styles);
    g_hash_table_unref(cells->formats);
    g_free(cells);
}

void cells_start_sheet(Cells *cells, unsigned version)
{
    reader_end_line(cells->reader);
    if (version >= 5)
        return;
    g_array_set_size(cells->styles, 0);
    g_hash_table_remove_all(cells->formats);
}

static void read_strings(Cells *cells, Record *record)
{
    record_seek(record, 8);
    while (!record->field.overrun && (record->field.rest.size || record_continue(record))) {
        Shared string = {.start = cells->characters->len};
        if (!record->field.rest.size)
            continue;
        record_string(record, 2, cells->characters);
        string.size = cells->characters->len - string.start;
        g_array_append_val(cells->strings, string);
    }
    if (record->field.overrun && cells->strings->len <= u32_at(record->body, 4))
        reader_damaged(cells->reader, "its table of strings");
}

static void read_format(Cells *cells, Record *record)
{
    uint32_t number =
        record->version >= 5 ? u16_at(record->body, 0) : g_hash_table_size(cells->formats);
    record_seek(record, record->id == FORMAT && record->version < 5 ? 0 : 2);
    record_string(record, record->version == 8 ? 2 : 1, g_string_truncate(cells->scratch, 0));
    g_hash_table_insert(cells->formats, GUINT_TO_POINTER(number),
                        number_format_new(cells->scratch->str));
}

static void read_style(Cells *cells, const Record *record)
{
    uint32_t format = record->version >= 5 ? u16_at(record->body, 2) : u8_at(record->body, 1);
    g_array_append_val(cells->styles, format);
}

/* A cell of BIFF2 names its format itself, in the second byte of what is here its style. */
static const NumberFormat *format_of(Cells *cells, const Record *record, uint32_t style)
{
    uint32_t number =
        style < cells->styles->len ? g_array_index(cells->styles, uint32_t, style) : 0;
    number = record->version == 2 ? style >> 8 & 0x3f : number;
    NumberFormat *format = g_hash_table_lookup(cells->formats, GUINT_TO_POINTER(number));
    if (!format) {
        format = number_format_new(number_format_builtin(number));
        g_hash_table_insert(cells->formats, GUINT_TO_POINTER(number), format);
    }
    return format;
}

static GString *start_cell(Cells *cells, uint32_t row)
{
    GString *text = cells->reader->text;
    if (row != cells->row || text->len > INPUT_HEAD)
        reader_end_line(cells->reader);
    cells->row = row;
    return text->len ? g_string_append_c(text, '\t') : text;
}

static void put_number(Cells *cells, const Record *record, uint32_t style, double value)
{
    GString *text = start_cell(cells, u16_at(record->body, 0));
    if (!number_format_append(format_of(cells, record, style), value, cells->from_1904, text))
        output_hidden(cells->reader->output, HIDDEN_TEXT);
}

static void put_text(Cells *cells, const Record *record, uint32_t row, uint32_t style, Slice value)
{
    if (value.size &&
        !number_format_append_text(format_of(cells, record, style), value, start_cell(cells, row)))
        output_hidden(cells->reader->output, HIDDEN_TEXT);
}

static void put_label(Cells *cells, Record *record, uint32_t row, uint32_t style)
{
    record_string(record, record->version == 2 ? 1 : 2, g_string_truncate(cells->scratch, 0));
    put_text(cells, record, row, style, slice_of_buffer(cells->scratch));
}

static Slice show_shared(Cells *cells, uint32_t index)
{
    if (index >= cells->strings->len) {
        reader_damaged(cells->reader, "its table of strings");
        return (Slice){0};
    }
    Shared *string = &g_array_index(cells->strings, Shared, index);
    string->shown = true;
    return slice_of(cells->characters->str + string->start, string->size);
}

static double unpack(uint32_t packed)
{
    double value =
        packed & 2 ? (int32_t)packed >> 2 : double_of_bits((uint64_t)(packed & ~3U) << 32);
    return packed & 1 ? value / 100 : value;
}

static void put_truth(Cells *cells, uint32_t row, uint32_t value, bool is_error)
{
    static const char *const errors[] = {[0] = "#NULL!", [7] = "#DIV/0!", [15] = "#VALUE!",
                                         [23] = "#REF!", [29] = "#NAME?", [36] = "#NUM!"};
    const char *error = value < G_N_ELEMENTS(errors) && errors[value] ? errors[value] : "#N/A";
    g_string_append(start_cell(cells, row), is_error ? error : value ? "TRUE" : "FALSE");
}

static void put_formula(Cells *cells, Record *record, uint32_t style, Slice result)
{
    enum { TRUTH = 1, ERROR = 2 };
    uint32_t row = u16_at(record->body, 0), kind = u8_at(result, 0);
    cells->formula_style = style;
    if (u16_at(result, 6) != 0xffff)
        put_number(cells, record, style, double_at(result, 0));
    else if (kind == TRUTH || kind == ERROR)
        put_truth(cells, row, u8_at(result, 2), kind == ERROR);
    else if (row != cells->row)
        start_cell(cells, row);
    record_put_formula(record, bytes_at(record->body, 22, u16_at(record->body, 20)), false);
}

static bool read_cell(Cells *cells, Record *record, unsigned kind)
{
    Slice body = record->body;
    uint32_t row = u16_at(body, 0), style = u16_at(body, 4);
    bool oldest = record->version == 2 || (record->id == kind && kind < FORMULA);
    Slice value = rest_at(body, oldest ? 7 : 6);
    if (kind == SHARED_LABEL) {
        put_text(cells, record, row, style, show_shared(cells, u32_at(value, 0)));
    } else if (kind == NUMBER || kind == INTEGER) {
        put_number(cells, record, style, kind == NUMBER ? double_at(value, 0) : u16_at(value, 0));
    } else if (kind == PACKED || kind == MANY_PACKED) {
        for (size_t at = 4; at + 6 <= body.size; at += 6)
            put_number(cells, record, u16_at(body, at), unpack(u32_at(body, at + 2)));
    } else if (kind == LABEL || kind == RICH_LABEL) {
        record->field.rest = value;
        put_label(cells, record, row, style);
    } else if (kind == FORMULA) {
        put_formula(cells, record, style, value);
    } else if (kind == FORMULA_TEXT) {
        put_label(cells, record, cells->row, cells->formula_style);
    } else if (kind == BOOLEAN) {
        put_truth(cells, row, u8_at(value, 0), u8_at(value, 1));
    } else {
        return false;
    }
    return true;
}

bool cells_read(Cells *cells, Record *record)
{
    enum { BLANK = 0x01, ARRAY = 0x21, TABLE = 0x36, MANY_BLANK = 0xbe };
    Slice body = record->body;
    unsigned kind = record->id < 0x500 ? record->id & ~0x600U : record->id;
    if (read_cell(cells, record, kind))
        return true;
    if (kind == STRINGS)
        read_strings(cells, record);
    else if (kind == FORMAT)
        read_format(cells, record);
    else if (kind == STYLE || (kind == OLD_STYLE && record->version < 5))
        read_style(cells, record);
    else if (record->id == DATE_SYSTEM)
        cells->from_1904 = u16_at(body, 0);
    else if ((record->id == ROW + 0x200 && u8_at(body, 12) & 0x20) ||
             (kind == COLUMNS && u8_at(body, 8) & 1))
        output_hidden(cells->reader->output, HIDDEN_CELLS);
    else if (record->id == SHARED_FORMULA + 0x400)
        record_put_formula(record, rest_at(body, 10), false);
    else /* These stand among the cells of a row, and must not end its line. */
        return kind == BLANK || kind == MANY_BLANK || kind == ARRAY || kind == TABLE;
    return true;
}

bool cells_read_graph(Cells *cells, Record *record)
{
    uint32_t row = u16_at(record->body, 0);
    record_seek(record, 7);
    if (record->id == NUMBER)
        number_format_append(NULL, double_at(record->body, 7), false, start_cell(cells, row));
    else if (record->id == LABEL + 0x200 || record->id == LABEL)
        record_string(record, 1, start_cell(cells, row));
    else
        return false;
    return true;
}

void cells_finish(Cells *cells)
{
    for (unsigned i = 0; i < cells->strings->len; i++) {
        reader_end_line(cells->reader);
        if (!g_array_index(cells->strings, Shared, i).shown)
            buffer_append(cells->reader->text, show_shared(cells, i));
    }
    reader_end_line(cells->reader);
}
