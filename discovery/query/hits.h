/* Runs a query over the index. */
#pragma once
#include "discovery/query/condition.h"
#include "discovery/query/sweep.h"

/* The slots of `among` that the query hits. */
ItemSet *hits_find(Sweep *sweep, const Query *query, const ItemSet *among, const Judge *judge,
                   GError **error);
