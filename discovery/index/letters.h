/* What a character outside ASCII means to a word. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    LETTER_SEPARATOR,
    LETTER_PLAIN,  /* Latin, Greek, Cyrillic or a digit: the marks after it are ignored */
    LETTER_MARKED, /* of a script in which marks count */
    /* From here on, the ASCII that follows does not simply go on with the word. */
    LETTER_ALONE,  /* a word by itself */
    LETTER_ARABIC, /* its marks are ignored, and no other script shares its word */
    LETTER_HEBREW, /* likewise */
    LETTER_WILD,   /* of a query; it stands for any kind */
    LETTER_MARK,
} LetterKind;

typedef struct {
    gunichar code;
    LetterKind kind;
} Letter;

enum { LETTERS_MOST = 20 };

/*
 * Folds case, width, ligatures and digits, and decomposes. A space, dash or quote becomes ASCII's.
 * An invisible character gives none.
 */
size_t letters_fold(gunichar code, Letter letters[LETTERS_MOST]);

/* Whether two characters that each stand alone are one, such as a kana and its voicing. */
bool letters_compose(gunichar first, gunichar second, gunichar *whole);

/* Whether two Thai marks on one consonant were typed in the wrong order, which does not show. */
bool letters_are_swapped(gunichar first, gunichar second);
