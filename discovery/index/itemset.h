/*
 * A set of items: of one shard by their places in it, or of a whole index by their slots. Sets that
 * meet have the same bound.
 */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t bound; /* every member is below it */
    size_t size;
    uint64_t words[];
} ItemSet;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ItemSet, g_free)

static inline ItemSet *itemset_new(uint32_t bound)
{
    size_t size = bound / 64 + 1;
    ItemSet *set = g_malloc0(sizeof *set + size * sizeof(uint64_t));
    set->bound = bound;
    set->size = size;
    return set;
}

static inline ItemSet *itemset_new_full(uint32_t bound)
{
    ItemSet *set = itemset_new(bound);
    for (size_t i = 0; i < set->size; i++)
        set->words[i] = i + 1 < set->size ? UINT64_MAX : (UINT64_C(1) << bound % 64) - 1;
    return set;
}

static inline ItemSet *itemset_copy(const ItemSet *set)
{
    return g_memdup2(set, sizeof *set + set->size * sizeof(uint64_t));
}

static inline void itemset_add(ItemSet *set, uint32_t place)
{
    set->words[place / 64] |= UINT64_C(1) << place % 64;
}

static inline void itemset_remove(ItemSet *set, uint32_t place)
{
    set->words[place / 64] &= ~(UINT64_C(1) << place % 64);
}

static inline bool itemset_has(const ItemSet *set, uint32_t place)
{
    return set->words[place / 64] >> place % 64 & 1;
}

static inline void itemset_unite(ItemSet *set, const ItemSet *other)
{
    for (size_t i = 0; i < set->size; i++)
        set->words[i] |= other->words[i];
}

static inline void itemset_intersect(ItemSet *set, const ItemSet *other)
{
    for (size_t i = 0; i < set->size; i++)
        set->words[i] &= other->words[i];
}

static inline void itemset_subtract(ItemSet *set, const ItemSet *other)
{
    for (size_t i = 0; i < set->size; i++)
        set->words[i] &= ~other->words[i];
}

static inline uint64_t itemset_count(const ItemSet *set)
{
    uint64_t count = 0;
    for (size_t i = 0; i < set->size; i++)
        count += (uint64_t)__builtin_popcountll(set->words[i]);
    return count;
}

/* The least member not below `place`, or the bound. */
static inline uint32_t itemset_next(const ItemSet *set, uint32_t place)
{
    for (; place < set->bound; place = (place / 64 + 1) * 64) {
        uint64_t rest = set->words[place / 64] >> place % 64;
        if (rest)
            return place + (uint32_t)__builtin_ctzll(rest);
    }
    return set->bound;
}

static inline bool itemset_is_empty(const ItemSet *set)
{
    return itemset_next(set, 0) == set->bound;
}

/* Frees `*set` and puts `next` there. False if that is NULL. */
static inline bool itemset_replace(ItemSet **set, ItemSet *next)
{
    g_free(*set);
    *set = next;
    return next != NULL;
}

#define itemset_for_each(place, set)                                                               \
    for (uint32_t place = 0; ((place) = itemset_next(set, place)) < (set)->bound; (place)++)
