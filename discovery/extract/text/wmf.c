/* Windows metafiles of 16 bits ([MS-WMF]). */
#include "discovery/extract/extractor.h"
#include "discovery/extract/text/dib.h"
#include "discovery/extract/text/metafile.h"

enum { PLACEABLE_HEADER = 22, HEADER = 18, RECORD_HEADER = 6 };

enum {
    META_EOF = 0,
    META_CREATEPALETTE = 0x00f7,
    META_SELECTOBJECT = 0x012d,
    META_SETTEXTALIGN = 0x012e,
    META_DIBCREATEPATTERNBRUSH = 0x0142,
    META_DELETEOBJECT = 0x01f0,
    META_CREATEPATTERNBRUSH = 0x01f9,
    META_MOVETO = 0x0214,
    META_CREATEPENINDIRECT = 0x02fa,
    META_CREATEFONTINDIRECT = 0x02fb,
    META_CREATEBRUSHINDIRECT = 0x02fc,
    META_TEXTOUT = 0x0521,
    META_ESCAPE = 0x0626,
    META_CREATEREGION = 0x06ff,
    META_DIBBITBLT = 0x0940,
    META_EXTTEXTOUT = 0x0a32,
    META_DIBSTRETCHBLT = 0x0b41,
    META_SETDIBTODEV = 0x0d33,
    META_STRETCHDIB = 0x0f43,
};

typedef struct {
    Canvas *canvas;
    char *taken;       /* for each place in the table of objects */
    GString *enhanced; /* the original, which the records after it render with fewer letters */
    bool replaced;     /* by that */
} Wmf;

static Point take_point(Cursor *cursor)
{
    int16_t y = (int16_t)cursor_number(cursor, 2);
    return (Point){(int16_t)cursor_number(cursor, 2), y};
}

static Slice take_string(Wmf *wmf, Cursor *cursor, size_t size)
{
    Slice string = cursor_bytes(cursor, size);
    if (size && cursor->overrun)
        output_reason(wmf->canvas->output, REASON_CORRUPT, "a record in it is cut short");
    cursor_bytes(cursor, size % 2);
    return string;
}

static void read_text(Wmf *wmf, Cursor cursor)
{
    Slice string = take_string(wmf, &cursor, cursor_number(&cursor, 2));
    canvas_write(wmf->canvas, (Stroke){.bytes = string, .at = take_point(&cursor)});
}

static void read_spaced_text(Wmf *wmf, Cursor cursor)
{
    Point at = take_point(&cursor);
    size_t size = cursor_number(&cursor, 2);
    uint32_t options = cursor_number(&cursor, 2);
    /* Some writers set these options and leave their rectangle out. */
    if (options & (ETO_OPAQUE | ETO_CLIPPED) && cursor.rest.size >= size + 8)
        cursor_bytes(&cursor, 8);
    Slice string = take_string(wmf, &cursor, size);
    canvas_write(
        wmf->canvas,
        (Stroke){.bytes = string, .at = at, .width = advances_sum(cursor.rest, size, 2, 2)});
}

static void read_bitmap(Wmf *wmf, Slice fields, size_t offset)
{
    Slice dib = cursor_at(fields, offset).rest;
    if (canvas_wants_dib(wmf->canvas, dib))
        dib_packed_child(wmf->canvas->output, NULL, dib);
}

/* A new object takes the lowest free place. */
static uint32_t take_place(Wmf *wmf)
{
    char *place = memchr(wmf->taken, 0, CANVAS_OBJECTS);
    if (!place)
        return CANVAS_OBJECTS;
    *place = 1;
    return (uint32_t)(place - wmf->taken);
}

static void read_escape(Wmf *wmf, Slice fields)
{
    if (!slice_starts(cursor_at(fields, 4).rest, "WMFC"))
        return;
    buffer_append(wmf->enhanced, slice_first(cursor_at(fields, 38).rest, u32_at(fields, 26)));
    wmf->replaced = wmf->enhanced->len && wmf->enhanced->len == u32_at(fields, 34);
}

static void read_record(Wmf *wmf, uint32_t function, Slice fields)
{
    Canvas *canvas = wmf->canvas;
    Cursor cursor = {.rest = fields};
    uint32_t first = u16_at(fields, 0);
    switch (function) {
    case META_SETTEXTALIGN:
        canvas->follows_pen = first & 1;
        break;
    case META_MOVETO:
        canvas->pen = take_point(&cursor);
        break;
    case META_CREATEFONTINDIRECT:
        canvas_make_font(canvas, take_place(wmf), (int16_t)first, u8_at(fields, 13));
        break;
    case META_CREATEPALETTE:
    case META_DIBCREATEPATTERNBRUSH:
    case META_CREATEPATTERNBRUSH:
    case META_CREATEPENINDIRECT:
    case META_CREATEBRUSHINDIRECT:
    case META_CREATEREGION:
        canvas_make_other(canvas, take_place(wmf));
        break;
    case META_SELECTOBJECT:
        canvas_select(canvas, first);
        break;
    case META_DELETEOBJECT:
        wmf->taken[first] = 0;
        break;
    case META_TEXTOUT:
        read_text(wmf, cursor);
        break;
    case META_EXTTEXTOUT:
        read_spaced_text(wmf, cursor);
        break;
    case META_DIBBITBLT:
        read_bitmap(wmf, fields, 16);
        break;
    case META_SETDIBTODEV:
        read_bitmap(wmf, fields, 18);
        break;
    case META_DIBSTRETCHBLT:
        read_bitmap(wmf, fields, 20);
        break;
    case META_STRETCHDIB:
        read_bitmap(wmf, fields, 22);
        break;
    case META_ESCAPE:
        read_escape(wmf, fields);
        break;
    default:
        break;
    }
}

static Slice skip_placeable(Slice bytes)
{
    if (!slice_starts(bytes, "\xd7\xcd\xc6\x9a"))
        return bytes;
    /* Within EMF+ it is padded to a multiple of four. */
    bool padded = u16_at(bytes, PLACEABLE_HEADER + 2) != HEADER / 2;
    return cursor_at(bytes, padded ? PLACEABLE_HEADER + 2 : PLACEABLE_HEADER).rest;
}

static bool extract_wmf(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    g_autofree char *taken = g_malloc0(CANVAS_OBJECTS);
    g_autoptr(GString) enhanced = g_string_new(NULL);
    Wmf wmf = {.canvas = canvas_new(output), .taken = taken, .enhanced = enhanced};
    Slice rest = cursor_at(skip_placeable(input_map(input)), HEADER).rest;
    while (!wmf.replaced) {
        uint64_t size = 2 * (uint64_t)u32_at(rest, 0);
        uint32_t function = u16_at(rest, 4);
        if (function == META_EOF && rest.size >= RECORD_HEADER)
            break;
        if (size < RECORD_HEADER || size > rest.size) {
            output_reason(output, REASON_CORRUPT, "its drawing is cut short or malformed");
            break;
        }
        read_record(&wmf, function, slice_from(slice_first(rest, size), RECORD_HEADER));
        rest = slice_from(rest, size);
    }
    canvas_finish(wmf.canvas);
    if (wmf.replaced)
        emf_read(slice_of_buffer(enhanced), output);
    return true;
}

static Match match_wmf(const Input *input)
{
    Slice header = skip_placeable(input->head);
    if (u16_at(header, 2) != HEADER / 2)
        return MATCH_NONE;
    uint32_t version = u16_at(header, 4);
    return u16_at(header, 0) <= 2 && (version == 0x100 || version == 0x300) ? MATCH_EXACT
                                                                            : MATCH_NONE;
}

const Extractor extractor_wmf = {
    .name = "wmf",
    .version = 1,
    .type = "image/wmf",
    .match = match_wmf,
    .extract = extract_wmf,
};
