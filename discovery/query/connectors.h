/* The connectors of other tools and of plain English, which are only words or punctuation here. */
#pragma once
#include "discovery/query/tree.h"

/* Warns of each kind that the tidy text of a query has. */
void connectors_warn(Query *query, const char *text);
