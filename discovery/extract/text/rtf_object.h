/* The OLE 1 objects that RTF holds ([MS-OLEDS] 2.2). */
#pragma once
#include "discovery/extract/output.h"

/*
 * Puts out the file in the object as a child, and returns true. For a link, it appends the
 * target to `words` instead. Names are in `code_page`.
 */
bool rtf_object_read(Slice object, unsigned code_page, const char *place, GString *words,
                     Output *output);
