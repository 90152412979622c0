/* A cursor over the sorted keys of one segment. It reads no postings. */
#pragma once
#include "discovery/index/blocks.h"
#include "discovery/index/postings.h"

typedef struct Dictionary Dictionary;

typedef struct {
    Slice key; /* empty past the last one; borrowed until the cursor moves */
    Postings postings;
} DictionaryEntry;

/* Borrows all three. */
Dictionary *dictionary_open(const Shard *shard, BlockReader *blocks, const Extent *extent,
                            GError **error);

/* Goes to the first key that is not below `key`. */
bool dictionary_seek(Dictionary *dictionary, Slice key, DictionaryEntry *entry, GError **error);
bool dictionary_next(Dictionary *dictionary, DictionaryEntry *entry, GError **error);

void dictionary_free(Dictionary *dictionary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dictionary, dictionary_free)
