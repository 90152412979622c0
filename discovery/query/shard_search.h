/* Finds in one shard the items that match a node which has spans. */
#pragma once
#include "discovery/query/lookup.h"
#include "discovery/query/sweep.h"

/* A ShardFunc, whose context is the Node. */
bool shard_search(void *node, const ShardWork *work, GError **error);
