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
    bool whole; /* the field has := before a quote */
    Proximity proximity;
} Token;

/* Moves `token` on. Start with one whose `end` is the tidy text. On failure `start` is the place.
 */
bool dtsearch_next_token(const Dialect *dialect, Token *token, GError **error);

/* Warns of what other tools read as operators. */
void dtsearch_warn_of_marks(Query *query, const Token *token);
