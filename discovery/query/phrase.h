/* Builds the nodes that match words. Like the builders of tree.h, these fail with FAULT_REFUSED. */
#pragma once
#include "discovery/query/tree.h"

/*
 * The words of `text` as one phrase, with the wildcards and marks of the query's syntax. Where the
 * thesaurus gives alternatives, the phrase becomes a chain of PRE/1. For a field outside the index
 * the result names no field. On failure `*place` is a byte offset in `text`.
 */
const Node *phrase_build(Query *query, const Field *field, const char *text, size_t *place,
                         GError **error);

/* One of the values of a field of words is `text`, whole, as a VALUE_NAME would be matched. */
const Node *phrase_whole_value(Query *query, const Field *field, const char *text, GError **error);
