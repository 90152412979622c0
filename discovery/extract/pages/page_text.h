/* The words of one page, typed or recognised. All text here is valid UTF-8. */
#pragma once
#include "discovery/extract/output.h"

/* U+202B, which poppler puts before words that read that way. */
extern const char RIGHT_TO_LEFT[];

/* Puts out `text`, then words broken at line ends joined, and right-to-left lines turned. */
void page_text_put(const char *text, Output *output);

/* `text` less each part, as `separator` divides it, whose words stand in that order in `known`. */
char *page_text_without(const char *text, const char *separator, const char *known);

typedef struct {
    size_t letters; /* and digits */
    bool nonsense;  /* much of it, as from a font with a wrong map to Unicode, or none */
} TextQuality;

TextQuality page_text_judge(const char *text);
