/*
 * What wpd2raw, vsd2raw and pub2raw print: a line for each call that their library makes to
 * librevenge. Their siblings that print text or XHTML glue list items, lose tabs and line breaks,
 * split words at each change of format, or drop pictures.
 */
#pragma once
#include "discovery/extract/filters/program.h"

/* Both are FilterReaders. The second leaves the properties to a compound file's summary. */
bool callbacks_read_document(Program *program, Output *output, GError **error);
bool callbacks_read_pages(Program *program, Output *output, GError **error);
