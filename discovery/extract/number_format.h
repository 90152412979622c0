/* A spreadsheet's numbers as Excel displays them in the United States, in a wide column. */
#pragma once
#include "base/slice.h"

/* A parsed format code, such as `#,##0.00;[Red](#,##0.00)`. */
typedef struct NumberFormat NumberFormat;

/* The code of a format that files name only by number; "General" if the number is unknown. */
const char *number_format_builtin(unsigned id);

/* Takes any UTF-8. NULL, empty, or far longer than Excel allows, means "General". */
NumberFormat *number_format_new(const char *code);

/*
 * Appends `value` to `text`. A NULL format is "General", which here keeps all 15 digits of a whole
 * number. So that no value is lost, "General" also stands in where Excel shows ### or nothing at
 * all; the result is false if it shows nothing, as with `;;;`.
 */
bool number_format_append(const NumberFormat *format, double value, bool from_1904, GString *text);

/* Appends a cell's text, with any words that the format puts around it. False as above. */
bool number_format_append_text(const NumberFormat *format, Slice value, GString *text);

/* Takes NULL too. */
void number_format_free(NumberFormat *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NumberFormat, number_format_free)
