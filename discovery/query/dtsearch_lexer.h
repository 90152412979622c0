/* The tokens of dtSearch syntax. */
#pragma once
#include "discovery/query/tree.h"

typedef enum {
    TOKEN_END,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_BARE,   /* all up to the next space, bracket or quote */
    TOKEN_QUOTED, /* with its quotes */
    TOKEN_FIELD,  /* a name with its colon, or without the comparison that follows */
    TOKEN_AND,
    TOKEN_ANDANY,
    TOKEN_OR,
    TOKEN_NOT,
    TOKEN_PROXIMITY,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start, *end;
    const Field *field;
    Proximity proximity;
} Token;

/* Valid UTF-8 with a word processor's quotes, spaces and dashes made plain, on one line. */
char *dtsearch_tidy(const char *text);

/* Moves `token` on. Start with one whose `end` is the tidy text. On failure `start` is the place.
 */
bool dtsearch_next_token(const Dialect *dialect, Token *token, GError **error);

/*
 * Refuses the marks that change what a word stands for (fuzzy, stem and so on), and warns of those
 * that other tools read as operators. On failure `*place` is the mark.
 */
bool dtsearch_check_marks(Query *query, const Token *token, const char **place, GError **error);
