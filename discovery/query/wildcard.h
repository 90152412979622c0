/* Words with `*`, `?` and `=` in them. */
#pragma once
#include "base/slice.h"

bool wildcard_matches(const char *pattern, Slice word);

/* What one fragment of a long word must match if the whole word does. NULL if no long word can. */
char *wildcard_for_fragments(const char *pattern);

/* `pattern` is the above. So a fragment is judged by one fixed part, and doubt gives a hit. */
bool wildcard_matches_fragment(const char *pattern, Slice fragment);
