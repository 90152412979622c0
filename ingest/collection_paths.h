/* Which file below a collection's root a manifest means by a path. */
#pragma once
#include "base/fault.h"

typedef struct CollectionPaths CollectionPaths;

typedef enum { PRESENCE_MISSING, PRESENCE_FILE, PRESENCE_FOLDER } Presence;

CollectionPaths *collection_paths_new(const char *root);

/*
 * The absolute path of the one reading of `written` that exists, else of its plainest.
 * FAULT_REFUSED: it leaves the root, or two readings exist.
 */
char *collection_paths_resolve(CollectionPaths *paths, const char *written, Presence *presence,
                               GError **error);

void collection_paths_free(CollectionPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CollectionPaths, collection_paths_free)
