/* Runs a query over one shard. Different shards may be searched on different threads. */
#pragma once
#include "discovery/index/shard.h"
#include "discovery/query/tree.h"

typedef struct {
    const Query *query;
    const NumberSet *records; /* NULL for all */
    const GPtrArray *passing; /* for each of the query's tests, a NumberSet of records */
} Request;

/* The hits among the items that the shard had when it was opened. Fills in `tally`. */
ItemSet *shard_search(const Shard *shard, const Request *request, Tally *tally, GError **error);
