/* Shows what facets_count gives. */
#pragma once
#include "base/json.h"
#include "discovery/search/facets.h"

/* An object with a list of `value` and `count` for each facet. */
Json *facets_json(const GArray *facets);

void print_facets(const GArray *facets);
void print_facets_as_csv(const GArray *facets);
