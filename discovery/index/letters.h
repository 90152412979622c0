/* What a character outside ASCII means to a word. */
#pragma once
#include <glib.h>
#include <stdint.h>

typedef enum {
    LETTER_SEPARATOR,
    LETTER_PLAIN,  /* Latin, Greek, Cyrillic or a digit: the marks after it are ignored */
    LETTER_MARKED, /* of a script in which marks count */
    LETTER_ALONE,  /* a word by itself */
    LETTER_MARK,
} LetterKind;

typedef struct {
    gunichar code;
    LetterKind kind;
} Letter;

enum { LETTERS_MOST = 20 };

/* Folds case, width and ligatures, and decomposes. An invisible character gives none. */
size_t letters_fold(gunichar code, Letter letters[LETTERS_MOST]);
