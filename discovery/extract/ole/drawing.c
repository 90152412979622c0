#include "discovery/extract/ole/drawing.h"

#include "discovery/extract/ole/inflate.h"
#include "discovery/extract/text/dib.h"

enum {
    PROPERTIES = 0xf00b,
    MORE_PROPERTIES = 0xf122,
    BLIP_EMF = 0xf01a,
    BLIP_DIB = 0xf01f,
    BLIP_TIFF = 0xf029,
    BLIP_LAST = 0xf02a,
};

enum {
    WORD_ART = 0xc0,
    PICTURE = 0x104,
    PICTURE_NAME = 0x105,
    OBJECT_ID = 0x10b,
    FILL_PICTURE = 0x186,
    DESCRIPTION = 0x381,
    LINK = 0x382,
    TOOLTIP = 0x38d,
};

enum { CLASS_ID = 16, ENTRY_SIZE = 36, METAFILE_HEADER = 34 };

typedef struct {
    Slice record;  /* and all that follows it */
    bool preview;  /* of an embedded object */
    bool ordinary; /* some other shape shows it */
} Picture;

struct Drawing {
    Reader *reader;
    Slice delayed;
    GArray *pictures;
    unsigned count; /* put out before */
    unsigned object_shapes;
};

Drawing *drawing_new(Reader *reader, Slice delayed)
{
    Drawing *drawing = g_new(Drawing, 1);
    *drawing = (Drawing){reader, delayed, g_array_new(false, false, sizeof(Picture)), 0, 0};
    return drawing;
}

void drawing_free(Drawing *drawing)
{
    g_array_unref(drawing->pictures);
    g_free(drawing);
}

static void put_moniker(Reader *reader, Cursor *cursor)
{
    enum { URL = 0x79eac9e0, FILE_NAME = 0x303 };
    uint32_t class = u32_at(cursor_bytes(cursor, CLASS_ID), 0);
    if (class == URL) {
        reader_line(reader, CODE_PAGE_UTF16,
                    cursor_terminated(&(Cursor){.rest = cursor_counted(cursor, 4, 1)}, 2));
    } else if (class == FILE_NAME) {
        cursor_bytes(cursor, 2);
        Slice narrow = cursor_counted(cursor, 4, 1);
        cursor_bytes(cursor, 24);
        Slice wide = rest_at(cursor_counted(cursor, 4, 1), 6);
        reader_line(reader, wide.size ? CODE_PAGE_UTF16 : CODE_PAGE_WESTERN,
                    wide.size ? wide : narrow);
    } else {
        *cursor = (Cursor){0};
    }
}

void hyperlink_put(Reader *reader, Slice link)
{
    enum { TARGET = 1, LOCATION = 8, NAME = 0x10, FRAME = 0x80, TARGET_IS_TEXT = 0x100 };
    Cursor cursor = cursor_at(link, CLASS_ID + 4);
    uint32_t flags = cursor_number(&cursor, 4);
    if (flags & NAME)
        reader_line(reader, CODE_PAGE_UTF16, cursor_counted(&cursor, 4, 2));
    if (flags & FRAME)
        cursor_counted(&cursor, 4, 2);
    if (flags & TARGET && flags & TARGET_IS_TEXT)
        reader_line(reader, CODE_PAGE_UTF16, cursor_counted(&cursor, 4, 2));
    else if (flags & TARGET)
        put_moniker(reader, &cursor);
    if (flags & LOCATION)
        reader_line(reader, CODE_PAGE_UTF16, cursor_counted(&cursor, 4, 2));
}

/* The size of an array of points and the like sometimes leaves out the array's header. */
static uint64_t true_size(unsigned id, uint32_t size, Slice value)
{
    bool array =
        id == 0x145 || id == 0x146 || (id >= 0x151 && id <= 0x157) || id == 0x197 || id == 0x383;
    uint32_t element = u16_at(value, 4) == 0xfff0 ? 4 : u16_at(value, 4);
    return array && size && u16_at(value, 0) * element == size ? size + UINT64_C(6) : size;
}

static void mark_picture(Drawing *drawing, uint32_t number, bool preview)
{
    if (number == 0 || number > drawing->pictures->len)
        return;
    Picture *picture = &g_array_index(drawing->pictures, Picture, number - 1);
    *(preview ? &picture->preview : &picture->ordinary) = true;
}

static void read_properties(Drawing *drawing, ArtRecord record)
{
    Cursor values = {.rest = record.body};
    Slice table = cursor_bytes(&values, 6 * record.instance);
    uint32_t picture = 0;
    bool object = false;
    for (size_t at = 0; at < table.size; at += 6) {
        unsigned id = u16_at(table, at) & 0x3fff;
        uint32_t number = u32_at(table, at + 2);
        if (!(u16_at(table, at) & 0x8000)) {
            picture = id == PICTURE ? number : picture;
            object |= id == OBJECT_ID && number;
            if (id == FILL_PICTURE)
                mark_picture(drawing, number, false);
            continue;
        }
        Slice value = cursor_bytes(&values, true_size(id, number, values.rest));
        if (id == WORD_ART || id == PICTURE_NAME || id == DESCRIPTION || id == TOOLTIP)
            reader_line(drawing->reader, CODE_PAGE_UTF16, value);
        else if (id == LINK)
            hyperlink_put(drawing->reader, value);
    }
    mark_picture(drawing, picture, object);
    drawing->object_shapes += picture && object;
}

static void add_entry(Drawing *drawing, Slice entry)
{
    Picture picture = {.record = rest_at(entry, ENTRY_SIZE + u8_at(entry, 33))};
    uint32_t size = u32_at(entry, 20), uses = u32_at(entry, 24), offset = u32_at(entry, 28);
    if (picture.record.size < ART_HEADER && size && uses && offset != UINT32_MAX) {
        picture.record = rest_at(drawing->delayed, offset);
        if (!picture.record.size)
            output_reason(drawing->reader->output, REASON_CORRUPT, "a picture in it is missing");
    }
    g_array_append_val(drawing->pictures, picture);
}

void drawing_read(Drawing *drawing, Slice records)
{
    for (Cursor cursor = {.rest = records}; cursor.rest.size >= ART_HEADER;) {
        Slice start = cursor.rest;
        ArtRecord record = art_take(&cursor);
        if (record.container)
            cursor = cursor_at(start, ART_HEADER);
        else if (record.type == PROPERTIES || record.type == MORE_PROPERTIES)
            read_properties(drawing, record);
        else if (record.type == ART_BLIP_ENTRY)
            add_entry(drawing, record.body);
        else if (record.type >= BLIP_EMF && record.type <= BLIP_LAST)
            g_array_append_vals(drawing->pictures, &(Picture){.record = start}, 1);
    }
}

static void put_picture(Reader *reader, Slice bytes, unsigned number)
{
    static const char *const suffixes[] = {
        ".emf", ".wmf", ".pict", ".jpg", ".png", [BLIP_TIFF - BLIP_EMF] = ".tif", ".jpg"};
    ArtRecord blip = art_take(&(Cursor){.rest = bytes});
    if (blip.type < BLIP_EMF || blip.type > BLIP_LAST) {
        output_reason(reader->output, REASON_CORRUPT, "a picture in it is malformed");
        return;
    }
    if (!reader_spend(reader, blip.body.size))
        return;
    g_autofree char *place = g_strdup_printf("picture-%u", number);
    Child child = {.place = place, .suffix = suffixes[blip.type - BLIP_EMF]};
    Cursor cursor = cursor_at(blip.body, blip.instance & 1 ? 2 * CLASS_ID : CLASS_ID);
    Slice header = cursor_bytes(&cursor, art_is_metafile(blip.type) ? METAFILE_HEADER : 1);
    Deflated deflated = {cursor.rest, u32_at(header, 0)};
    if (!cursor.rest.size)
        return;
    if (blip.type == BLIP_DIB)
        dib_packed_child(reader->output, place, cursor.rest);
    else if (art_is_metafile(blip.type) && u8_at(header, 32) == 0)
        output_child(reader->output, &child, source_of_deflated(&deflated));
    else
        output_child(reader->output, &child, source_of_slice(&cursor.rest));
}

void drawing_put_pictures(Drawing *drawing)
{
    /* Where an object is only linked, its picture is all that the document has of it. */
    bool all_read =
        drawing->object_shapes <= drawing->reader->objects && !drawing->reader->needs_previews;
    for (unsigned i = 0; i < drawing->pictures->len; i++) {
        const Picture *picture = &g_array_index(drawing->pictures, Picture, i);
        drawing->count++;
        if (picture->record.size >= ART_HEADER &&
            (picture->ordinary || !picture->preview || !all_read))
            put_picture(drawing->reader, picture->record, drawing->count);
    }
    g_array_set_size(drawing->pictures, 0);
}
