/* Adds and removes lists of known files. Each change is a ledger event; no item is touched. */
#pragma once
#include "archive/catalog/catalog.h"
#include "base/progress.h"

typedef struct {
    const char *name; /* as typed; for an addition NULL takes the file's */
    const char *path;
    const char *reason; /* may be NULL */
    Progress progress;  /* in hashes read */

    /* Set by known_add. */
    uint64_t hashes;
    uint64_t passed_over, first_passed_over; /* as in a HashFile */
} KnownChange;

/*
 * Both take a writable catalog, and give the list's name. FAULT_REFUSED: the name is taken or not
 * known, or the file is no list.
 */
char *known_add(Catalog *catalog, KnownChange *change, GError **error);
char *known_remove(Catalog *catalog, const KnownChange *change, GError **error);
