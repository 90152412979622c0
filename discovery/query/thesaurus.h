/* Phrases that stand for each other. */
#pragma once
#include "discovery/index/words.h"

typedef struct Thesaurus Thesaurus;

/*
 * A line is `a, b, c`, where each stands for all, or `a, b => c, d`, where those on the left give
 * way to those on the right. Lines with the same phrase add up. Borrows `site`, which may be NULL.
 */
Thesaurus *thesaurus_new(const char *text, const SiteWords *site);

/* As lexicon_synonyms. For one thread at a time. */
const char *const *thesaurus_find(Thesaurus *thesaurus, const char *phrase);

void thesaurus_free(Thesaurus *thesaurus);
