#pragma once
#include "base/json.h"

/* A list of `term` and its `words`, each a `word` with its `items`, from an array of Expansion. */
Json *expansions_json(const GPtrArray *expansions);

/* Prints that list without its brackets, a word at a time, since there can be millions. */
void print_expansions_json(const GPtrArray *expansions);
