#include "discovery/extract/extractor.h"
#include "discovery/extract/ole/cipher.h"
#include "discovery/extract/ole/drawing.h"
#include "discovery/extract/ole/excel_cells.h"
#include "discovery/extract/ole/object.h"
#include "discovery/extract/ole/salvage.h"
#include "discovery/extract/ole/vba.h"
#include "discovery/extract/text/dib.h"

enum {
    END = 0x0a,
    PASSWORD = 0x2f,
    CODE_PAGE = 0x42,
    LAST_USER = 0x5c,
    OBJECT = 0x5d,
    IMAGE = 0x7f,
    SHEET = 0x85,
    BACKGROUND = 0xe9,
    DRAWING_GROUP = 0xeb,
    DRAWING = 0xec,
    TEXT_BOX = 0x1b6,
    START = 0x809,
    HEADER_PICTURE = 0x866,
};

enum { CIPHER_BLOCK = 1024, GRAPH = 0x680 };

/* Excel encrypts with this when a workbook is only protected against changes. */
static const char USUAL_PASSWORD[] = "VelvetSweatshop";

typedef struct {
    uint32_t offset;
    char *name;
} Sheet;

typedef struct {
    Reader *reader;
    Slice stream;
    Record record;
    Cells cells;
    GArray *sheets;
    unsigned sheets_met, images;
    unsigned depth; /* a chart's records lie within its sheet's */
    bool graph;
    bool in_drawing; /* a CONTINUE record here would carry on the drawing */
    GString *drawing, *header_drawing;
    enum { CLEAR, OBFUSCATED, ENCRYPTED } secrecy;
    Cipher cipher;
} Workbook;

static bool is_start(unsigned id)
{
    return id == START || id == 0x009 || id == 0x209 || id == 0x409;
}

static bool stays_clear(unsigned id)
{
    return is_start(id) || id == PASSWORD || id == 0xe1 || id == 0x138 ||
           (id >= 0x194 && id <= 0x196);
}

/* The cipher runs over the whole stream, but only the records' bodies are changed. */
static void decrypt(const Workbook *book, Slice stream, Slice from)
{
    g_autofree uint8_t *plain = g_memdup2(stream.data, stream.size);
    if (book->secrecy == ENCRYPTED)
        cipher_decrypt_blocks(&book->cipher, CIPHER_BLOCK, slice_of(plain, stream.size));
    for (Record record = {.stream.rest = from}; record_next(&record);) {
        uint8_t *body = (uint8_t *)record.body.data;
        size_t offset = (size_t)(body - stream.data), size = record.body.size;
        for (size_t i = record.id == SHEET ? 4 : 0; i < size && !stays_clear(record.id); i++)
            body[i] = book->secrecy == ENCRYPTED
                          ? plain[offset + i]
                          : rotate_left(body[i], 3) ^
                                rotate_left(book->cipher.secret[(offset + size + i) % 16], 2);
    }
}

static bool unlock(Workbook *book)
{
    const Record *record = &book->record;
    Slice lock = rest_at(record->body, record->version == 8 ? 2 : 0);
    book->secrecy = record->version == 8 && u16_at(record->body, 0) ? ENCRYPTED : OBFUSCATED;
    if (book->secrecy == ENCRYPTED
            ? !cipher_unlock(&book->cipher, book->reader, lock, USUAL_PASSWORD)
            : !cipher_unlock_xor(&book->cipher, book->reader, u16_at(lock, 0), u16_at(lock, 2),
                                 USUAL_PASSWORD))
        return false;
    decrypt(book, book->stream, record->stream.rest);
    return true;
}

static void add_sheet(Workbook *book, Record *record)
{
    GString *name = g_string_new(NULL);
    record_seek(record, record->version >= 5 ? 6 : 0);
    record_string(record, 1, name);
    Sheet sheet = {record->version >= 5 ? u32_at(record->body, 0) : 0, g_string_free(name, false)};
    g_array_append_val(book->sheets, sheet);
    if (record->version >= 5 && u8_at(record->body, 4) & 3)
        output_hidden(book->reader->output, HIDDEN_SHEETS);
}

static void clear_sheet(void *sheet)
{
    g_free(((Sheet *)sheet)->name);
}

static int compare_sheets(const void *a, const void *b)
{
    uint32_t first = ((const Sheet *)a)->offset, second = ((const Sheet *)b)->offset;
    return (first > second) - (first < second);
}

/* Names the next sheet, and passes over any padding before it. False if there is none. */
static bool find_sheet(Workbook *book)
{
    Cursor *stream = &book->record.stream;
    if (book->sheets_met == 0)
        g_array_sort(book->sheets, compare_sheets);
    while (book->sheets_met < book->sheets->len) {
        const Sheet *sheet = &g_array_index(book->sheets, Sheet, book->sheets_met++);
        output_line(book->reader->output, sheet->name);
        Slice declared = rest_at(book->stream, sheet->offset);
        if (!is_start(u16_at(stream->rest, 0)) && declared.size <= stream->rest.size)
            stream->rest = declared;
        if (is_start(u16_at(stream->rest, 0)))
            return true;
        if (sheet->offset)
            reader_damaged(book->reader, "one of its sheets");
    }
    return is_start(u16_at(stream->rest, 0));
}

static void set_code_page(Record *record)
{
    uint32_t number = u16_at(record->body, 0);
    if (number == 0x8000)
        record->code_page = 10000;
    else if (number > 367 && number != 0x8001 && number != CODE_PAGE_UTF16)
        record->code_page = number;
}

/* A picture outside Office Art: a sheet's background, or any before BIFF8. */
static void put_image(Workbook *book, Record *record)
{
    enum { METAFILE = 2, BITMAP = 9, METAFILE_HEADER = 8 };
    g_autoptr(GString) bytes = g_string_new(NULL);
    record_seek(record, 8);
    do
        buffer_append(bytes, record->field.rest);
    while (bytes->len < u32_at(record->body, 4) && record_continue(record));
    g_autofree char *place = g_strdup_printf("image-%u", ++book->images);
    uint32_t kind = u16_at(record->body, 0);
    Slice image = rest_at(slice_of_buffer(bytes),
                          kind == METAFILE && u16_at(record->body, 2) == 1 ? METAFILE_HEADER : 0);
    if (kind == BITMAP)
        dib_packed_child(book->reader->output, place, image);
    else if (image.size)
        output_child(book->reader->output, &(Child){.place = place}, source_of_slice(&image));
}

/* The summary, where there is one, names the same person. */
static void put_last_user(const Workbook *book, Record *record)
{
    Reader *reader = book->reader;
    size_t count_size = record->version == 8 ? 2 : 1;
    if ((reader->root && compound_lists(reader->root, "\5SummaryInformation")) ||
        number_at(record->body, 0, count_size) >= record->body.size)
        return;
    g_autoptr(GString) name = g_string_new(NULL);
    record_string(record, count_size, name);
    output_property(reader->output, "author", g_strstrip(name->str));
}

static void read_other_record(Workbook *book, Record *record)
{
    unsigned id = record->id;
    if (id == DRAWING || id == DRAWING_GROUP || (id == RECORD_CONTINUE && book->in_drawing))
        buffer_append(book->drawing, record->body);
    else if (id == HEADER_PICTURE)
        buffer_append(book->header_drawing, rest_at(record->body, 14));
    else if (id == SHEET && !book->graph)
        add_sheet(book, record);
    else if (id == LAST_USER)
        put_last_user(book, record);
    else if (id == CODE_PAGE)
        set_code_page(record);
    else if (id == IMAGE || id == BACKGROUND)
        put_image(book, record);
    else
        record_put_words(record);
    if (id != RECORD_CONTINUE)
        book->in_drawing = record->version == 8 &&
                           (id == DRAWING || id == DRAWING_GROUP || id == OBJECT || id == TEXT_BOX);
}

/* False if it is locked. */
static bool read_records(Workbook *book)
{
    Record *record = &book->record;
    while (record_next(record) && !output_is_full(book->reader->output)) {
        if (is_start(record->id)) {
            book->depth++;
            cells_start_sheet(&book->cells, record);
        } else if (record->id == END) {
            flow_finish(record->flow);
            if (--book->depth == 0 && !find_sheet(book))
                break;
        } else if (record->id == PASSWORD) {
            if (book->secrecy == CLEAR && !unlock(book))
                return false;
        } else if (!(book->graph ? cells_read_graph : cells_read)(&book->cells, record)) {
            read_other_record(book, record);
        }
    }
    if (book->depth)
        reader_damaged(book->reader, "its workbook");
    flow_finish(record->flow);
    for (; book->sheets_met < book->sheets->len; book->sheets_met++)
        output_line(book->reader->output,
                    g_array_index(book->sheets, Sheet, book->sheets_met).name);
    return true;
}

static Slice load_records(const Workbook *book, GsfInfile *storage, const char *name)
{
    Slice stream = reader_load(book->reader, storage, name);
    if (book->secrecy != CLEAR)
        decrypt(book, stream, stream);
    return stream;
}

/* A pivot table keeps a copy of its source, which may be in no sheet. */
static void put_pivot_caches(const Workbook *book)
{
    g_autoptr(GsfInfile) caches = reader_storage(book->reader, book->reader->root, "_SX_DB_CUR");
    for (int i = 0, count = caches ? gsf_infile_num_children(caches) : 0; i < count; i++) {
        const char *name = gsf_infile_name_by_index(caches, i);
        Record record = book->record;
        record.stream = (Cursor){.rest = load_records(book, caches, name ? name : "")};
        while (record_next(&record) && record.id != END)
            record_put_cached(&record);
    }
    flow_finish(book->record.flow);
}

static void put_other_streams(const Workbook *book)
{
    Reader *reader = book->reader;
    put_pivot_caches(book);
    Slice revisions = load_records(book, reader->root, "Revision Log");
    if (revisions.size)
        output_hidden(reader->output, HIDDEN_CHANGES);
    for (Record record = {.stream.rest = revisions}; record_next(&record);)
        salvage_words(reader, record.body, SALVAGE_AMONG_FIELDS);
    if (book->secrecy == CLEAR)
        salvage_words(reader, reader_load(reader, reader->root, "Ctls"), SALVAGE_AMONG_FIELDS);
    object_put_all(reader, reader->root, "MBD");
    g_autoptr(GsfInfile) macros = reader_storage(reader, reader->root, "_VBA_PROJECT_CUR");
    if (!vba_put(reader, macros) && compound_lists(reader->root, "_VBA_PROJECT")) {
        output_hidden(reader->output, HIDDEN_MACROS);
        reader_cannot_read(reader, "the macros of Excel 5 and 95");
    }
    if (book->secrecy == ENCRYPTED)
        cipher_read_bundle(&book->cipher, reader, "encryption");
}

static unsigned version_of(Slice stream)
{
    if (u16_at(stream, 0) != START)
        return 2 + u8_at(stream, 1) / 2;
    uint32_t declared = u8_at(stream, 5);
    return declared >= 6 ? 8 : declared >= 2 ? declared : u16_at(stream, 2) >= 16 ? 8 : 5;
}

static void read_excel(Reader *reader)
{
    Slice stream = reader->root ? reader_load(reader, reader->root, "Workbook")
                                : reader_keep(reader, input_map(reader->input));
    if (!stream.size)
        stream = reader_load(reader, reader->root, "Book");
    if (!is_start(u16_at(stream, 0)) || stream.size < RECORD_HEADER) {
        reader_damaged(reader, "its workbook");
        return;
    }
    g_autoptr(Flow) flow = flow_new(reader->output);
    g_autoptr(Book) shared = book_new(flow, reader->output);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GArray) sheets = g_array_new(false, false, sizeof(Sheet));
    g_array_set_clear_func(sheets, clear_sheet);
    g_autoptr(GString) shapes = g_string_new(NULL);
    g_autoptr(GString) header_shapes = g_string_new(NULL);
    Workbook book = {
        .reader = reader,
        .stream = stream,
        .record = {reader, flow, shared, scratch, version_of(stream), CODE_PAGE_WESTERN,
                   .stream.rest = stream},
        .sheets = sheets,
        .graph = u16_at(stream, 4) == GRAPH,
        .drawing = shapes,
        .header_drawing = header_shapes,
    };
    if (!read_records(&book))
        return;
    book_put_unused_strings(shared);
    g_autoptr(Drawing) drawing = drawing_new(reader, (Slice){0});
    drawing_read(drawing, slice_of_buffer(shapes));
    if (reader->root)
        put_other_streams(&book);
    drawing_put_pictures(drawing);
    drawing_read(drawing, slice_of_buffer(header_shapes));
    drawing_put_pictures(drawing);
}

static bool extract_excel(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    return reader_run(input, output, read_excel);
}

/* Before Excel 5, and from some other programs, the records stand alone in a file. */
static bool is_bare_workbook(Slice head)
{
    uint32_t size = u16_at(head, 2), kind = u16_at(head, 6);
    return is_start(u16_at(head, 0)) && size >= 4 && size <= 20 && size % 2 == 0 &&
           u8_at(head, 4) < 8 &&
           (kind == 5 || kind == 0x10 || kind == 0x20 || kind == 0x40 || kind == 0x100 ||
            kind == 0x1000);
}

static Match match_excel(const Input *input)
{
    return is_bare_workbook(input->head) || compound_holds(input, "Workbook") ||
                   compound_holds(input, "Book")
               ? MATCH_EXACT
               : MATCH_NONE;
}

const Extractor extractor_xls = {
    .name = "xls",
    .version = 2,
    .type = "application/vnd.ms-excel",
    .match = match_excel,
    .extract = extract_excel,
};
