/* What a misspelt word may have been meant for. */
#pragma once
#include "discovery/query/expansion.h"

/*
 * Up to three words that are spelt nearly as the folded `word`, the likeliest first. They come from
 * `fields`, which ends with NULL, of the slots `among` alone. `thorough` also tries other first
 * letters if it must, which reads every word.
 */
Expansion *suggestions_find(Sweep *sweep, const char *word, const char *const *fields,
                            const ItemSet *among, bool thorough, GError **error);
