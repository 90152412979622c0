/* A searcher that stays open between requests, and follows the ledger. */
#pragma once
#include "discovery/search/searcher.h"

/* Start with `g_auto(KeptSearcher) kept = {archive}`. */
typedef struct {
    Archive *archive;
    Searcher *searcher;
    uint64_t seen, destroyed; /* of the ledger */
    int64_t opened;
    bool behind; /* records have come or changed since */
} KeptSearcher;

/*
 * Borrowed until the next call. Opening costs time in proportion to the archive, so during a crawl
 * a `lenient` caller may be given one that is `behind`: by a second, or with a roster a minute.
 */
Searcher *kept_searcher_get(KeptSearcher *kept, bool lenient, GError **error);

/* For idle moments: lets go of one that is old, or still has what a disposal destroyed. */
void kept_searcher_tidy(KeptSearcher *kept);

void kept_searcher_drop(KeptSearcher *kept);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeptSearcher, kept_searcher_drop)
