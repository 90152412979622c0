#include "discovery/index/word_table.h"

#include <sodium.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t seed;

static unsigned hash_word(const void *key)
{
    const Slice *word = key;
    return (unsigned)XXH3_64bits_withSeed(word->data, word->size, seed);
}

static gboolean are_alike(const void *a, const void *b)
{
    return slice_equal(*(const Slice *)a, *(const Slice *)b);
}

static void *choose_seed(G_GNUC_UNUSED void *context)
{
    randombytes_buf(&seed, sizeof seed);
    return NULL;
}

GHashTable *word_table_new(GDestroyNotify free_value)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, choose_seed, NULL);
    return g_hash_table_new_full(hash_word, are_alike, g_free, free_value);
}

Slice *word_table_key(Slice word)
{
    Slice *key = g_malloc0(sizeof *key + word.size + 1);
    *key = slice_of(word.size ? memcpy(key + 1, word.data, word.size) : key + 1, word.size);
    return key;
}
