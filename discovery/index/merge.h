/* Keeps a shard's segments few, by joining neighbours of like size. */
#pragma once
#include "discovery/index/blocks.h"

/* Works in the caller's transaction, and only as far as the shard's own file has room. */
bool merge_segments(Shard *shard, BlockWriter *blocks, GError **error);
