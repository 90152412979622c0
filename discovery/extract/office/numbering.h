/* The numbers that Word puts before the paragraphs of a list, such as "Article IV" or "4.2(a)". */
#pragma once
#include "base/slice.h"

enum { LIST_LEVELS = 9 };

/* By the codes of the binary format. Any other is shown as NUMERAL_ARABIC. */
typedef enum {
    NUMERAL_ARABIC,
    NUMERAL_UPPER_ROMAN,
    NUMERAL_LOWER_ROMAN,
    NUMERAL_UPPER_LETTER,
    NUMERAL_LOWER_LETTER,
    NUMERAL_ORDINAL,       /* 1st */
    NUMERAL_CARDINAL_WORD, /* One */
    NUMERAL_ORDINAL_WORD,  /* First */
    NUMERAL_PADDED = 22,   /* 01 */
    NUMERAL_BULLET = 23,
    NUMERAL_NONE = 255,
} Numeral;

typedef struct {
    char *pattern; /* owned; %1 to %9 stand for the levels' counts. NULL leaves it to the base. */
    Numeral numeral;
    bool is_legal;      /* all the counts in it are in Arabic numerals */
    unsigned runs_over; /* so many of the levels just above it do not restart it */
    bool has_start;     /* else that is left to the base */
    bool restarts;      /* at its first use, though it shares its base's count */
    uint32_t start;
} ListLevel;

/*
 * A list, a definition that lists share, or a paragraph's style. What it leaves open comes from its
 * base, and those with the same last base count together.
 */
typedef struct List {
    struct List *base;
    struct List *parent; /* of a style; it is the base too, unless the style names a list */
    unsigned depth;      /* of the paragraphs in a style, from 1; 0 leaves it to the parent */
    ListLevel *levels;
    uint32_t counts[LIST_LEVELS];
    unsigned begun; /* a bit for each count */
} List;

typedef enum { LIST_DEFINITION, LIST_INSTANCE, LIST_STYLE } ListKind;

/* All of one document's. */
typedef struct Numbering Numbering;

Numbering *numbering_new(void);

/* It is made at its first mention, and lasts as long as `numbering`. */
List *numbering_list(Numbering *numbering, ListKind kind, Slice name);

/* From 0. One that is too deep is the last. */
ListLevel *list_level(List *list, uint64_t level);

/*
 * Counts a paragraph, and gives its number; NULL if it has none, or a mere bullet. `list` and
 * `depth` are the paragraph's own, and are NULL and 0 where it has those of `style`, which may be
 * NULL too.
 */
char *list_count(List *list, unsigned depth, List *style);

void numbering_free(Numbering *numbering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Numbering, numbering_free)
