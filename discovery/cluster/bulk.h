/* Sends documents, or their deletions, in a few requests at once, and sees that each is taken. */
#pragma once
#include "discovery/cluster/line.h"

typedef struct Bulk Bulk;

/* Borrows the line, which nothing else may use between a bulk_add and the next bulk_finish. */
Bulk *bulk_new(ClusterLine *line, const char *index);

/*
 * Adds the lines of one action, each with its newline. An action that the cluster has no room or no
 * shard for is sent again, for the settings' seconds. Any other refusal is a failure at once.
 */
bool bulk_add(Bulk *bulk, Slice lines, GError **error);

/* True means that all are durable in the cluster, and seen by searches. */
bool bulk_finish(Bulk *bulk, GError **error);

void bulk_free(Bulk *bulk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bulk, bulk_free)
