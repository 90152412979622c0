/* Finds the items that match a node which has spans: by the cluster, and where it is in doubt,
 * here. */
#pragma once
#include "discovery/cluster/annex.h"
#include "discovery/index/field_source.h"
#include "discovery/query/sweep.h"
#include "discovery/query/tree.h"

ItemSet *matching_find(Annex *annex, Sweep *sweep, const FieldSource *source, const Node *node,
                       const ItemSet *among, GError **error);
