/* Runs a query over the index. */
#pragma once
#include "discovery/index/index.h"
#include "discovery/query/condition.h"

/* The slots of `among` that the query hits. */
ItemSet *hits_find(const Index *index, const Query *query, const ItemSet *among, const Judge *judge,
                   GError **error);
