/* Scores hits by BM25. */
#pragma once
#include "discovery/query/query.h"
#include "discovery/query/sweep.h"

/*
 * An array by slot, with a score for each of `hits`. A pattern counts as one word. How rare a word
 * is, and how long a text, are judged among the items of `scope` alone.
 */
float *relevance_of(Sweep *sweep, const Query *query, const ItemSet *hits, const ItemSet *scope,
                    GError **error);
