/* What the parsers of the two syntaxes share. */
#pragma once
#include "discovery/query/tree.h"

typedef struct {
    Query *query;
    const char *text;  /* tidy */
    const char *place; /* where it went wrong */
    unsigned nesting;
    uint8_t *opened, *closed; /* by offset in the text: brackets that its writer left out */
} Parsing;

/* Each gives the root, or sets `place`. */
const Node *dtsearch_parse(Parsing *parsing, GError **error);
const Node *kql_parse(Parsing *parsing, GError **error);

/* Passes on what a builder made. If that failed, notes the place unless one is known. */
const Node *parsing_built_at(Parsing *parsing, const char *place, const Node *node);

/* Goes one level down, or refuses. The caller takes one from `nesting` when it comes back. */
bool parsing_descend(Parsing *parsing, GError **error);

/* Notes that the text from `start` to `end` was read as if it were in brackets, for a warning. */
void parsing_imply_brackets(Parsing *parsing, const char *start, const char *end);

/*
 * The text from `start` to `end`, quotes aside, as a phrase or as the value of `field`, which may
 * be NULL. Words of a field outside the index must then go through parsing_close_field.
 */
const Node *parsing_value(Parsing *parsing, const Field *field, const char *start, const char *end,
                          GError **error);

/* `node`, which may be NULL, is all that was given for the field. */
const Node *parsing_close_field(Parsing *parsing, const Field *field, const Node *node,
                                GError **error);

/* The same text as the whole of a value. */
const Node *parsing_whole_value(Parsing *parsing, const Field *field, const char *start,
                                const char *end, GError **error);

/* tree_group, where NULL is passed on. */
const Node *parsing_wrap(Parsing *parsing, NodeKind kind, const Node *node, GError **error);
const Node *parsing_group(Parsing *parsing, NodeKind kind, const GPtrArray *nodes, GError **error);

/* The end of the name of a field that starts at `start`, if one does. */
const char *parsing_name_end(const char *start);

#define UNCLOSED_QUOTE "this quote is never closed; add a \" after the phrase"
#define UNCLOSED_BRACKET "this bracket is never closed; add a )"
#define UNOPENED_BRACKET "this bracket closes nothing; remove it, or add a ( before"
#define MISSING_OPERAND                                                                            \
    "a word or phrase is missing; add one, or put the operator before it in quotes to search for " \
    "it as a word"
#define LEADING_OPERATOR                                                                           \
    "this operator has nothing before it; add a word, or put it in quotes to search for it as a "  \
    "word"
#define NESTED_FIELD "a field cannot go inside '%s'; close the bracket first, or put this in quotes"
