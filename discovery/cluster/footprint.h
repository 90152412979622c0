/*
 * The indexes that this folder has made in clusters, and that may still be there. They are noted in
 * config/, which outlasts index/ and state/, so that a disposal misses none. Only the holder of the
 * ingest lock saves them.
 */
#pragma once
#include "discovery/cluster/line.h"
#include "discovery/cluster/premises.h"

/*
 * An array of notes, each with:
 *   id        Shard's `cluster`
 *   name      of the index
 *   home      which folder made it; a copy of the folder has another
 *   cluster   the cluster's UUID
 *   settings  by which the cluster was last reached
 *   nodes     from id to name: all that were seen, any of which may hold a part
 *   runs      the last writers' numbers, ascending; each document has its writer's
 */
Json *footprint_load(const Premises *premises, GError **error);
bool footprint_save(const Premises *premises, const Json *notes, GError **error);

/* Borrowed, or NULL. */
Json *footprint_find(const Json *notes, uint64_t id);

/* What the names of all this archive's indexes have after the prefix, whichever copy made them. */
char *footprint_family(const Premises *premises);

/* Makes the note this folder's. */
bool footprint_claim(const Premises *premises, Json *note, GError **error);
bool footprint_is_own(const Premises *premises, const Json *note);

/* Fails with what a person must decide about a note that is not. */
bool footprint_fail_foreign(const Json *note, GError **error);

/* A query for the documents that another writer than the note's has added. */
Json *footprint_strangers(const Json *note);

/* Adds the number of a new writer, and gives it. */
uint64_t footprint_add_run(Json *note);

/* Adds the cluster's nodes, and gives in `absent` the names of noted ones that are not there. */
bool footprint_call_nodes(Json *note, ClusterLine *line, GString *absent, GError **error);
