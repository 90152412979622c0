/* Searching an archive: the index, joined with what the catalog knows of each record. */
#pragma once
#include "archive/catalog/records.h"
#include "discovery/query/hits.h"
#include "discovery/query/snippet.h"

/* Borrows an unlocked archive, and writes nothing. */
typedef struct Searcher Searcher;

/* FAULT_DAMAGED: the index needs a rebuild. */
Searcher *searcher_open(Archive *archive, GError **error);

/* Why the index does not cover the whole ledger, with the cure; NULL if it does. */
const char *searcher_shortfall(const Searcher *searcher);

Catalog *searcher_catalog(const Searcher *searcher);
Index *searcher_index(const Searcher *searcher);

/* Everything is borrowed for the call. */
typedef struct {
    Id id;
    Id parent; /* `entry` is 0 if it has none */
    const Item *item;
    const Record *record;
    const char *custodian; /* as it is now, or NULL */
} Hit;

typedef bool HitFunc(void *context, const Hit *hit, GError **error);

typedef struct {
    bool latest;   /* leave out versions that were superseded, and paths that were renamed */
    int64_t as_of; /* only what was at its source then, or TIMESTAMP_UNKNOWN */
} Narrowing;

/* `each` may be NULL, to count. */
bool searcher_find(Searcher *searcher, const Query *query, const Narrowing *narrowing,
                   HitFunc *each, void *context, Tally *tally, GError **error);

/* As index_each_item. */
bool searcher_each_item(Searcher *searcher, bool only_exceptions, uint64_t since, HitFunc *each,
                        void *context, GError **error);

/* May be called from a HitFunc. */
Snippet *searcher_snippet(Searcher *searcher, const Query *query, const Hit *hit, size_t width,
                          GError **error);

void searcher_free(Searcher *searcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Searcher, searcher_free)
