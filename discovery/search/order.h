/* Puts a result's items in order. */
#pragma once
#include "discovery/search/result.h"

typedef struct {
    uint32_t slot;
    float score; /* 0 unless they are ordered by relevance */
} Ranked;

/*
 * The first `most` items, as an array of Ranked. `keys` is `relevance` or a field, perhaps with
 * `:asc` or `:desc`, or several of those with commas between; NULL is `relevance`. What has no
 * value comes last, and equals come in the order indexed.
 *
 * With families, each stays together: by the relevance of its best hit, or a field of its head.
 */
GArray *result_order(const Result *result, const char *keys, uint64_t most, GError **error);
