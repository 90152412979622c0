/* What happened to records after their capture, and where the crawls are in the ledger. */
#pragma once
#include "archive/catalog/catalog.h"
#include "base/numberset.h"

/*
 * An entry that concerns a record or a crawl. A capture or a rename links two records, each to the
 * other. Where a late capture has come between two versions, the last link is right.
 */
typedef struct {
    uint64_t entry;
    Action action;
    int64_t time;
    uint64_t other; /* the record at its other end */
    bool back;      /* and whether that one came before */
} Link;

/* The links of a record or a crawl's start, in order, as an array of Link. Those of 0 are crawls.
 */
GArray *catalog_links(Catalog *catalog, uint64_t subject, GError **error);

/* Moves `*record` to the version beside it at its path, kept or not, or to 0. */
bool history_step(Catalog *catalog, uint64_t *record, bool later, GError **error);

/* Moves `*record` to the last version at its path, which may have been destroyed. 0 stays 0. */
bool catalog_last_version(Catalog *catalog, uint64_t *record, GError **error);

/* The entry of the last link with that action, or 0. */
uint64_t links_last(const GArray *links, Action action);

/*
 * Takes out of `records` those that by the effective `time` had been superseded or renamed, and
 * with `vanished_too` those that were missing from their source then.
 */
bool catalog_drop_outdated(Catalog *catalog, int64_t time, bool vanished_too, NumberSet *records,
                           GError **error);

typedef enum { STANDING_CURRENT, STANDING_VANISHED, STANDING_SUPERSEDED } Standing;

typedef struct {
    uint64_t record;
    uint64_t entry;     /* that changed it */
    uint64_t successor; /* of a superseded one: the next version, or the entry of its rename */
    int64_t time;
    Standing standing;
} StandingChange;

typedef void StandingFunc(void *context, const StandingChange *change);

/* Each one up to the horizon, in the ledger's order. */
bool catalog_each_standing(Catalog *catalog, StandingFunc *each, void *context, GError **error);
