/* Chooses what one instalment holds, at the collector. */
#pragma once
#include "archive/catalog/catalog.h"

/* How many entries can be handed over: those before the first record that is not yet read. */
bool loading_find_ready(Catalog *catalog, uint64_t *ready, GError **error);

/* Start with `g_auto(Loading) loading = {first}`. */
typedef struct {
    uint64_t first, end;
    GArray *numbers;      /* of its entries, ascending: all up to `end`, and their first readings */
    GHashTable *troubles; /* by entry: why it is passed over */
    uint64_t bytes;
    GError *obstacle; /* why the entry at `end` cannot go */
} Loading;

/* With `pass_over`, what cannot be read is no obstacle; finding that out reads everything twice. */
bool loading_plan(Loading *loading, Catalog *catalog, uint64_t ready, bool pass_over,
                  GError **error);

void loading_clear(Loading *loading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loading, loading_clear)
