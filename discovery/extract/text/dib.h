/* Windows bitmaps as RTF and metafiles hold them: without the header of a BMP file. */
#pragma once
#include "discovery/extract/output.h"

/* Puts out a BMP file. `info` is the header with its colours. */
void dib_child(Output *output, const char *place, Slice info, Slice pixels);

/* The same where the pixels follow the colours. */
void dib_packed_child(Output *output, const char *place, Slice dib);
