/* The positions of a query's terms in one text, found without an index. */
#pragma once
#include "discovery/index/words.h"
#include "discovery/query/spans.h"

typedef struct Scan Scan;

/* Borrows the query. `language` is the text's, or NULL. */
Scan *scan_new(const Query *query, const char *language);

/* A WordFunc for a Scan: give it the words from WORDS_WITH_MARKERS. It fails as matcher_try. */
bool scan_take_word(void *scan, const Word *word, GError **error);

PositionSource scan_source(Scan *scan);

/* Judges the text by a node that has only words below it, whatever fields they name. */
bool scan_judge(Scan *scan, const Node *node, bool *matches, GError **error);

void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)
