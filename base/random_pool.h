/* Random bytes for nonces and salts, with one call to the kernel for many. */
#pragma once
#include "base/slice.h"

/* Start with `{0}`. Use it from one thread at a time, and never on both sides of a fork. */
typedef struct {
    uint8_t bytes[1024];
    size_t left;
    int64_t drawn; /* when */
} RandomPool;

void random_pool_take(RandomPool *pool, void *out, size_t size);
