/*
 * Puts a phrase or a proximity to the cluster, as far as it can be trusted.
 *
 * Every match is a chain: words in a fixed order, with a limit to each gap. The cluster tries only
 * the nearest word that may follow. That is exact for one gap, and for a limit to the sum of the
 * gaps, which gives a longer chain's candidates. Asked gap by gap it misses matches, but reports no
 * false one.
 */
#pragma once
#include "discovery/cluster/glossary.h"
#include "discovery/query/tree.h"

/* Every item that matches is in one of the three sets, unless it is `open`. */
typedef struct {
    ItemSet *sure;
    ItemSet *likely;
    ItemSet *odd; /* whose positions the cluster does not have in full */
    bool open;    /* the node is too large to ask about, so any item with its words may match */
} Bounds;

/* Adds the questions whose answers fill the sets, which it makes for slots below `slots`. */
bool chains_ask(Glossary *glossary, const Node *node, const char *field, uint32_t slots,
                GArray *questions, Bounds *bounds, GError **error);

void bounds_clear(Bounds *bounds);

/* The distinct terms in a node that has spans. */
GPtrArray *terms_under(const Node *node);
