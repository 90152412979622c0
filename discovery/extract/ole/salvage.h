/* Words from bytes whose structure is lost or unknown. */
#pragma once
#include "discovery/extract/ole/reader.h"

/* The fewest characters in a row that are taken for text. */
enum { SALVAGE_AMONG_FIELDS = 3, SALVAGE_AMONG_NOISE = 6 };

/* Puts out, a line each, the runs that look like Western text or like UTF-16. */
void salvage_words(Reader *reader, Slice bytes, size_t least);
