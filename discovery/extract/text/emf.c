/* Enhanced metafiles ([MS-EMF]), and the EMF+ records in their comments ([MS-EMFPLUS]). */
#include "discovery/extract/extractor.h"
#include "discovery/extract/text/dib.h"
#include "discovery/extract/text/metafile.h"

enum {
    EMR_EOF = 14,
    EMR_SETTEXTALIGN = 22,
    EMR_MOVETOEX = 27,
    EMR_SELECTOBJECT = 37,
    EMR_DELETEOBJECT = 40,
    EMR_COMMENT = 70,
    EMR_BITBLT = 76,
    EMR_STRETCHBLT = 77,
    EMR_MASKBLT = 78,
    EMR_PLGBLT = 79,
    EMR_SETDIBITSTODEVICE = 80,
    EMR_STRETCHDIBITS = 81,
    EMR_EXTCREATEFONTINDIRECTW = 82,
    EMR_EXTTEXTOUTA = 83,
    EMR_EXTTEXTOUTW = 84,
    EMR_POLYTEXTOUTA = 96,
    EMR_POLYTEXTOUTW = 97,
    EMR_SMALLTEXTOUT = 108,
    EMR_ALPHABLEND = 114,
    EMR_TRANSPARENTBLT = 116,
    COMMENT_MULTIFORMATS = 0x40000004,
};

enum {
    PLUS_GET_DC = 0x4004,
    PLUS_OBJECT = 0x4008,
    PLUS_DRAW_STRING = 0x401c,
    PLUS_DRAW_DRIVER_STRING = 0x4036,
    PLUS_CONTINUED = 0x8000,
    PLUS_IMAGE = 5,
    PLUS_HEADER = 12,
};

typedef struct {
    Canvas *canvas;
    bool fallback;  /* the plain records here only repeat those of EMF+ for older programs */
    bool said;      /* and those of EMF+ had the text */
    bool in_word;   /* the last EMF+ string was one letter */
    GString *image; /* an EMF+ object that goes on in the next record */
} Emf;

static Point point_at(Slice record, size_t offset)
{
    return (Point){(int32_t)u32_at(record, offset), (int32_t)u32_at(record, offset + 4)};
}

static Slice part_of(Emf *emf, Slice record, uint64_t offset, uint64_t size)
{
    Cursor cursor = cursor_at(record, offset);
    Slice part = cursor_bytes(&cursor, size);
    if (size && cursor.overrun)
        output_reason(emf->canvas->output, REASON_CORRUPT, "a record in it is cut short");
    return part;
}

static void note_glyphs(Emf *emf)
{
    output_reason(emf->canvas->output, REASON_UNSUPPORTED,
                  "some of its text is stored as a font's glyphs rather than as letters");
}

static void write_stroke(Emf *emf, Stroke stroke, uint32_t options)
{
    if (emf->fallback && emf->said)
        return;
    if (!(options & ETO_GLYPH_INDEX))
        canvas_write(emf->canvas, stroke);
    else if (stroke.bytes.size && !emf->fallback)
        note_glyphs(emf);
}

/* `count` EmrText objects from `offset`. */
static void read_texts(Emf *emf, Slice record, size_t offset, uint32_t count, bool wide)
{
    Cursor cursor = cursor_at(record, offset);
    /* Strings that overlap could make a small record give endless text. */
    for (uint64_t given = 0; count-- && !cursor.overrun && given < record.size;) {
        Stroke stroke = {.at = point_at(cursor_bytes(&cursor, 8), 0)};
        uint64_t letters = cursor_number(&cursor, 4), start = cursor_number(&cursor, 4);
        uint32_t options = cursor_number(&cursor, 4);
        cursor_bytes(&cursor, options & ETO_NO_RECT ? 0 : 16);
        uint32_t advances = cursor_number(&cursor, 4);
        stroke.bytes = part_of(emf, record, start, wide ? letters * 2 : letters);
        stroke.code_page = wide ? CODE_PAGE_UTF16 : 0;
        if (advances)
            stroke.width =
                advances_sum(cursor_at(record, advances).rest, MIN(letters, stroke.bytes.size), 4,
                             options & ETO_PDY ? 8 : 4);
        write_stroke(emf, stroke, options);
        given += stroke.bytes.size;
    }
}

static void read_small_text(Emf *emf, Slice record)
{
    uint64_t letters = u32_at(record, 16);
    uint32_t options = u32_at(record, 20);
    bool narrow = options & ETO_SMALL_CHARS;
    Slice bytes =
        part_of(emf, record, options & ETO_NO_RECT ? 36 : 52, narrow ? letters : letters * 2);
    write_stroke(
        emf, (Stroke){bytes, narrow ? CODE_PAGE_LATIN1 : CODE_PAGE_UTF16, point_at(record, 8), 0},
        options);
}

/* At `offset` are the place and size of a bitmap's header, and then of its pixels. */
static void read_bitmap(Emf *emf, Slice record, size_t offset)
{
    Slice parts[2];
    for (size_t i = 0; i < 2; i++)
        parts[i] = part_of(emf, record, u32_at(record, offset + 8 * i),
                           u32_at(record, offset + 8 * i + 4));
    if (!emf->fallback && parts[1].size && canvas_wants_dib(emf->canvas, parts[0]))
        dib_child(emf->canvas->output, NULL, parts[0], parts[1]);
}

static void put_file(Emf *emf, Slice bytes)
{
    if (bytes.size)
        output_child(emf->canvas->output, &(Child){0}, source_of_slice(&bytes));
}

/* Bare pixels from the top row down, after any palette. */
static void put_plus_pixels(Emf *emf, Slice image)
{
    enum { INDEXED = 0x10000, INFO = 40 };
    uint32_t format = u32_at(image, 20), depth = format >> 8 & 0xff;
    Cursor cursor = cursor_at(image, format & INDEXED ? 32 : 28);
    uint32_t colours = format & INDEXED ? cursor_number(&cursor, 4) : 0;
    uint32_t fields[INFO / 4] = {INFO, u32_at(image, 8), -u32_at(image, 12),
                                 1 | depth << 16, [8] = colours};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fields[i] = GUINT32_TO_LE(fields[i]);
    g_autoptr(GString) info = g_string_new_len((const char *)fields, INFO);
    buffer_append(info, cursor_bytes(&cursor, (uint64_t)colours * 4));
    dib_child(emf->canvas->output, NULL, slice_of_buffer(info), cursor.rest);
}

static void read_plus_image(Emf *emf, Slice image)
{
    enum { METAFILE = 2, COMPRESSED = 1 };
    if (u32_at(image, 4) == METAFILE)
        put_file(emf, cursor_at(image, 16).rest);
    else if (u32_at(image, 24) == COMPRESSED)
        put_file(emf, cursor_at(image, 28).rest);
    else if (canvas_wants_size(emf->canvas, (int32_t)u32_at(image, 8), (int32_t)u32_at(image, 12)))
        put_plus_pixels(emf, image);
}

static void read_plus_object(Emf *emf, uint32_t flags, Slice data)
{
    if ((flags >> 8 & 0x7f) != PLUS_IMAGE)
        return;
    Cursor cursor = {.rest = data};
    uint32_t total = flags & PLUS_CONTINUED ? cursor_number(&cursor, 4) : 0;
    buffer_append(emf->image, cursor.rest);
    if (emf->image->len >= total) {
        read_plus_image(emf, slice_of_buffer(emf->image));
        g_string_truncate(emf->image, 0);
    }
}

/* Its positions are in another space, so each string is a line, unless it is spelt out. */
static void write_plus_text(Emf *emf, Slice data, size_t count_offset, size_t offset)
{
    Slice bytes = part_of(emf, data, offset, 2 * (uint64_t)u32_at(data, count_offset));
    bool letter = bytes.size == 2 && g_unichar_isalpha(u16_at(bytes, 0));
    bool goes_on = letter && emf->in_word && !emf->canvas->written;
    g_autoptr(GString) text = g_string_new(goes_on ? "" : "\n");
    code_page_decode(CODE_PAGE_UTF16, bytes, text);
    output_text(emf->canvas->output, slice_of_buffer(text));
    emf->in_word = letter;
    emf->said = true;
    emf->canvas->written = false;
}

static void read_plus(Emf *emf, Slice records)
{
    enum { LETTERS = 1 };
    emf->said = false;
    while (records.size >= PLUS_HEADER) {
        uint32_t type = u16_at(records, 0), flags = u16_at(records, 2);
        Slice record = part_of(emf, records, 0, MAX(u32_at(records, 4), PLUS_HEADER));
        Slice data = slice_first(slice_from(record, PLUS_HEADER), u32_at(record, 8));
        records = slice_from(records, record.size);
        emf->fallback = type != PLUS_GET_DC;
        if (type == PLUS_OBJECT)
            read_plus_object(emf, flags, data);
        else if (type == PLUS_DRAW_STRING)
            write_plus_text(emf, data, 8, 28);
        else if (type == PLUS_DRAW_DRIVER_STRING && u32_at(data, 4) & LETTERS)
            write_plus_text(emf, data, 12, 16);
        else if (type == PLUS_DRAW_DRIVER_STRING)
            note_glyphs(emf);
    }
}

static void read_comment(Emf *emf, Slice record)
{
    Slice data = slice_first(cursor_at(record, 12).rest, u32_at(record, 8));
    if (slice_starts(data, "EMF+")) {
        read_plus(emf, slice_from(data, 4));
    } else if (slice_starts(data, "GDIC") && u32_at(data, 4) == COMMENT_MULTIFORMATS) {
        /* Office for the Mac keeps a pasted PDF here, and draws only a bitmap of it. */
        Slice pdf = slice_after(data, "%PDF-");
        if (pdf.data)
            put_file(emf, slice_from(data, data.size - pdf.size - strlen("%PDF-")));
    }
}

static void read_record(Emf *emf, uint32_t type, Slice record)
{
    Canvas *canvas = emf->canvas;
    uint32_t first = u32_at(record, 8);
    switch (type) {
    case EMR_SETTEXTALIGN:
        canvas->follows_pen = first & 1;
        break;
    case EMR_MOVETOEX:
        canvas->pen = point_at(record, 8);
        break;
    case EMR_EXTCREATEFONTINDIRECTW:
        canvas_make_font(canvas, first, (int32_t)u32_at(record, 12), u8_at(record, 35));
        break;
    case EMR_SELECTOBJECT:
        canvas_select(canvas, first);
        break;
    case EMR_DELETEOBJECT:
        canvas_make_other(canvas, first);
        break;
    case EMR_EXTTEXTOUTA:
    case EMR_EXTTEXTOUTW:
        read_texts(emf, record, 36, 1, type == EMR_EXTTEXTOUTW);
        break;
    case EMR_POLYTEXTOUTA:
    case EMR_POLYTEXTOUTW:
        read_texts(emf, record, 40, u32_at(record, 36), type == EMR_POLYTEXTOUTW);
        break;
    case EMR_SMALLTEXTOUT:
        read_small_text(emf, record);
        break;
    case EMR_SETDIBITSTODEVICE:
    case EMR_STRETCHDIBITS:
        read_bitmap(emf, record, 48);
        break;
    case EMR_BITBLT:
    case EMR_STRETCHBLT:
    case EMR_MASKBLT:
    case EMR_ALPHABLEND:
    case EMR_TRANSPARENTBLT:
        read_bitmap(emf, record, 84);
        break;
    case EMR_PLGBLT:
        read_bitmap(emf, record, 96);
        break;
    case EMR_COMMENT:
        read_comment(emf, record);
        break;
    default:
        break;
    }
}

void emf_read(Slice bytes, Output *output)
{
    g_autoptr(GString) image = g_string_new(NULL);
    Emf emf = {.canvas = canvas_new(output), .image = image};
    for (uint32_t type; (type = u32_at(bytes, 0)) != EMR_EOF;) {
        uint32_t size = u32_at(bytes, 4);
        if (size < 8 || size > bytes.size) {
            output_reason(output, REASON_CORRUPT, "its drawing is cut short or malformed");
            break;
        }
        read_record(&emf, type, slice_first(bytes, size));
        bytes = slice_from(bytes, size);
    }
    if (image->len)
        read_plus_image(&emf, slice_of_buffer(image));
    canvas_finish(emf.canvas);
}

static Match match_emf(const Input *input)
{
    return u32_at(input->head, 0) == 1 && slice_starts(cursor_at(input->head, 40).rest, " EMF")
               ? MATCH_EXACT
               : MATCH_NONE;
}

static bool extract_emf(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    emf_read(input_map(input), output);
    return true;
}

const Extractor extractor_emf = {
    .name = "emf",
    .version = 1,
    .type = "image/emf",
    .match = match_emf,
    .extract = extract_emf,
};
