/* Known files: items whose hashes are on a list that a person added, such as NSRL's. */
#pragma once
#include "discovery/search/facts.h"

typedef struct {
    char *name, *file;
    uint64_t entry; /* that added it */
    int64_t added;
    uint64_t hashes, kinds;
    Digest file_sha256;
    GBytes *pages;
} KnownList;

/* An array of the KnownList in force at the catalog's horizon, in the order added. */
GPtrArray *known_lists(Catalog *catalog, GError **error);

/* In any letter case; NULL if there is none. */
const KnownList *known_list_named(const GPtrArray *lists, const char *name);

/* Those of `among` that are on it. An empty item never is. */
ItemSet *known_find(Searcher *searcher, const KnownList *list, const ItemSet *among,
                    GError **error);

/* If the inquiry asks, takes out of the scope each family whose head is on a list. */
bool known_narrow(Scope *scope, GError **error);

FactReader known_read;
FactSelector known_select;
