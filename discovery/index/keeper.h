/*
 * Where an index writer's words go: into the shard's own segments, or to a cluster. The rows stay
 * in the shard either way. query/finder.h is the reading side.
 */
#pragma once
#include "discovery/index/blocks.h"
#include "discovery/index/words.h"

typedef struct Keeper Keeper;

/* Each gets the Keeper, which is the first member of the kind's own structure. */
typedef struct {
    /* The next words are of this field of the shard's last item. */
    bool (*select)(Keeper *keeper, const char *field, GError **error);
    WordFunc *take;
    /* The last item's text has ended, with `keeper->length` words. */
    bool (*note_length)(Keeper *keeper, GError **error);
    bool (*end_item)(Keeper *keeper, GError **error);
    /* Whether it holds so much that a commit is due. `most` is what a segment should take. */
    bool (*is_full)(const Keeper *keeper, uint64_t most);
    /* Makes all its words ready to be searched, before the commit of their rows. */
    bool (*flush)(Keeper *keeper, GError **error);
    void (*free)(Keeper *keeper);
} KeeperKind;

struct Keeper {
    const KeeperKind *kind;
    uint64_t cluster; /* for Shard's member of that name */

    /* The writer lends these while it has a transaction open. */
    Shard *shard;
    BlockWriter *blocks;

    uint32_t length; /* the last position in the selected field, which `take` keeps up */
    bool spilled;    /* it has written a segment that awaits the commit */
};

/* Keeps all postings in the shard. Words may take `budget` bytes before they are written out. */
Keeper *own_keeper_new(size_t budget);
