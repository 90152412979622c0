/*
 * A word's postings in a segment: a list of items, then their positions.
 *
 * An item is a varint: its distance from the one before (or from 0) times four, plus the size in
 * bytes of its positions if that is 1 to 3. A larger size follows as a varint. An item that was
 * split between segments is listed again after a merge. Positions are varints, each the distance
 * from the one before, starting from 0 at each listing.
 */
#pragma once
#include "base/wire.h"

/* Where they are in the segment. */
typedef struct {
    uint64_t offset;
    uint32_t items_size, positions_size;
} Postings;

/* Writes at most 2 * VARINT_MOST bytes and returns how many. */
static inline size_t postings_encode_item(uint8_t *out, uint32_t distance, size_t positions_size)
{
    bool brief = positions_size < 4;
    size_t size = varint_encode(out, (uint64_t)distance << 2 | (brief ? positions_size : 0));
    return brief ? size : size + varint_encode(out + size, positions_size);
}

static inline void postings_put_item(GString *items, uint32_t distance, size_t positions_size)
{
    uint8_t bytes[2 * VARINT_MOST];
    size_t size = postings_encode_item(bytes, distance, positions_size);
    for (size_t i = 0; i < size; i++)
        g_string_append_c(items, (char)bytes[i]);
}

/* Start with `ItemCursor cursor = {.rest = items}`. Bytes left in `rest` at the end are damage. */
typedef struct {
    Slice rest;
    uint64_t place;
    uint64_t offset, size; /* of its positions, among the word's */
} ItemCursor;

G_ALWAYS_INLINE static inline bool item_cursor_next(ItemCursor *cursor)
{
    /* Most listings are one byte, or two with their size. No branch could guess which. */
    const uint8_t *at = cursor->rest.data;
    if (G_LIKELY(cursor->rest.size >= 2)) {
        size_t sized = (at[0] & 3) == 0, size = (at[0] & 3) | (at[1] & -sized);
        if (G_LIKELY((at[0] | size) < 0x80)) {
            *cursor = (ItemCursor){{at + 1 + sized, cursor->rest.size - 1 - sized},
                                   cursor->place + (at[0] >> 2),
                                   cursor->offset + cursor->size,
                                   size};
            return true;
        }
    }
    Slice rest = cursor->rest;
    uint64_t head = 0, size = 0;
    if (!varint_take(&rest, &head) || ((size = head & 3) == 0 && !varint_take(&rest, &size)))
        return false;
    *cursor = (ItemCursor){rest, cursor->place + (head >> 2), cursor->offset + cursor->size, size};
    return true;
}

/* The dictionary's key for a word, in place of what `key` held. */
static inline void key_set(GString *key, const char *field, Slice word)
{
    g_string_truncate(key, 0);
    buffer_append(key, slice_of(field, strlen(field) + 1));
    buffer_append(key, word);
}

static inline int key_compare(Slice a, Slice b)
{
    int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
