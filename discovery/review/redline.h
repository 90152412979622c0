/* What changed between two texts, word by word. */
#pragma once
#include "base/slice.h"

enum { REDLINE_TEXT_MOST = 100 * 1000 * 1000 };

/* Each part lies in its text, and is empty at the place where the other side has something. */
typedef struct {
    Slice removed, added;
    uint32_t words_removed, words_added; /* signs count as words */
} Change;

/*
 * An array of Change, in order. The texts are UTF-8, and no longer than the limit. Letter case and
 * punctuation count; the kind and amount of white space, such as where lines break, does not.
 */
GArray *redline_find(Slice old, Slice new);
