/* Near-duplicates: items whose texts share most of their runs of words. */
#pragma once
#include "discovery/search/copies.h"

/* Groups need a likeness of at least this, since sketches find no lower one reliably. */
enum { NEAR_PERCENT_LEAST = 50 };

/* Start with `g_auto(Nearness) near = {0}`. */
typedef struct {
    GArray *likenesses; /* of Likeness */
    uint64_t too_long;  /* items that were not compared for that reason */
    uint64_t wordless;  /* likewise; containers too */
} Nearness;

/*
 * All of `items` that are at least `percent` like the one at `slot`, but for itself, the most alike
 * first. None is missed. FAULT_REFUSED: its own text cannot be compared.
 */
bool near_similar(Searcher *searcher, uint32_t slot, const ItemSet *items, unsigned percent,
                  Nearness *near, GError **error);

/*
 * Groups among `items`, each led by its longest text, which the others are at least `percent` like.
 * No item is in two. A few may be missed, but the same ones each time.
 */
bool near_groups(Searcher *searcher, const ItemSet *items, unsigned percent, Nearness *near,
                 GError **error);

void nearness_clear(Nearness *near);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nearness, nearness_clear)
