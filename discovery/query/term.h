/*
 * One word of a query, which stands for a set of words. Whoever expands it needs only `prefix`,
 * `exact` and term_matches, so a new kind of term is added here alone.
 */
#pragma once
#include "base/slice.h"

/* In characters. So that a pattern's fixed parts fit in the overlap of a long word's fragments. */
enum { PATTERN_MOST = 256 };

typedef enum { TERM_WORD, TERM_PATTERN } TermKind;

typedef struct Term {
    TermKind kind;
    unsigned number; /* 0, 1, 2 within its query */
    Slice text;      /* folded, and closed by a NUL */
    Slice prefix;    /* what every word of the set starts with */
    bool exact;      /* the prefix is the only word */
    char *fragment_pattern;
} Term;

/* `word` comes from WORDS_WITH_WILDCARDS. FAULT_REFUSED: it is too long. */
Term *term_new(Slice word, unsigned number, GError **error);

/*
 * `word` comes from WORDS_PLAIN. A fragment of a long word is judged by one fixed part of a
 * pattern, so that doubt gives a hit.
 */
bool term_matches(const Term *term, Slice word);

void term_free(Term *term);
