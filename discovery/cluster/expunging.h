/* Takes the words of void rows out of a cluster's files. */
#pragma once
#include "discovery/cluster/annex.h"

/* Fails unless every node that may hold a part of the index is there, and every mirror in place.
 * With `wait` it gives mirrors some seconds. */
bool expunging_check(Annex *annex, bool wait, GError **error);

/*
 * `index` is the annex's. True means that each mirror of each partition has confirmed that none of
 * its segments and logs has a deleted document. It may wait minutes for the cluster to allow it.
 */
bool expunging_run(Annex *annex, const Index *index, GError **error);

/* Fails for the nodes that footprint_call_nodes found absent. */
bool expunging_fail_absent(const GString *absent, GError **error);
