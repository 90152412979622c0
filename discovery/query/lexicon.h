/* A site's own words, synonyms and fields. Each call takes NULL for a site that has none. */
#pragma once
#include "discovery/query/fields.h"

typedef struct Lexicon Lexicon;

/* As field_find, with the site's own fields and aliases. */
const Field *lexicon_field(const Lexicon *lexicon, const char *name, GError **error);

/* Whether a folded word is to count for nothing in ranking. */
bool lexicon_is_noise(const Lexicon *lexicon, Slice word);
