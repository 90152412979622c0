/* Gives sources and folders their business owners. */
#pragma once
#include "discovery/search/owners.h"

/* Start with `g_auto(Owned) owned = {0}`. */
typedef struct {
    char *source, *folder, *owner; /* as they are recorded */
    char *before;
    uint64_t records; /* in the source or folder, whoever owns them */
} Owned;

/*
 * `order` is as typed, without `before`; no owner removes the one that is there. FAULT_REFUSED:
 * there is none to remove. A place without records is accepted, since they may come later.
 */
bool ownership_set(Archive *archive, const Ownership *order, Owned *owned, GError **error);

void owned_clear(Owned *owned);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Owned, owned_clear)
