/* Finds in one shard the items that match a node which has spans, or is judged by rows. */
#pragma once
#include "discovery/query/lookup.h"
#include "discovery/query/sweep.h"

typedef struct {
    const Node *node;
    const Judge *judge;
} Sought;

/* A ShardFunc, whose context is a Sought. */
bool shard_search(void *sought, const ShardWork *work, GError **error);
