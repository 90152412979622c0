/* The index in a cluster that has the postings of an archive's rows. */
#pragma once
#include "discovery/cluster/footprint.h"
#include "discovery/index/index.h"

/* One shard's rows. */
typedef struct {
    uint32_t first_row, first_slot, count;
} RowSpan;

/* For one thread at a time. */
typedef struct {
    const Premises *premises; /* borrowed */
    ClusterLine *line;
    Json *notes, *note; /* the footprint, and the index's own part of it */
    const char *name;
    GArray *stretches; /* of RowSpan */
    uint32_t rows;     /* documents of later rows may be there, and mean nothing */
    uint32_t slots;
    uint64_t kept;     /* rows that are not void */
    uint64_t expected; /* items in the cluster, which has more until a disposal has ended */
    uint32_t last_row; /* of those */
} Annex;

/* The UUID of the cluster that answers. */
char *annex_cluster_uuid(ClusterLine *line, GError **error);

/* The member `cluster` of its shards: 0 for an embedded or an empty index. */
uint64_t index_cluster(const Index *index);

/* Makes an empty index in the cluster that the settings name, which it takes. */
Annex *annex_create(const Premises *premises, ClusterSettings *settings, GError **error);

/* For the rows that `index` has now. It asks the cluster nothing. */
Annex *annex_open(const Premises *premises, const Index *index, GError **error);

/* Of `index`, which is the annex's or a later state of it: the slots of the annex's rows that are
 * not void. */
ItemSet *annex_kept(const Annex *annex, const Index *index, GError **error);

/* Says which slots' items the cluster has. */
void annex_expect(Annex *annex, const ItemSet *slots);

/* Notes how the cluster is reached now, and its nodes. `absent` is as for footprint_call_nodes. */
bool annex_call_nodes(Annex *annex, GString *absent, GError **error);

/* How many documents of the index `name` match. Takes the query. */
bool annex_count(ClusterLine *line, const char *name, Json *query, uint64_t *count, GError **error);

/* Takes the query. They stay in the cluster's files until they are expunged. */
bool annex_delete(Annex *annex, Json *query, GError **error);

/* Deletes what a writer sent and never committed. FAULT_DAMAGED: it was another folder's writer. */
bool annex_trim(Annex *annex, GError **error);

bool annex_fail_shared(GError **error);

void annex_free(Annex *annex);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annex, annex_free)
