/* The words of the index that a query's patterns stand for. */
#pragma once
#include "discovery/query/query.h"
#include "discovery/query/sweep.h"

typedef struct {
    const char *word; /* folded; a piece of a very long word has … where the word goes on */
    uint64_t items;   /* never 0 */
} Variant;

typedef struct {
    char *term;       /* as in the query's reading, such as con* */
    GArray *variants; /* of Variant: all of them, in the order of their bytes */
    GStringChunk *words;
} Expansion;

/*
 * An Expansion for each term that is not a plain word, in the query's order. Only the slots of
 * `among` are counted, and only the fields in which the query seeks the term. Terms that are
 * sought outside the index alone, as in custodian:le*, have none.
 */
GPtrArray *expansions_find(Sweep *sweep, const Query *query, const ItemSet *among, GError **error);

/* The same for one term. `fields` ends with NULL. */
struct Term;
Expansion *expansion_find(Sweep *sweep, const struct Term *term, const char *const *fields,
                          const ItemSet *among, GError **error);

void expansion_free(Expansion *expansion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expansion, expansion_free)
