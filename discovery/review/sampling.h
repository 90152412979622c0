/* Random samples that anyone can draw again, and what they show of the whole. */
#pragma once
#include "discovery/search/result.h"

/* The items in scope that are not among its results, nor left out of them as duplicates. */
ItemSet *sample_non_hits(const Result *result, GError **error);

/*
 * The `size` items for which the SHA-256 of "SEED:ID" is least, least first, as an array of slots.
 * So a larger sample begins with a smaller one, and the order of the index plays no part.
 */
GArray *sample_draw(Searcher *searcher, const ItemSet *population, const char *seed, uint64_t size,
                    GError **error);

/* In all of these, a confidence and a margin are fractions, such as 0.95 and 0.05. */

typedef struct {
    uint64_t low, high;
} Interval;

/*
 * How many of the population have a quality that `found` of a sample of `size` have. It is the
 * exact interval of the hypergeometric distribution, with half of the doubt at each end.
 */
Interval sample_interval(uint64_t population, uint64_t size, uint64_t found, double confidence);

/* The size that gives that margin at worst, by the normal approximation. */
uint64_t sample_size_for(uint64_t population, double margin, double confidence);

/* The other way round. */
double sample_margin_of(uint64_t population, uint64_t size, double confidence);
