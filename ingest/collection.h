/* The manifest that comes with a collection: whose each file is, and what its hash should be. */
#pragma once
#include "base/digest.h"

enum { HASH_KINDS = HASH_MD5 + 1 };

/* Text is borrowed from the collection, and is NULL where the manifest says nothing. */
typedef struct {
    const char *path; /* absolute, as the crawl will meet it */
    unsigned line;
    const char *custodian;
    const char *medium;
    const char *delivered_by;
    Slice properties; /* its other columns: a list of PropertyDetail */
    bool has_hash[HASH_KINDS];
    Digest hashes[HASH_KINDS]; /* by HashKind; a shorter hash is followed by zeros */
} Listing;

typedef struct Collection Collection;

/*
 * Reads the manifest at `path` for the files below `root`, an absolute folder without links in it.
 * FAULT_REFUSED, with the line, the cause and the cure, for anything that is wrong or ambiguous.
 */
Collection *collection_load(const char *path, const char *root, GError **error);

/* Of the manifest's own bytes. */
const Digest *collection_sha256(const Collection *collection);

/* The medium, if all listings have the same one; else NULL. */
const char *collection_medium(const Collection *collection);

size_t collection_count(const Collection *collection);

/* In the manifest's order. */
const Listing *collection_listing(const Collection *collection, size_t index);

/* Finds the listing of a file that the crawl has met. */
bool collection_find(const Collection *collection, const char *path, size_t *index);

void collection_free(Collection *collection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collection, collection_free)
