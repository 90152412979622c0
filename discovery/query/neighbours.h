/*
 * The commonest searches for words side by side, straight from the postings: a phrase of plain
 * words, or two plain words near each other. It stops at an item's first match, where spans.h would
 * first decode every position.
 */
#pragma once
#include "discovery/index/blocks.h"
#include "discovery/index/postings.h"
#include "discovery/query/tree.h"

enum { NEIGHBOURS_MOST = 16 };

/* How many words the node has if it is of that kind, and else 0. */
size_t neighbours_of(const Node *node, const Term *terms[NEIGHBOURS_MOST]);

/* A segment that has all those words. */
typedef struct {
    const Shard *shard;
    BlockReader *blocks;
    const Extent *extent;
    Postings postings[NEIGHBOURS_MOST];
} Neighbourhood;

/*
 * Adds to `found` those of `among` that match in the segment. Those whose positions lie in several
 * lists go into `undecided` instead. The segment's first and last item may go on in another.
 */
bool neighbours_find(const Node *node, const Neighbourhood *where, const ItemSet *among,
                     ItemSet *found, ItemSet *undecided, GError **error);
