/* The pixels of one produced page: the document's page above, and a margin for the stamps. */
#pragma once
#include "app/worker/imaging/transcript.h"
#include "app/worker/imaging/type.h"
#include "discovery/worker/imaging.h"

/* In points. */
typedef struct {
    double width, height;
} Extent;

/* Start with only `order` and `added`. There is one at a time. */
typedef struct {
    const Order *order;
    Transcript *added;        /* gets the letters of the stamps and of a slip sheet; may be NULL */
    cairo_surface_t *surface; /* RGB24 */
    cairo_t *pen;
    int width, height;
    int foot;                 /* the margin's first row */
    Patch page;               /* where the document's page lies */
    cairo_matrix_t to_pixels; /* from that page's points */
    PangoLayout *stamp, *legend;
    uint64_t missing; /* characters that no font has */
    char *flaw;       /* why not all of the page is on it, or NULL */
} Sheet;

Extent sheet_paper(const Sheet *sheet);

/* Whether only the places of the page's letters are wanted, so that nothing need be drawn. */
static inline bool sheet_is_hollow(const Sheet *sheet)
{
    return sheet->order->kind == ORDER_READ;
}

/*
 * Makes it white and of the size `paper`, within bounds. `page` is shrunk to fit above the margin,
 * which may take its lowest `spare` points. The pen then draws in that page's points. Unless
 * it is for a production, the sheet is that page and no more.
 */
void sheet_begin(Sheet *sheet, Extent paper, Extent page, double spare);

/* From here on the pen draws in pixels, anywhere. */
void sheet_end_page(Sheet *sheet);

void sheet_fill(Sheet *sheet, Patch patch, double gray);
void sheet_stamp(Sheet *sheet);

/* The whole of a slip sheet but its stamps. `lines` is a list. */
void sheet_draw_slip(Sheet *sheet, Slice lines);

void sheet_clear(Sheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)
