/* What is known of some bytes, by their hash, so that they are stored and read only once. */
#pragma once
#include "archive/catalog/catalog.h"

/* Replaces `address` with that of the newest content object with this hash, or with nothing. */
bool catalog_object(Catalog *catalog, const Digest *sha256, GString *address, GError **error);

/*
 * The extraction entry and the number of an item without children that probably has this hash;
 * `entry` is 0 if there is none. The caller checks the hash against the evidence.
 */
bool catalog_reading(Catalog *catalog, const Digest *sha256, uint64_t *entry, uint64_t *item,
                     GError **error);
