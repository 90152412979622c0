/* How a record's items hang together, and which ledger entry describes each one now. */
#pragma once
#include "archive/catalog/catalog.h"
#include "discovery/reading/allowance.h"

typedef struct {
    uint64_t entry; /* 0 if no item has this number */
    uint64_t parent;
    uint64_t first_child, next_sibling; /* of those not superseded; 0 for none */
    uint64_t key;                       /* as outline_key gives it */
    uint64_t size;
    _Atomic uint64_t items_inside, bytes_inside; /* at any depth */
    bool superseded, attached, container;
} OutlineItem;

/* Threads may share one. Only its atomic members change. */
typedef struct {
    uint64_t record;
    uint64_t count;     /* 0 if the record has not been read yet */
    OutlineItem *items; /* by number */
    _Atomic uint64_t last_number;
} Outline;

Outline *outline_load(Catalog *catalog, uint64_t record, GError **error);

static inline bool outline_has(const Outline *outline, uint64_t number)
{
    return number < outline->count && outline->items[number].entry;
}

/* Reads what is said of an item. `item` borrows from `event`, which is read only if it must be. */
bool outline_describe(const Outline *outline, Archive *archive, uint64_t number, Event *event,
                      ItemDetail *item, GError **error);

/* The same for the same place and bytes, and seldom otherwise. */
uint64_t outline_key(const ItemDetail *item);

uint64_t outline_depth(const Outline *outline, uint64_t number);

/* The outermost document or message that holds the item, or else the item itself. */
uint64_t outline_family(const Outline *outline, uint64_t number);

/* Counts a new item of that size as inside `holder` and all around it. */
void outline_add_inside(Outline *outline, uint64_t holder, uint64_t size);

/* Lowers an item's allowance to what the items around it have left. */
void outline_narrow(const Outline *outline, uint64_t number, const WorkerSetup *setup,
                    Allowance *allowance);

Outline *outline_ref(Outline *outline);
void outline_unref(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_unref)
