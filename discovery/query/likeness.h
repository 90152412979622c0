/* How alike two folded words are, in spelling or in sound. */
#pragma once
#include "base/slice.h"

/* In characters. */
enum { SPELLING_MOST = 256 };

typedef struct {
    gunichar letters[SPELLING_MOST];
    unsigned length;
} Spelling;

/* Takes the first SPELLING_MOST characters of valid UTF-8. */
void spelling_set(Spelling *spelling, const char *word);

/*
 * How many characters must be inserted, deleted or replaced to get `word`; `most` + 1 for any
 * more than `most`. With `swaps`, two neighbours that change places count as one.
 */
unsigned spelling_edits(const Spelling *spelling, Slice word, unsigned most, bool swaps);

/* Its American Soundex code, as a number. 0 unless it has only the letters a to z. */
unsigned soundex_of(Slice word);
