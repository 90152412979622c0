/* Finds what the evidence says of an item. */
#pragma once
#include "discovery/outline.h"

/*
 * Makes `*outline` that of the item's record, unless it is already.
 * FAULT_REFUSED: there is no such item.
 */
bool item_locate(Catalog *catalog, Id id, Outline **outline, GError **error);

/* Its own date, else the one that its parent lists it with. */
int64_t item_date(const ItemDetail *item);

/* Whether `label`, which may be NULL, names an earlier version of one of `extractors`. */
bool extractor_is_outdated(const char *label, const char *extractors);
