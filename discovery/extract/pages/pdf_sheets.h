/*
 * Text that poppler does not give: that which annotations draw, and that beyond a page's edge.
 * Each such drawing is copied onto a vast page of another PDF, whose text poppler does give.
 */
#pragma once
#include "discovery/extract/output.h"
#include "discovery/extract/pages/pdf_objects.h"

typedef struct Sheets Sheets;

Sheets *sheets_new(void);

/* In both, `known` is the text that has been put out for it, and `objects` may be freed after. */
void sheets_add_page(Sheets *sheets, Objects *objects, Object page, const char *known);
void sheets_add_appearance(Sheets *sheets, Objects *objects, Object form, const char *known);

/* Puts out the lines that were not known. Call it once. */
void sheets_read(Sheets *sheets, Output *output);

void sheets_free(Sheets *sheets);
