#include "discovery/extract/text/metafile.h"

#include <stdlib.h>

enum { SIDE_LEAST = 8, STRIP_WIDTH = 200, STRIP_ROWS = 200, CORE_HEADER = 12 };

Canvas *canvas_new(Output *output)
{
    Canvas *canvas = g_new0(Canvas, 1);
    canvas->output = output;
    canvas->font.code_page = CODE_PAGE_WESTERN;
    return canvas;
}

void canvas_make_font(Canvas *canvas, uint32_t index, int64_t height, unsigned character_set)
{
    unsigned code_page = code_page_of_font(character_set);
    if (character_set == FONT_SYMBOLS)
        code_page = CODE_PAGE_LATIN1;
    if (index < CANVAS_OBJECTS)
        canvas->objects[index] = (Font){(uint16_t)(code_page ? code_page : CODE_PAGE_WESTERN),
                                        (uint16_t)MIN(labs(height), UINT16_MAX)};
}

void canvas_make_other(Canvas *canvas, uint32_t index)
{
    if (index < CANVAS_OBJECTS)
        canvas->objects[index] = (Font){0};
}

void canvas_select(Canvas *canvas, uint32_t index)
{
    if (index < CANVAS_OBJECTS && canvas->objects[index].code_page)
        canvas->font = canvas->objects[index];
}

void canvas_write(Canvas *canvas, Stroke stroke)
{
    if (stroke.bytes.size == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned code_page = stroke.code_page ? stroke.code_page : canvas->font.code_page;
    if (!code_page_decode(code_page, stroke.bytes, text))
        output_reason(canvas->output, REASON_CORRUPT,
                      "some of its text is not valid in code page %u", code_page);
    Point at = canvas->follows_pen ? canvas->pen : stroke.at;
    if (!canvas->written || at.y != canvas->end.y)
        output_text(canvas->output, slice_of_text("\n"));
    else if (labs(at.x - canvas->end.x) > canvas->reach)
        output_text(canvas->output, slice_of_text(" "));
    output_text(canvas->output, slice_of_buffer(text));

    /* A space is about half as wide as a letter, and a letter half as wide as it is high. */
    int64_t letters = MAX(g_utf8_strlen(text->str, -1), 1), height = canvas->font.height;
    bool guessed = stroke.width == 0 && letters == 1;
    canvas->end = (Point){at.x + (guessed ? height / 2 : stroke.width), at.y};
    canvas->reach = guessed ? height / 3 : labs(stroke.width) / letters / 3;
    canvas->draws_spaces |= g_str_equal(text->str, " ");
    if (letters == 1)
        canvas->reach = MAX(canvas->reach, canvas->draws_spaces ? height / 2 : height / 6);
    canvas->written = true;
    if (canvas->follows_pen)
        canvas->pen = canvas->end;
}

int64_t advances_sum(Slice advances, size_t count, size_t size, size_t step)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count && i * step < advances.size; i++) {
        uint32_t advance = (uint32_t)number_at(advances, i * step, size);
        sum += size == 2 ? (int16_t)advance : (int32_t)advance;
    }
    return sum;
}

bool canvas_wants_size(Canvas *canvas, int64_t width, int64_t height)
{
    height = labs(height);
    if (width >= STRIP_WIDTH && height < SIDE_LEAST)
        canvas->strips += (uint64_t)height;
    return width >= SIDE_LEAST && height >= SIDE_LEAST && width * height > 32 * 32;
}

bool canvas_wants_dib(Canvas *canvas, Slice info)
{
    if (u32_at(info, 0) == CORE_HEADER)
        return canvas_wants_size(canvas, u16_at(info, 4), u16_at(info, 6));
    return canvas_wants_size(canvas, (int32_t)u32_at(info, 4), (int32_t)u32_at(info, 8));
}

void canvas_finish(Canvas *canvas)
{
    if (canvas->strips >= STRIP_ROWS)
        output_reason(canvas->output, REASON_UNSUPPORTED,
                      "a picture in it is drawn in strips too thin for OCR");
    g_free(canvas);
}
