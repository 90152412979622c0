/* What a PDF keeps out of sight, and poppler out of its text: cropped margins, and layers. */
#pragma once
#include "discovery/extract/pages/pdf_objects.h"

/* Whether it is by enough to hide a line. */
bool pdf_is_cropped(Objects *objects, Object page);

bool pdf_has_layers_off(Objects *objects);

/* Undoes both in `objects`, and returns what objects_write does. */
GBytes *pdf_reveal(Objects *objects);
