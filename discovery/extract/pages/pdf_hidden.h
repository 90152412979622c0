/* What a PDF keeps out of sight, and poppler out of its text: cropped margins, and layers. */
#pragma once
#include "discovery/extract/pages/pdf_objects.h"

typedef struct {
    bool cropped; /* some page, by enough to hide a line */
    bool layers;  /* some are switched off */
} Concealment;

Concealment pdf_concealment(Objects *objects);

/* Undoes both in `objects`, and returns what objects_write does. */
GBytes *pdf_reveal(Objects *objects);
