/* Sets a file against the hashes that a collection's manifest gives for it. */
#pragma once
#include "archive/store/blob.h"
#include "ingest/collection.h"

/*
 * Sets `mismatch` to the reason if any differs, and else `matched` to the strongest as KIND:HEX,
 * if there is one. FAULT_REFUSED: the blob's file could not be read again, or has changed.
 */
bool listing_check(const Listing *listing, const Blob *blob, char **matched, char **mismatch,
                   GError **error);
