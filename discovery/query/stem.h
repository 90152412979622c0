/* The folded words that are forms of one folded word in one language, by Snowball's stemmers. */
#pragma once
#include "base/slice.h"

/* For one thread at a time. */
typedef struct Stem Stem;

/* Whether it has only letters, of a script in which some language has a stemmer. */
bool stem_is_possible(const char *word);

/* `language` is an ISO 639 code. */
bool stem_knows_language(const char *language);

/* The ISO 639 code of the language that the word's script suggests. NULL for Latin. */
const char *stem_language_by_script(const char *word);

/* NULL if `language` has no stemmer for the word's script. */
Stem *stem_new(const char *word, const char *language);

/* What all its forms start with. */
Slice stem_prefix(const Stem *stem);

bool stem_matches(Stem *stem, Slice word);

void stem_free(Stem *stem);
