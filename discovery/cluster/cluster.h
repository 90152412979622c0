/* An archive's postings in an OpenSearch cluster. docs/cluster.md says what lives where. */
#pragma once
#include "discovery/cluster/annex.h"
#include "discovery/index/field_source.h"
#include "discovery/index/index_writer.h"
#include "discovery/query/sweep.h"

/*
 * For the writer of the archive's own index, before its first item. An index that has begun keeps
 * its place. A new one goes where the settings say, and those that it replaces are deleted. Takes
 * `premises`.
 */
bool cluster_attach(Premises *premises, IndexWriter *writer, GError **error);

/* For an index whose postings are in a cluster. Takes `premises`; borrows what `source` does. */
Finder *cluster_finder_new(Premises *premises, FieldSource source);
