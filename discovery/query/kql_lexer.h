/* The tokens of KQL. */
#pragma once
#include "discovery/query/tree.h"

typedef enum {
    KQL_END,
    KQL_OPEN,
    KQL_CLOSE,
    KQL_WORDS,    /* bare or quoted */
    KQL_PROPERTY, /* a name with its comparison */
    KQL_PLUS,
    KQL_MINUS,
    KQL_NOT,
    KQL_ALL, /* these three with their opening bracket */
    KQL_ANY,
    KQL_NONE,
    /* From the one that binds tightest. */
    KQL_ONEAR,
    KQL_NEAR,
    KQL_XRANK,
    KQL_AND,
    KQL_OR,
    KQL_CONDITION, /* Purview's (c:c) */
} KqlKind;

typedef struct {
    KqlKind kind;
    const char *start, *end;
    const char *sign; /* of a property: where its name ends */
    uint32_t distance;
} KqlToken;

/*
 * Moves `token` on. Start with one whose `end` is the tidy text. In a list, commas separate.
 * On failure `start` is the place.
 */
bool kql_next_token(const Dialect *dialect, KqlToken *token, bool in_list, GError **error);
