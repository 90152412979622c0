/*
 * Tells which items are the same thing in different versions of a record: the record itself, or
 * what has the same folder and name within the same parent, and for a message the same date.
 */
#pragma once
#include "discovery/search/searcher.h"

typedef struct {
    uint64_t key; /* equal for counterparts; 0 for the record itself */
    uint32_t slot;
} Keyed;

/* The current items of a record as an array of Keyed, in the order of their numbers. */
GArray *counterpart_keys(Searcher *searcher, uint64_t record, GError **error);

/*
 * The counterpart of the item at `slot` in another record, or SLOT_NONE. Among several it is one
 * with the same bytes, or else the first.
 */
bool counterpart_find(Searcher *searcher, uint32_t slot, uint64_t record, uint32_t *found,
                      GError **error);

/* Either may be SLOT_NONE, for an item that came or went. */
typedef struct {
    uint32_t old, new;
} Exchange;

/*
 * An array of Exchange for what is inside two items, at any depth, and differs in its bytes. Items
 * that are not counterparts have nothing in common.
 */
GArray *counterpart_differences(Searcher *searcher, uint32_t old, uint32_t new, GError **error);
