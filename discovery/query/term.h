/* One word of a query, which stands for a set of words. matcher.h tells which those are. */
#pragma once
#include "base/slice.h"

/* In characters. So that a pattern's fixed parts fit in the overlap of a long word's fragments. */
enum { PATTERN_MOST = 256 };

typedef enum {
    TERM_WORD,
    TERM_PATTERN, /* con*t */
    TERM_FUZZY,   /* ba%%nana */
    TERM_STEM,    /* apply~ */
    TERM_SOUND,   /* #smith */
    TERM_REGEX,   /* ##199[0-9] */
    TERM_NUMBERS, /* 12~~17 */
} TermKind;

typedef struct Term {
    TermKind kind;
    unsigned number;              /* 0, 1, 2 within its query */
    Slice text;                   /* as above: folded, with its marks, and closed by a NUL */
    bool exact;                   /* it is a TERM_WORD */
    bool implied;                 /* nobody typed it, so its absence is no mistake */
    const char *const *languages; /* under which a stem is sought in every item */
    struct Regex *regex;
} Term;

/* Borrows `languages`. FAULT_REFUSED: it is too long, or cannot be of that kind. */
Term *term_new(TermKind kind, const char *text, const char *const *languages, GError **error);

/* For a GTree. Only `kind` and `text` count. */
int term_compare(const void *a, const void *b);

/* Of whole numbers in ASCII digits, however long, without leading zeros. */
int term_compare_numbers(Slice a, Slice b);

void term_free(Term *term);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Term, term_free)
