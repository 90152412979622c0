/* The words of a PDF's comments, links, stamps, signatures and form fields. */
#pragma once
#include "discovery/extract/pages/pdf_sheets.h"

typedef struct Annotations Annotations;

/* Borrows both. What annotations draw is added to `sheets`. */
Annotations *annotations_new(Sheets *sheets, Output *output);

/* Returns whether any holds a file, which is left to the caller. */
bool annotations_read_page(Annotations *annotations, Objects *objects, Object page);

/* After the last page: the form fields that were on none. */
void annotations_read_unplaced(Annotations *annotations, Objects *objects);

void annotations_free(Annotations *annotations);
