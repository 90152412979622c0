/* What lookup.c, lookup_items.c and lookup_positions.c share. Nothing else includes it. */
#pragma once
#include "discovery/index/dictionary.h"
#include "discovery/query/lookup.h"

/* One word in one segment. */
typedef struct {
    const Extent *extent;
    Postings postings;
    const ItemSet *only; /* the items in which it counts; NULL for all */
    const char *word;    /* only where words are listed */
} Posted;

/* The positions of one word in one item, still encoded. */
typedef struct {
    uint32_t place, size;
    size_t offset;
} Run;

typedef struct {
    GArray *words; /* of Posted */
    GArray *runs;  /* of the candidates below `fetched_until`, by place */
    GString *bytes;
    uint32_t fetched_until;
    unsigned next_run;
} Matched;

struct Lookup {
    const Shard *shard;
    BlockReader *blocks;
    GPtrArray *dictionaries; /* one a segment */
    GTree *languages; /* from a code to the ItemSet of its items; NULL until a stem needs it */
    const char *field;
    GHashTable *matched; /* from Term */
    const ItemSet *candidates;
    uint32_t place;
    GString *scratch;
    GArray *positions;
};

/* Adds to `words`, of Posted, the term's in the selected field. `texts`, if given, keeps their
 * spellings. */
bool lookup_find_words(Lookup *lookup, const Term *term, GArray *words, GStringChunk *texts,
                       GError **error);

/* The same, kept until the next lookup_select. */
Matched *lookup_expand(Lookup *lookup, const Term *term, GError **error);

static inline const Extent *extent_at(const Lookup *lookup, unsigned index)
{
    return &g_array_index(lookup->shard->segments, Extent, index);
}

static inline bool open_items(Lookup *lookup, const Posted *posted, ItemCursor *cursor,
                              GError **error)
{
    if (!block_reader_read(lookup->blocks, posted->extent, posted->postings.offset,
                           posted->postings.items_size, g_string_truncate(lookup->scratch, 0),
                           error))
        return false;
    *cursor = (ItemCursor){.rest = slice_of_buffer(lookup->scratch)};
    return true;
}

/* A cursor may stop at its end or at `bound`, and nowhere else. */
static inline bool check_stop(const Lookup *lookup, const ItemCursor *cursor, uint32_t bound,
                              GError **error)
{
    return cursor->rest.size == 0 || cursor->place >= bound ||
           shard_fail(lookup->shard, "a list of items", error);
}

/* It has no branch, since none could be guessed. */
static inline bool counts_in(const Posted *posted, const ItemSet *among, uint64_t place)
{
    const ItemSet *only = posted->only ? posted->only : among;
    return (among->words[place / 64] & only->words[place / 64]) >> place % 64 & 1;
}

static inline bool add_items(Lookup *lookup, const Posted *posted, const ItemSet *among,
                             ItemSet *found, GError **error)
{
    ItemCursor cursor;
    if (!open_items(lookup, posted, &cursor, error))
        return false;
    const ItemSet *only = posted->only ? posted->only : among;
    uint32_t bound = among->bound;
    while (item_cursor_next(&cursor) && cursor.place < bound) {
        size_t word = cursor.place / 64;
        found->words[word] |=
            among->words[word] & only->words[word] & UINT64_C(1) << cursor.place % 64;
    }
    return check_stop(lookup, &cursor, bound, error);
}
