/* Seeded chance, by SplitMix64. GRand takes 2.5 kB of seeding, too much for each small file. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Dice;

static inline uint64_t dice_next(Dice *dice)
{
    uint64_t value = dice->state += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

/* Dice of its own for one part of a whole, so that a part is the same when it is made alone. */
static inline Dice dice_for(Dice whole, uint64_t part)
{
    Dice mixed = {dice_next(&whole) ^ part};
    return (Dice){dice_next(&mixed)};
}

static inline uint32_t dice_below(Dice *dice, uint32_t bound)
{
    return (uint32_t)((dice_next(dice) >> 32) * bound >> 32);
}

static inline bool dice_percent(Dice *dice, uint32_t percent)
{
    return dice_below(dice, 100) < percent;
}

/* Above 0, and at most 1. */
static inline double dice_fraction(Dice *dice)
{
    return (double)((dice_next(dice) >> 11) + 1) / (double)(UINT64_C(1) << 53);
}
