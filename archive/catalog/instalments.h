/* What has been taken in from each collector, and which entry here stands for which of theirs. */
#pragma once
#include "archive/catalog/catalog.h"

/* The collector's entries that an instalment answers for. */
typedef struct {
    uint64_t entry; /* the `collected` one */
    uint64_t first, end;
    bool destroys; /* there is a disposal among them */
} Tranche;

/* Appends to an array of them. It takes the place of those that a restore of the collector has
 * lost. */
void tranches_add(GArray *tranches, Tranche tranche);

/* The one that has that entry of the collector's, or NULL. */
const Tranche *tranches_find(const GArray *tranches, uint64_t original);

/* Such an array for the collector with that origin. */
GArray *catalog_tranches(Catalog *catalog, const char *origin, GError **error);

/* By each collector's origin, its newest `collected` entry as GSIZE_TO_POINTER gives it. */
GTree *catalog_collectors(Catalog *catalog, GError **error);

/* The entry here that stands for one of a collector's. A capture that was not taken has an
 * omission. */
typedef struct {
    uint64_t entry; /* 0 if there is none */
    Action action;
} Echo;

bool catalog_echo(Catalog *catalog, uint64_t instalment, uint64_t original, Echo *echo,
                  GError **error);

/* For following the ledger. Of an erased event it needs only the entry. */
bool instalments_take(Catalog *catalog, const Event *event, GError **error);
