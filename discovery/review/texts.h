/* The different texts among some items, to be gone through on several cores. */
#pragma once
#include "discovery/review/shingles.h"
#include "discovery/search/searcher.h"

typedef struct {
    uint32_t slot;
    uint32_t address_size;
    const char *address;
    GArray *spans; /* of a message's bodies, or NULL */
} TextItem;

typedef struct {
    Archive *archive;
    GArray *items;  /* of TextItem: those with the same text together, the earliest first */
    GArray *starts; /* of uint32_t: where each text starts among them, and where the last ends */
    uint32_t count; /* of texts */
    GStringChunk *addresses;
} Texts;

/* Containers, and items without text, are passed over. */
Texts *texts_gather(Searcher *searcher, const ItemSet *items, GError **error);

/* The items that have one text, and their number. */
const TextItem *texts_items(const Texts *texts, uint32_t text, uint32_t *count);

/* On the caller's thread. */
bool texts_read(const Texts *texts, uint32_t text, Shingles *shingles, GError **error);

typedef void TextFunc(void *context, uint32_t text, const Shingles *shingles);

/* Calls `each`, on any thread, for every text that has at least `bytes_least` bytes. */
bool texts_each(const Texts *texts, uint64_t bytes_least, TextFunc *each, void *context,
                GError **error);

void texts_free(Texts *texts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Texts, texts_free)
