/* How the current items of an index hang together, in memory. */
#pragma once
#include "base/numberset.h"
#include "discovery/index/index.h"

typedef struct {
    uint64_t record;
    int64_t date;
    uint32_t number;
    uint32_t parent; /* a slot, or SLOT_NONE */
    uint32_t head;   /* the slot of its family's head, which may be its own */
    bool container;
} RosterItem;

typedef struct {
    RosterItem *items; /* by slot */
    uint32_t *by_id;   /* the slots in the order of record and number */
    size_t count;
    ItemSet *exceptions;
} Roster;

/* Of all of them, even if the index is confined. */
Roster *roster_load(const Index *index, GError **error);

/* Of only these, which are whole families. One whose container is not among them has no parent. */
Roster *roster_narrow(const Roster *whole, const ItemSet *slots);

/* How many items come before this id in `by_id`, whether or not it is there. */
size_t roster_rank(const Roster *roster, uint64_t record, uint64_t number);

/* SLOT_NONE if there is no such current item. */
uint32_t roster_slot(const Roster *roster, uint64_t record, uint64_t number);

static inline bool roster_has_record(const Roster *roster, uint64_t record)
{
    size_t rank = roster_rank(roster, record, 0);
    return rank < roster->count && roster->items[roster->by_id[rank]].record == record;
}

static inline bool roster_is_head(const Roster *roster, uint32_t slot)
{
    return roster->items[slot].head == slot;
}

/* Orders two slots by their ids, and so by the time of capture. */
int roster_compare(const Roster *roster, uint32_t a, uint32_t b);

/* Those of `among` that are or lie in one of the records. */
ItemSet *roster_in_records(const Roster *roster, const NumberSet *records, const ItemSet *among);

/* Adds to `records` those that the items are or lie in. */
void roster_add_records(const Roster *roster, const ItemSet *slots, NumberSet *records);

/* The heads of their families; and all who are in those families. */
ItemSet *roster_heads(const Roster *roster, const ItemSet *slots);
ItemSet *roster_families(const Roster *roster, const ItemSet *slots);

void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)
