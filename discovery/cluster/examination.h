/* How an archive stands with its cluster. It changes nothing. */
#pragma once
#include "base/json.h"
#include "discovery/cluster/premises.h"

/*
 * An object with:
 *   index       the name of the index in use, or null if the postings are embedded
 *   searchable  false if a search for words would fail now, and then the first trouble says why
 *   partitions, mirrors, bytes and nodes, as far as the cluster tells them
 *   others      the names of the archive's other indexes there
 *   troubles    what needs a person's attention, as objects with `about` and `reason`
 * It uses the network only if the settings or the index name a cluster.
 */
Json *cluster_examine(const Premises *premises, GError **error);

/* A warning that the settings name another place for the postings than they are in; or NULL. */
const char *cluster_waits(const Premises *premises);
