/* What a PDF keeps out of sight, and poppler out of its text: cropped margins, and layers. */
#pragma once
#include "discovery/extract/pages/pdf_objects.h"

typedef struct {
    bool cropped; /* some page, by enough to hide a line */
    bool layers;  /* some are switched off */
} Concealment;

/* Adds what one page conceals, and with the first what the whole file does. */
void pdf_find_concealment(Objects *objects, int index, Concealment *found);

/* Undoes both in `objects`, and returns what objects_write does. */
GBytes *pdf_reveal(Objects *objects);
