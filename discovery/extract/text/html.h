/* HTML, as a file or as the body of a message. */
#pragma once
#include "discovery/extract/output.h"

/* Puts out the words as a browser joins them, then those that it does not show, and the files in it
 * as children. */
bool html_read(Source source, const char *declared_charset, Output *output, GError **error);
