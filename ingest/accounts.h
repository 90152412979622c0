/* A crawl's accounts. An event has no number until it is committed, so commits go through here. */
#pragma once
#include "archive/writer.h"
#include "base/numberset.h"
#include "ingest/crawl.h"
#include "ingest/fingerprints.h"
#include "ingest/graveyard.h"

typedef struct {
    const CrawlRequest *request;
    CrawlReport *report;
    Catalog *catalog;
    Writer *writer;
    char *space;
    Fingerprints *fingerprints;
    Graveyard *graveyard;
    NumberSet *sets[CRAWL_SETS]; /* of committed entries */
    NumberSet *returned;         /* records whose documents are back at their paths */
    GPtrArray *unexamined;       /* the paths at or below which nothing can be called gone */
    GArray *waiting;
    GHashTable *barred; /* destroyed record to how many files it has kept out in this crawl */
    bool revisits;      /* a thing may be met again, and then counts once */
    bool broken;        /* a write has failed, so nothing more may be committed */

    /* Unless NULL, is told after each commit of the number that its first entry got. */
    bool (*committed)(void *context, uint64_t first, GError **error);
    void *context;
} Accounts;

void accounts_init(Accounts *accounts, Catalog *catalog, const CrawlRequest *request,
                   CrawlReport *report);

/* Opens the writer, and commits the crawl's start, with what the request says filled in. */
bool accounts_start(Accounts *accounts, CrawlStart start, GError **error);

/* Adds an event that no set counts. */
bool accounts_add(Accounts *accounts, Action action, uint64_t subject, const void *message,
                  GError **error);

/* Each of these counts one thing seen. `previous` is the document's last version, or 0. */
bool accounts_stored(Accounts *accounts, const Capture *capture, uint64_t previous,
                     uint64_t fingerprint, GError **error);
void accounts_unchanged(Accounts *accounts, uint64_t record);
bool accounts_omitted(Accounts *accounts, bool failed, const char *path, const char *reason,
                      GError **error);

/* Counts a committed entry that was added by other means, unless the crawl has counted it. */
bool accounts_count(Accounts *accounts, CrawlSet set, uint64_t entry);

/* Drops all that waits, none of which may have been counted. */
void accounts_discard(Accounts *accounts);

/* For bytes that the tombstone of `record` keeps out. */
bool accounts_barred(Accounts *accounts, uint64_t record, GError **error);

/* Sets a record's fingerprint once the events added so far are committed. */
void accounts_remember(Accounts *accounts, uint64_t record, uint64_t fingerprint);

bool accounts_commit(Accounts *accounts, uint64_t *first, GError **error);
bool accounts_commit_if_due(Accounts *accounts, GError **error);

/*
 * Commits all, and then the entry that closes the accounts. It takes `cause`, if anything ended the
 * crawl early, and then fails with it. `hosts` is for that entry, and may be NULL.
 */
bool accounts_conclude(Accounts *accounts, GError **cause, const char *hosts, GError **error);

void accounts_clear(Accounts *accounts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Accounts, accounts_clear)
