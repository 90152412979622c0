/* Follows the extractions in the ledger into the index. A rebuild is this, started from nothing. */
#pragma once
#include "archive/catalog/catalog.h"
#include "base/progress.h"
#include "base/relay.h"
#include "discovery/reading/fresh_texts.h"

/*
 * For the holder of the ingest lock, with an archive of its own. Reads only register volumes.
 * Goes on until `extracted` is closed and the whole ledger is indexed. `texts` may be NULL.
 */
bool indexer_follow(Archive *archive, Relay *extracted, FreshTexts *texts, Progress *progress,
                    GError **error);

/*
 * Likewise, once, for an archive that is being restored. A new index is embedded whatever the
 * settings say, so that neither a restore nor a drill needs a cluster, or leaves words in one.
 */
bool indexer_recover(Archive *archive, Progress *progress, GError **error);

/* Makes another, embedded index in the empty `folder`, of the entries before `position`. */
bool indexer_build(Catalog *catalog, const char *folder, uint64_t position, uint64_t words_entry,
                   GError **error);
