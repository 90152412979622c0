/*
 * What is asked of the postings, wherever they are: in the shards' own segments, or in a cluster.
 * index/keeper.h is the writing side. All sets are of slots.
 */
#pragma once
#include "discovery/query/lookup.h"
#include "discovery/query/sweep.h"

/* A question about one term in one field. */
typedef struct {
    const char *field;
    const Term *term;
    const ItemSet *scope, *hits;
    uint32_t *counts; /* by slot */
} TermCount;

/* A question about a term's words. */
typedef struct {
    const Term *term;
    const char *const *fields; /* ends with NULL */
    const ItemSet *among;
    CountedWordFunc *each; /* may be called from several threads, and for a word more than once */
    void *context;
} WordCount;

typedef struct {
    /* Those of `among` that match a node which has spans. */
    ItemSet *(*match)(Finder *finder, const Node *node, const ItemSet *among, GError **error);
    /* Those of the scope that have the term. Adds to the counts how often each hit has it. */
    ItemSet *(*count_term)(Finder *finder, const TermCount *count, GError **error);
    /* Tells of each word how many items have it, if any do. */
    bool (*count_words)(Finder *finder, const WordCount *count, GError **error);
    void (*free)(Finder *finder);
} FinderKind;

/* The first member of the kind's own structure. */
struct Finder {
    const FinderKind *kind;
    Sweep *sweep; /* which owns it */
};

/* Reads the shards' own segments. */
Finder *own_finder_new(void);
