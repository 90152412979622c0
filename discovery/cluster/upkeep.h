/*
 * What an archive owes to the indexes that it has made in clusters. Each call costs nothing if it
 * has made none, and is for the holder of the ingest lock.
 */
#pragma once
#include "discovery/cluster/annex.h"

/* Before a new index begins: deletes the earlier ones, and gives a notice for each that stays. */
bool cluster_clear_away(const Premises *premises, GError **error);

/* Fails if the settings name a cluster that does not answer. */
bool cluster_check_reach(const Premises *premises, GError **error);

/* Deletes the earlier indexes, and fails if cluster_purge could not succeed now. */
bool cluster_prepare_purge(const Premises *premises, GError **error);

/* Once the index has passed a disposal. True means that no node has a word of its records. */
bool cluster_purge(const Premises *premises, GError **error);

/* After the archive was moved: takes over the indexes of the folder that it last was. */
bool cluster_adopt(const Premises *premises, GError **error);

/* Stops answering for an index or a node, by its name. FAULT_REFUSED: there is no such one. */
bool cluster_forget(const Premises *premises, const char *name, GError **error);

/* Deletes an index of this archive that the folder does not use, whichever copy made it. */
bool cluster_drop(const Premises *premises, const char *name, GError **error);
