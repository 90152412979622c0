/* Cuts a stream of RTF into its tokens. */
#pragma once
#include "base/slice.h"

typedef enum {
    RTF_OPEN,
    RTF_CLOSE,
    RTF_WORD,   /* a control word, or a control symbol as a word of one character */
    RTF_TEXT,   /* with \'hh, \\, \{ and \} decoded */
    RTF_BINARY, /* a piece of what follows \bin */
} RtfTokenKind;

typedef struct {
    RtfTokenKind kind;
    const char *word;
    bool has_number;
    int32_t number;
    Slice bytes;
} RtfToken;

/* Start with `take` and `context`; the rest is private. */
typedef struct {
    void (*take)(void *context, const RtfToken *token);
    void *context;
    enum { LEX_TEXT, LEX_ESCAPE, LEX_WORD, LEX_NUMBER, LEX_HEX, LEX_BINARY } state;
    char word[33];
    size_t size;
    bool negative, has_number;
    int64_t number;
} RtfLexer;

Sink rtf_lexer_sink(RtfLexer *lexer);
