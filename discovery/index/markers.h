/*
 * Finds card numbers, IBANs, social security numbers and mail addresses in a stream of words. Each
 * match gives two marker words, at its first and its last position. The matches of one kind never
 * overlap, so the nth of the one marker belongs with the nth of the other.
 */
#pragma once
#include "discovery/index/check_digits.h"
#include "discovery/index/words.h"

typedef enum { SHAPE_CARD, SHAPE_IBAN, SHAPE_SSN, SHAPE_EMAIL, SHAPES } Shape;

/* As a query has it after `pattern:`. */
const char *shape_name(Shape shape);

Slice shape_marker(Shape shape, bool last);

enum { MARKING_RECALL = 32, MARKING_GROUPS = 12 };

typedef struct {
    uint32_t position;
    uint8_t at;          /* in the run's text */
    uint8_t iban_length; /* if it can start one */
    char gap;            /* before it */
    bool is_number;
} MarkingGroup;

/* Start with `each` and `context`. The rest is its own, and is here so that a plain word is quick.
 */
typedef struct {
    WordFunc *each;
    void *context;
    bool busy;
    char before[MARKING_RECALL][WORD_BEFORE]; /* by position */
    uint32_t ended[SHAPES];                   /* where the last match did */
    uint32_t address_first, address_last;     /* of the address that is open, or 0 */
    size_t count, size;                       /* of the run of groups */
    MarkingGroup groups[MARKING_GROUPS];
    uint8_t text[2 * IBAN_MOST];
} Marking;

bool marking_examine(Marking *marking, const Word *word, GError **error);

/* Gives markers to `each`, a word or more after their positions have passed. */
static inline bool marking_take(Marking *marking, const Word *word, GError **error)
{
    memcpy(marking->before[word->position % MARKING_RECALL], word->before, WORD_BEFORE);
    /* Each kind of number has a digit in its third place. */
    bool notable = marking->busy || (uint8_t)(word->text.data[2] - '0') < 10 ||
                   word->before[WORD_BEFORE - 1] == '@';
    return !notable || marking_examine(marking, word, error);
}

/* Gives the last markers, and gets ready for another text. */
bool marking_finish(Marking *marking, GError **error);
