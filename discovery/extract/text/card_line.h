/* One unfolded line of a vCard or an iCalendar file: NAME;PARAMETER=...:value. */
#pragma once
#include "base/slice.h"

/* Both borrow from the line. */
typedef struct {
    Slice name; /* without its group */
    Slice parameters, value;
} CardLine;

/* False if it has no such form. */
bool card_line_parse(Slice text, CardLine *line);

/* In any letter case. */
bool card_word_is(Slice word, const char *wanted);

/* Takes the next off `parameters`. One with no name, as vCard 2.1 allows, has its value for both.
 */
bool card_take_parameter(Slice *parameters, Slice *name, Slice *value);

/* Without quotes. Its `data` is NULL if there is none. */
Slice card_parameter(const CardLine *line, const char *name);

bool card_is_quoted_printable(const CardLine *line);
bool card_is_base64(const CardLine *line);

/* With \n, \, \; and \\ decoded. Another backslash stays, as in a Windows path. */
GString *card_unescape(Slice value);
