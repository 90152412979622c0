/* HTML, as a file or as the body of a message. */
#pragma once
#include "discovery/extract/output.h"

/* Puts out the words as a browser joins them, and then those that it does not show. */
bool html_read(Source source, const char *declared_charset, Output *output, GError **error);
