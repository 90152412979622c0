/* Does a piece of work on every shard's words, on a thread for each core. */
#pragma once
#include "discovery/index/index.h"
#include "discovery/query/lookup.h"

/* It keeps a read transaction on each shard that it has used, so free it soon. */
typedef struct Sweep Sweep;

Sweep *sweep_new(const Index *index);

/* One shard's share of the work. Its sets are by place. */
typedef struct {
    const Shard *shard; /* for rows, and for the slot of a place */
    size_t number;      /* 0, 1, 2 */
    Lookup *lookup;
    const ItemSet *among;
    ItemSet *found; /* empty at first */
} ShardWork;

typedef bool ShardFunc(void *context, const ShardWork *work, GError **error);

/* Runs `each` for the shards that hold some of the slots `among`. Gives the slots it found. */
ItemSet *sweep_run(Sweep *sweep, const ItemSet *among, ShardFunc *each, void *context,
                   GError **error);

void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)
