/* Tells which words a term stands for. A new kind of term is added here and in marks.c. */
#pragma once
#include "discovery/query/term.h"

/* For one thread at a time. It borrows its term. */
typedef struct Matcher Matcher;

/* For the words that the term stands for in every item. */
Matcher *matcher_new(const Term *term);

/* For those that it stands for besides in an item of this language. NULL if there are none. */
Matcher *matcher_for_language(const Term *term, const char *language);

/* What all of them start with. */
Slice matcher_prefix(const Matcher *matcher);

/*
 * `word` comes from WORDS_PLAIN. Doubt about a fragment of a long word gives a match.
 * FAULT_REFUSED: a regular expression takes too much work.
 */
bool matcher_try(Matcher *matcher, Slice word, bool *matches, GError **error);

void matcher_free(Matcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matcher, matcher_free)
