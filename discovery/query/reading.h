/* Writes parts of a query's tree in dtSearch syntax. query_reading, in query.h, writes the whole.
 */
#pragma once
#include "discovery/query/tree.h"

char *node_reading(const Node *node);

/* Of a node with children, such as "AND" or "NOT W/5". */
char *node_operator(const Node *node);

/* As it would be typed alone. */
char *term_reading(const Term *term);
