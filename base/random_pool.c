#include "base/random_pool.h"

#include <sodium.h>

/* Bytes do not wait in an idle process, whose machine may be saved and resumed twice. */
enum { FRESH_FOR = 10 * 1000 };

void random_pool_take(RandomPool *pool, void *out, size_t size)
{
    g_assert(size <= sizeof pool->bytes);
    int64_t now = g_get_monotonic_time();
    if (pool->left < size || now - pool->drawn > FRESH_FOR) {
        randombytes_buf(pool->bytes, sizeof pool->bytes);
        pool->left = sizeof pool->bytes;
        pool->drawn = now;
    }
    pool->left -= size;
    memcpy(out, pool->bytes + pool->left, size);
}
