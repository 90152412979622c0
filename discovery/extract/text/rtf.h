/* Rich Text Format 1.9.1, with the HTML and text that mail wraps in it ([MS-OXRTFEX]). */
#pragma once
#include "discovery/extract/output.h"

/*
 * Puts out the words of an uncompressed RTF body, but no properties or dates. Its pictures and
 * objects become children, whose places are `place_prefix` and a count from 1.
 */
bool rtf_read(Source source, const char *place_prefix, Output *output, GError **error);
