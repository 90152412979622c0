/* Windows metafiles: drawings that keep their words as text. What their readers share. */
#pragma once
#include "discovery/extract/bytes.h"
#include "discovery/extract/output.h"
#include "discovery/extract/text/code_page.h"

enum { CANVAS_OBJECTS = 65536 };

/* Options of a text record. */
enum {
    ETO_OPAQUE = 2,
    ETO_CLIPPED = 4,
    ETO_GLYPH_INDEX = 0x10,
    ETO_NO_RECT = 0x100,
    ETO_SMALL_CHARS = 0x200,
    ETO_PDY = 0x2000
};

typedef struct {
    int64_t x, y;
} Point;

typedef struct {
    uint16_t code_page; /* 0 for an object that is no font */
    uint16_t height;
} Font;

/* A stretch of text drawn by one record. */
typedef struct {
    Slice bytes;
    unsigned code_page; /* 0 for the font's */
    Point at;
    int64_t width; /* 0 if the record does not say */
} Stroke;

typedef struct {
    Output *output;
    Font objects[CANVAS_OBJECTS], font;
    bool follows_pen; /* text goes where the pen is, whatever its record says */
    Point pen;
    bool written;      /* the last text came through canvas_write */
    bool draws_spaces; /* as strokes of their own, so that a gap between letters is no space */
    Point end;         /* of the last text */
    int64_t reach;     /* text that starts so near to that goes on with its word */
    uint64_t strips;   /* the rows of wide bitmaps that were too low to be read */
} Canvas;

Canvas *canvas_new(Output *output);

void canvas_make_font(Canvas *canvas, uint32_t index, int64_t height, unsigned character_set);
void canvas_make_other(Canvas *canvas, uint32_t index);
void canvas_select(Canvas *canvas, uint32_t index);

void canvas_write(Canvas *canvas, Stroke stroke);

/* The sum of `count` signed numbers of `size` bytes, each `step` bytes after the last. */
int64_t advances_sum(Slice advances, size_t count, size_t size, size_t step);

/* Whether a bitmap with this header, or of this size, is large enough to hold words. */
bool canvas_wants_dib(Canvas *canvas, Slice info);
bool canvas_wants_size(Canvas *canvas, int64_t width, int64_t height);

/* Gives any last reason, and frees it. */
void canvas_finish(Canvas *canvas);

/* Reads an enhanced metafile, which a plain one can carry. */
void emf_read(Slice bytes, Output *output);
