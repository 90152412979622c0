/*
 * Divides a result by custodian, source, type, language and time. Each part has a `value`, a
 * `count` and a `filter`: the query, in the result's syntax, that narrows it to that part.
 */
#pragma once
#include "base/json.h"
#include "discovery/search/result.h"

/* For each of the four its `field`, the commonest `parts`, and how many `others` there are. */
Json *breakdown_facets(const Result *result, GError **error);

/*
 * By year, month or day, whichever suits: the `field`, the `period`, the `parts` that are not
 * empty, and the `undated`. `field` is date, modified, or with NULL either: an item's date if it
 * has one.
 */
Json *breakdown_times(const Result *result, const char *field, GError **error);
