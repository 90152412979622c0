/* Finds what the evidence says of an item. */
#pragma once
#include "archive/catalog/catalog.h"

/* Whether an extraction event describes item `number`. `item` borrows from the event. */
bool item_in_event(const Event *event, uint64_t number, ItemDetail *item);

/* Reads the event that describes an item into `event`. FAULT_REFUSED: there is no such item. */
bool item_find(Catalog *catalog, Id id, Event *event, ItemDetail *item, GError **error);

/*
 * Finds an earlier extraction of the same bytes that has no children, would come out the same
 * today, and whose text can be read back. `item` borrows from `event`.
 */
bool item_find_twin(Catalog *catalog, const Digest *sha256, const char *charset, Event *event,
                    ItemDetail *item, bool *found, GError **error);
