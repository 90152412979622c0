#include "discovery/index/vocabulary.h"

#include "discovery/index/postings.h"
#include "discovery/index/word_table.h"

#include <stdlib.h>

enum { BYTES_A_KEY = 64 };

static const char LENGTH_KEY[] = FIELD_LENGTH "\0n";

struct Vocabulary {
    GHashTable *keys;
    size_t memory;
    GString *key;
    size_t field_size; /* of the start of `key` */
    GString *items, *lengths;
    uint32_t last_place; /* in `items` */
};

Vocabulary *vocabulary_new(void)
{
    Vocabulary *vocabulary = g_new(Vocabulary, 1);
    *vocabulary = (Vocabulary){word_table_new(NULL), .key = g_string_new(NULL),
                               .items = g_string_new(NULL), .lengths = g_string_new(NULL)};
    return vocabulary;
}

void vocabulary_select(Vocabulary *vocabulary, const char *field)
{
    key_set(vocabulary->key, field, (Slice){0});
    vocabulary->field_size = vocabulary->key->len;
}

bool vocabulary_has(const Vocabulary *vocabulary, Slice key)
{
    return g_hash_table_contains(vocabulary->keys, &key);
}

static void add_key(Vocabulary *vocabulary, Slice key)
{
    if (vocabulary_has(vocabulary, key))
        return;
    g_hash_table_add(vocabulary->keys, word_table_key(key));
    vocabulary->memory += BYTES_A_KEY + key.size;
}

void vocabulary_add(Vocabulary *vocabulary, Slice word)
{
    buffer_append(g_string_truncate(vocabulary->key, vocabulary->field_size), word);
    add_key(vocabulary, slice_of_buffer(vocabulary->key));
}

static Slice length_key(void)
{
    return slice_of(LENGTH_KEY, sizeof LENGTH_KEY - 1);
}

void vocabulary_add_length(Vocabulary *vocabulary, uint32_t place, uint32_t length)
{
    add_key(vocabulary, length_key());
    size_t before = vocabulary->lengths->len;
    varint_append(vocabulary->lengths, length);
    postings_put_item(vocabulary->items, place - vocabulary->last_place,
                      vocabulary->lengths->len - before);
    vocabulary->last_place = place;
}

size_t vocabulary_memory(const Vocabulary *vocabulary)
{
    return vocabulary->memory;
}

static int compare_keys(const void *a, const void *b)
{
    return key_compare(**(const Slice *const *)a, **(const Slice *const *)b);
}

bool vocabulary_drain(Vocabulary *vocabulary, SegmentWriter *out, Extent *extent, GError **error)
{
    unsigned count = 0;
    g_autofree void **keys = g_hash_table_get_keys_as_array(vocabulary->keys, &count);
    qsort((void *)keys, count, sizeof *keys, compare_keys);
    for (unsigned i = 0; i < count; i++) {
        Slice key = *(const Slice *)keys[i];
        bool posted = slice_equal(key, length_key());
        if (!segment_writer_add(out, key, posted ? slice_of_buffer(vocabulary->items) : (Slice){0},
                                posted ? slice_of_buffer(vocabulary->lengths) : (Slice){0}, error))
            return false;
    }
    g_hash_table_remove_all(vocabulary->keys);
    g_string_truncate(vocabulary->items, 0);
    g_string_truncate(vocabulary->lengths, 0);
    vocabulary->memory = vocabulary->last_place = 0;
    return segment_writer_finish(out, extent, error);
}

void vocabulary_free(Vocabulary *vocabulary)
{
    g_hash_table_unref(vocabulary->keys);
    g_string_free(vocabulary->key, true);
    g_string_free(vocabulary->items, true);
    g_string_free(vocabulary->lengths, true);
    g_free(vocabulary);
}
