/* Counts items by the values of some fields. */
#pragma once
#include "discovery/search/scope.h"

#define USUAL_FACETS "custodian,source,type,language,year"

typedef struct {
    char *value; /* NULL for the items that have none */
    uint64_t count;
} Bucket;

/* The commonest first; equal ones keep their order. */
void buckets_sort_by_count(GArray *buckets);

typedef struct {
    char *name;
    /* Of Bucket: times and numbers in their own order, all else with the commonest first. */
    GArray *buckets;
} Facet;

/*
 * An array of Facet. `names` has commas between fields, and `year`, `month` or `day` for those of
 * `date`. Other times count by year. An item counts once under each of its values.
 */
GArray *facets_count(Scope *scope, const ItemSet *items, const char *names, GError **error);
