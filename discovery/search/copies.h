/* Which items are copies of one another: by their bytes, or for mail by its hash. */
#pragma once
#include "discovery/search/facts.h"

/* Whether it was read as one message. */
bool item_is_message(const Item *item);

/* The same for copies, and for no others. What is empty or was not wholly unpacked has no copy. */
bool copy_key(Searcher *searcher, const Item *item, Digest *key, GError **error);

typedef struct Copies Copies;

/* Of the whole archive. The searcher keeps it. */
const Copies *copies_of(Searcher *searcher, GError **error);

/*
 * Among copies the heads of families come first, and then the earliest captured. The first may be
 * the item itself, and after the last comes SLOT_NONE.
 */
uint32_t copies_first(const Copies *copies, uint32_t slot);
uint32_t copies_next(const Copies *copies, uint32_t slot);

/* An item in a group of copies or of like texts. */
typedef struct {
    uint32_t slot, principal;
    unsigned percent; /* of likeness to the principal, rounded down */
} Likeness;

/* An array of Likeness: the groups of two or more among `items`, each led by its principal. */
GArray *copies_groups(Searcher *searcher, const ItemSet *items, GError **error);

/* The fields duplicate, allcustodians and allpaths. */
FactReader duplicate_read, holders_read;
FactSelector duplicate_select, holders_select;
