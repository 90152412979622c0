/* Plain text, as a file or as a part of something else. */
#pragma once
#include "discovery/extract/charset.h"

/*
 * Puts out the text, the files encoded in it, and a reason if it carries what cannot be read.
 * With `flowed`, a space before a line end joins the lines, as with RFC 3676's DelSp.
 */
bool text_read(Source source, const Charset *charset, bool flowed, Output *output, GError **error);

/* The same for a whole input, which must be all of the item's text. */
bool text_read_input(const Input *input, Output *output, GError **error);
