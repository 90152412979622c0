#pragma once
#include "base/json.h"

/* A list of `term` and its `words`, each a `word` with its `items`, from an array of Expansion. */
Json *expansions_json(const GPtrArray *expansions);
