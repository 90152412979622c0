#include "discovery/extract/office/xlsb.h"

#include "base/fault.h"
#include "discovery/extract/bytes.h"

enum {
    ROW = 0,
    CELL_BLANK = 1,
    CELL_RK = 2,
    CELL_ERROR = 3,
    CELL_BOOLEAN = 4,
    CELL_REAL = 5,
    CELL_TEXT = 6,
    CELL_SHARED = 7,
    FORMULA_TEXT = 8,
    FORMULA_REAL = 9,
    FORMULA_BOOLEAN = 10,
    FORMULA_ERROR = 11,
    SHORT_BLANK = 12, /* these seven are as the first seven, without the column */
    SHORT_SHARED = 18,
    SHARED_STRING = 19,
    CACHED_REAL = 21,
    CACHED_TIME = 25,
    CACHED_RECORD = 33,
    FORMAT = 44,
    STYLE = 47,
    COLUMN = 60,
    CELL_RICH_TEXT = 62,
    FILE_VERSION = 128,
    CELLS_START = 145,
    CELLS_END = 146,
    SHEET_OPTIONS = 147,
    BOOK_OPTIONS = 153,
    SHEET = 156,
    CACHE_START = 179,
    CACHE_ITEMS = 189,
    CACHE_RUN = 191,
    STYLES_START = 278,
    OUTSIDE_REAL = 368,
    MARGINS = 479,
    CELL_STYLES_START = 617,
    CELL_STYLES_END = 618,
    COMMENT_TEXT = 637,
    REVISION = 3073,
};

/* How a pivot cache stores a value. */
enum { STORED_INDEX, STORED_REAL = 1, STORED_TEXT = 2, STORED_TIME = 0x20 };

enum { TOKEN_STRING = 0x17, STRING_MOST = 32767 };

typedef struct {
    Markup *markup;
    GString *pending; /* the start of a record */
    bool is_styles, in_cell_styles, in_cells;
} Reader;

bool xlsb_is_part(const Part *part)
{
    static const char *const stems[] = {"workbook",
                                        "sheet",
                                        "sharedStrings",
                                        "styles",
                                        "comments",
                                        "table",
                                        "externalLink",
                                        "pivotTable",
                                        "connections",
                                        "pivotCacheDefinition",
                                        "queryTable",
                                        "metadata",
                                        "slicer",
                                        "slicerCache",
                                        "pivotCacheRecords",
                                        "volatileDependencies",
                                        "tableSingleCells",
                                        NULL};
    const char *base = part_base_name(part);
    g_autofree char *stem = g_strndup(base, strcspn(base, "0123456789."));
    return g_str_has_prefix(part->name, "xl/") && g_strv_contains(stems, stem);
}

static char *decode(Slice units)
{
    GString *text = g_string_sized_new(units.size / 2);
    for (size_t at = 0; at + 2 <= units.size; at += 2) {
        gunichar unit = (gunichar)number_at(units, at, 2),
                 low = (gunichar)number_at(units, at + 2, 2);
        if (unit >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
            unit = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
            at += 2;
        }
        g_string_append_unichar(text, unit ? unit : ' ');
    }
    return g_string_free(text, false);
}

/* Takes a string off `rest`. One that is absent is empty. */
static char *take_text(Slice *rest)
{
    uint64_t count = number_at(*rest, 0, 4), size = count == UINT32_MAX ? 0 : count * 2;
    Slice units = bytes_at(*rest, 4, size);
    *rest = bytes_at(*rest, 4 + size, SIZE_MAX);
    return decode(units);
}

static bool is_legible(Slice units)
{
    for (size_t at = 0; at < units.size; at += 2) {
        gunichar unit = (gunichar)number_at(units, at, 2);
        bool surrogate = unit >> 11 == 0xd800 >> 11;
        if (!g_unichar_isprint(unit) && !surrogate && (unit < '\t' || unit > '\r'))
            return false;
    }
    return true;
}

/* Some 800 kinds of record share two ways of writing a string: as a field, and in a formula. */
static void put_strings(Markup *markup, Slice record)
{
    for (size_t at = 0; at + 4 < record.size; at++) {
        bool token = record.data[at] == TOKEN_STRING && number_at(record, at + 1, 2);
        size_t count = token ? number_at(record, at + 1, 2) : number_at(record, at, 4);
        size_t start = at + (token ? 3 : 4);
        Slice units = bytes_at(record, start, count * 2);
        if (count < 2 || count > STRING_MOST || units.size < count * 2 || !is_legible(units))
            continue;
        g_autofree char *text = decode(units);
        if (!g_str_has_prefix(text, "rId") && !g_str_has_prefix(text, "_xl"))
            markup_label(markup, text);
        at = start + units.size - 1;
    }
}

/* `cell` starts with the style. */
static void put_cell(Markup *markup, unsigned type, Slice cell)
{
    uint64_t style = number_at(cell, 0, 3);
    Slice value = rest_at(cell, type == CELL_RICH_TEXT ? 5 : 4);
    if (type == CELL_RK) {
        book_put_packed(markup->book, style, u32_at(value, 0));
    } else if (type == CELL_REAL || type == FORMULA_REAL) {
        book_put_number(markup->book, style, double_at(value, 0));
        value = rest_at(value, sizeof(double));
    } else if (type == CELL_SHARED) {
        book_put_string(markup->book, style, number_at(value, 0, 4));
    } else if (type == CELL_BOOLEAN || type == FORMULA_BOOLEAN) {
        book_put_truth(markup->book, u8_at(value, 0), false);
    } else if (type == CELL_ERROR || type == FORMULA_ERROR) {
        book_put_truth(markup->book, u8_at(value, 0), true);
    } else if (type != CELL_BLANK) {
        g_autofree char *text = take_text(&value);
        book_put_text(markup->book, style, slice_of_text(text));
    }
    if (type >= FORMULA_TEXT && type <= FORMULA_ERROR)
        put_strings(markup, rest_at(value, type >= FORMULA_BOOLEAN ? 7 : 6));
}

static void add_shared_string(Markup *markup, Slice record)
{
    enum { HAS_PHONETICS = 2 };
    Slice rest = rest_at(record, 1);
    g_autofree char *text = take_text(&rest);
    book_add_string(markup->book, slice_of_text(text));
    if (number_at(record, 0, 1) & HAS_PHONETICS)
        put_strings(markup, rest);
}

static void list_sheet(Markup *markup, Slice record)
{
    Slice rest = rest_at(record, 8);
    g_autofree char *relation = take_text(&rest);
    g_autofree char *name = take_text(&rest);
    markup_list(markup, slice_of_text(relation), name);
    if (number_at(record, 0, 4))
        output_hidden(markup->output, HIDDEN_SHEETS);
}

static void put_margins(Markup *markup, Slice rest)
{
    while (rest.size) {
        g_autofree char *text = take_text(&rest);
        book_put_margin(markup->book, text);
    }
}

static void put_comment(Markup *markup, Slice rest)
{
    g_autofree char *text = take_text(&rest);
    output_hidden(markup->output, HIDDEN_COMMENTS);
    flow_text(markup->flow, slice_of_text(text), WORDING_KEPT);
    flow_break(markup->flow);
}

static void add_cache_field(Markup *markup, Slice record)
{
    enum { HAS_TIMES = 4, HAS_TEXT = 8, IS_NUMERIC = 0x40 };
    uint64_t flags = number_at(record, 0, 2);
    char stored = STORED_TEXT;
    if (number_at(record, 2, 4))
        stored = STORED_INDEX;
    else if (flags & IS_NUMERIC)
        stored = STORED_REAL;
    else if ((flags & (HAS_TIMES | HAS_TEXT)) == HAS_TIMES)
        stored = STORED_TIME;
    g_string_append_c(markup->cache_fields, stored);
}

static void take_cached_value(Markup *markup, uint64_t stored, Slice *rest)
{
    if (stored == STORED_TEXT) {
        g_autofree char *text = take_text(rest);
        book_put_text(markup->book, BOOK_NO_STYLE, slice_of_text(text));
        return;
    }
    if (stored == STORED_REAL)
        book_put_number(markup->book, BOOK_NO_STYLE, double_at(*rest, 0));
    else if (stored == STORED_TIME)
        book_put_cached_day(markup->book, *rest);
    *rest = rest_at(*rest, stored == STORED_INDEX ? 4 : 8);
}

static void put_cached_record(Markup *markup, Slice rest)
{
    for (size_t i = 0; i < markup->cache_fields->len && rest.size; i++)
        take_cached_value(markup, (uint8_t)markup->cache_fields->str[i], &rest);
    put_strings(markup, rest);
    flow_break(markup->flow);
}

static void put_cached_run(Markup *markup, Slice record)
{
    uint64_t stored = number_at(record, 0, 2);
    if (stored == STORED_REAL || stored == STORED_TEXT || stored == STORED_TIME)
        for (Slice rest = rest_at(record, 6); rest.size;)
            take_cached_value(markup, stored, &rest);
    flow_break(markup->flow);
}

static void read_style_record(Reader *reader, unsigned type, Slice record)
{
    Book *book = reader->markup->book;
    if (type == FORMAT) {
        Slice rest = rest_at(record, 2);
        g_autofree char *code = take_text(&rest);
        book_add_format(book, number_at(record, 0, 2), code);
    } else if (type == STYLE && reader->in_cell_styles) {
        book_add_style(book, number_at(record, 2, 2));
    } else if (type == CELL_STYLES_START || type == CELL_STYLES_END) {
        reader->in_cell_styles = type == CELL_STYLES_START;
    }
}

static void read_other_record(Markup *markup, unsigned type, Slice record)
{
    switch (type) {
    case ROW:
        flow_break(markup->flow);
        if (number_at(record, 11, 1) & 0x10)
            output_hidden(markup->output, HIDDEN_CELLS);
        break;
    case COLUMN:
        if (number_at(record, 16, 1) & 1)
            output_hidden(markup->output, HIDDEN_CELLS);
        break;
    case SHARED_STRING:
        add_shared_string(markup, record);
        break;
    case BOOK_OPTIONS:
        if (number_at(record, 0, 1) & 1)
            book_count_from_1904(markup->book);
        break;
    case SHEET:
        list_sheet(markup, record);
        break;
    case MARGINS:
        put_margins(markup, rest_at(record, 2));
        break;
    case COMMENT_TEXT:
        put_comment(markup, rest_at(record, 1));
        break;
    case CACHE_START:
        g_string_truncate(markup->cache_fields, 0);
        put_strings(markup, record);
        break;
    case CACHE_ITEMS:
        add_cache_field(markup, record);
        break;
    case CACHE_RUN:
        put_cached_run(markup, record);
        break;
    case CACHED_RECORD:
        put_cached_record(markup, record);
        break;
    case CACHED_REAL:
    case CACHED_TIME:
        take_cached_value(markup, type == CACHED_REAL ? STORED_REAL : STORED_TIME, &record);
        break;
    case OUTSIDE_REAL:
        book_put_number(markup->book, BOOK_NO_STYLE, double_at(record, 4));
        break;
    case FILE_VERSION:
    case REVISION:
    case SHEET_OPTIONS:
        break;
    default:
        put_strings(markup, record);
    }
}

static void read_record(Reader *reader, unsigned type, Slice record)
{
    reader->is_styles |= type == STYLES_START;
    if (type == CELLS_START || type == CELLS_END)
        reader->in_cells = type == CELLS_START;
    else if (reader->is_styles)
        read_style_record(reader, type, record);
    else if ((type >= CELL_BLANK && type <= FORMULA_ERROR) || type == CELL_RICH_TEXT)
        put_cell(reader->markup, type, rest_at(record, 4));
    else if (reader->in_cells && type >= SHORT_BLANK && type <= SHORT_SHARED)
        put_cell(reader->markup, type - SHORT_BLANK + CELL_BLANK, record);
    else
        read_other_record(reader->markup, type, record);
}

/* Seven bits a byte, for as long as the eighth is set. */
static bool take_number(Slice *rest, size_t most, unsigned *number)
{
    *number = 0;
    for (size_t i = 0; i < rest->size; i++) {
        *number |= (rest->data[i] & 0x7fU) << (7 * i);
        if (rest->data[i] < 0x80 || i + 1 == most) {
            *rest = slice_from(*rest, i + 1);
            return true;
        }
    }
    return false;
}

static bool take_records(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    Reader *reader = context;
    buffer_append(reader->pending, bytes);
    Slice unread = slice_of_buffer(reader->pending), rest = unread;
    unsigned type = 0, size = 0;
    while (take_number(&rest, 2, &type) && take_number(&rest, 4, &size) && size <= rest.size) {
        if (!output_is_full(reader->markup->output))
            read_record(reader, type, slice_first(rest, size));
        unread = rest = slice_from(rest, size);
    }
    if (unread.size < reader->pending->len)
        g_string_erase(reader->pending, 0, (gssize)(reader->pending->len - unread.size));
    return true;
}

bool xlsb_read(Markup *markup, Source records, GError **error)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    Reader reader = {.markup = markup, .pending = pending};
    bool whole = source_stream(records, (Sink){take_records, &reader}, error);
    flow_finish(markup->flow);
    return whole && (pending->len == 0 || fail(error, FAULT_DAMAGED, "a record is cut short"));
}
