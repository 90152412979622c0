/* How much may still be unpacked from an item. What it holds at any depth counts against it. */
#pragma once
#include "discovery/worker/setup.h"

typedef struct Allowance {
    struct Allowance *outer; /* of the item that holds this one, or NULL */
    uint64_t items, bytes;
    unsigned overdrafts;
    const char *lack; /* set once it was overdrawn: the message for REASON_LIMIT */
} Allowance;

/* Each item also counts as so many bytes, since even an empty one takes room. */
enum { ALLOWANCE_ITEM_BYTES = 1024 };

Allowance allowance_for(const WorkerSetup *setup, uint64_t size, Allowance *outer);

/* Takes from it and from all around it. False if that overdraws any. */
bool allowance_take(Allowance *allowance, uint64_t items, uint64_t bytes);

/*
 * Whether it, or one around it, was overdrawn so often that what is left inside is not worth
 * reading: each overdraft costs a worker, and a bomb has millions. `allowance` may be NULL.
 */
bool allowance_is_abused(const Allowance *allowance);

/* Why no more may be unpacked, or NULL. `allowance` may be NULL. */
const char *allowance_lack(const Allowance *allowance);
