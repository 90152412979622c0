#include "base/digest_table.h"

/* To make many documents agree in 32 bits of their hashes takes billions of tries for each. */
static guint hash_key(const void *key)
{
    guint first = 0;
    memcpy(&first, key, sizeof first);
    return first;
}

static gboolean keys_equal(const void *a, const void *b)
{
    return memcmp(a, b, DIGEST_SIZE) == 0;
}

GHashTable *digest_table_new(GDestroyNotify free_key, GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_key, keys_equal, free_key, free_value);
}
