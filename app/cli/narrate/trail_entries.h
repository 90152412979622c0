/* Finds the ledger entries that may bear on an item, without reading the ledger through. */
#pragma once
#include "app/cli/viewed.h"

/* One version of the item. */
typedef struct {
    uint64_t record, number;
} Stage;

/* Start with `g_auto(Trail) trail = {0}`. */
typedef struct {
    GArray *stages;     /* of Stage, oldest first */
    NumberSet *entries; /* some are of other items of those records, or not for this reader */
} Trail;

/* For the item alone, or for each version of it that the reader may see. */
bool trail_find(Trail *trail, const Viewed *viewed, bool versions, GError **error);

bool trail_has(const Trail *trail, uint64_t record, uint64_t number);

void trail_clear(Trail *trail);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trail, trail_clear)
