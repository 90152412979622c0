/* Which rule an element falls under. */
#pragma once
#include "discovery/extract/office/markup.h"

extern const Rule WORD_RULES[], WORD_LIST_RULES[], WORD_HINT_RULES[], WORD_2003_RULES[],
    MATH_RULES[];
extern const Rule SHEET_RULES[], SHEET_2003_RULES[], SHEET_2003_OPTION_RULES[];
extern const Rule SLIDE_RULES[], DRAWING_RULES[], VML_RULES[], VISIO_RULES[], XPS_RULES[];
extern const Rule ODF_TEXT_RULES[], ODF_DRAW_RULES[], ODF_RULES[];
extern const Rule PROPERTY_RULES[];

/* A number that stands for the rule. */
int vocabulary_classify(const char *name, const char *space);
const Rule *vocabulary_rule(int kind);
