/* Expands terms against a shard's dictionaries, and reads their items and positions. */
#pragma once
#include "discovery/index/shard.h"
#include "discovery/query/spans.h"

typedef struct Lookup Lookup;

/* Borrows the shard, whose segments must stay as they are: use it within one transaction. */
Lookup *lookup_open(const Shard *shard, GError **error);

/* Turns to a field, and forgets the terms looked up before. Borrows the name. */
void lookup_select(Lookup *lookup, const char *field);

/* Adds to `found` those of `among` that have a word of the term. Reads no positions. */
bool lookup_items(Lookup *lookup, const Term *term, const ItemSet *among, ItemSet *found,
                  GError **error);

/*
 * The positions in the item at `place`. After each lookup_select, go through one set of candidates
 * in ascending order: their positions are fetched together, a segment at a time.
 */
PositionSource lookup_positions(Lookup *lookup, const ItemSet *candidates, uint32_t place);

void lookup_free(Lookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookup, lookup_free)
