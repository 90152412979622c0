/* The parts of a format code (ECMA-376, 18.8.31), for number_format.c alone. */
#pragma once
#include "discovery/extract/number_format.h"

typedef enum {
    TOKEN_LITERAL,
    TOKEN_DIGIT, /* 0, # or ? */
    TOKEN_POINT,
    TOKEN_COMMA,
    TOKEN_EXPONENT,
    TOKEN_SLASH,
    TOKEN_GENERAL,
    TOKEN_TEXT,
    /* The rest make a section a date or time. Their size is how often the letter is repeated. */
    TOKEN_YEAR,
    TOKEN_MONTH,
    TOKEN_DAY,
    TOKEN_HOUR,
    TOKEN_MINUTE,
    TOKEN_SECOND,
    TOKEN_ELAPSED,
    TOKEN_HALF_DAY,
} TokenKind;

typedef struct {
    TokenKind kind;
    int size;
    const char *text; /* within the code */
} Token;

typedef enum { SECTION_NUMBER, SECTION_FRACTION, SECTION_DATE, SECTION_TEXT } SectionKind;

enum { TEST_LESS = 1, TEST_EQUAL = 2, TEST_GREATER = 4, SECTIONS_MOST = 4 };

typedef struct {
    SectionKind kind;
    Token *tokens;
    int count;
    int point;    /* index of the decimal point or the fraction's slash, else `exponent` */
    int exponent; /* index, else `count` */
    int shift;    /* powers of ten, from percent signs and trailing commas */
    bool grouped;
    bool twelve_hours;
    unsigned test; /* a condition on the value, or 0 */
    double bound;
} Section;

struct NumberFormat {
    char *code;
    Token *tokens;
    Section sections[SECTIONS_MOST];
    int count;
};
