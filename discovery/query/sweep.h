/* Does a piece of work on every shard's words, on a thread for each core. */
#pragma once
#include "discovery/index/index.h"

/*
 * Borrows the index, and keeps what it has read of each shard's dictionaries from one run to the
 * next. Between runs it holds up no writer.
 */
typedef struct Sweep Sweep;

typedef struct Finder Finder;

/* For an index whose shards have their own postings. */
Sweep *sweep_new(const Index *index);

/* For any index. Takes the finder. */
Sweep *sweep_new_with(const Index *index, Finder *finder);

Finder *sweep_finder(const Sweep *sweep);
const Index *sweep_index(const Sweep *sweep);

/* One shard's share of the work. Its sets are by place. */
typedef struct {
    const struct Shard *shard; /* for rows, and for the slot of a place */
    size_t number;             /* 0, 1, 2 */
    struct Lookup *lookup;
    const ItemSet *among;
    ItemSet *found; /* empty at first */
} ShardWork;

typedef bool ShardFunc(void *context, const ShardWork *work, GError **error);

/* Runs `each` for the shards that hold some of the slots `among`. Gives the slots it found. */
ItemSet *sweep_run(Sweep *sweep, const ItemSet *among, ShardFunc *each, void *context,
                   GError **error);

/* From now on it keeps nothing of a shard between rounds, which costs time to save memory. */
void sweep_be_frugal(Sweep *sweep);

void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)
