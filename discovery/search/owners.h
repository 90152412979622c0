/* The business owners of sources and folders. */
#pragma once
#include "archive/catalog/records.h"
#include "discovery/search/stamp.h"

/* One of `source` and `folder` is set. */
typedef struct {
    const char *source, *folder;
    const char *owner;
    Stamp stamp;
} Holding;

typedef struct Owners Owners;

/* Up to the catalog's horizon. */
Owners *owners_load(Catalog *catalog, GError **error);

/* Those in force: the sources in order, and then the folders. Only the array is the caller's. */
GPtrArray *owners_all(const Owners *owners);

/* That of exactly this source or folder, or NULL. */
const Holding *owners_find(const Owners *owners, const char *source, const char *folder);

/*
 * The most specific one that reaches the record, or NULL: that of the innermost folder, unless
 * its source has one and lies inside that folder.
 */
const Holding *owners_of(const Owners *owners, const Record *record);

void owners_free(Owners *owners);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Owners, owners_free)
