/* Reads little-endian fields in order. Past the end it gives zeros and nothing, and remembers. */
#pragma once
#include "base/slice.h"

typedef struct {
    Slice rest;
    bool overrun;
} Cursor;

/* As many of the next `size` bytes as there are. */
static inline Slice cursor_bytes(Cursor *cursor, uint64_t size)
{
    Slice taken = slice_first(cursor->rest, size);
    cursor->overrun |= taken.size < size;
    cursor->rest = slice_from(cursor->rest, taken.size);
    return taken;
}

static inline uint32_t cursor_number(Cursor *cursor, size_t size)
{
    Slice bytes = cursor_bytes(cursor, size);
    uint32_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number |= (uint32_t)bytes.data[i] << 8 * i;
    return number;
}

static inline Cursor cursor_at(Slice bytes, uint64_t offset)
{
    Cursor cursor = {.rest = bytes};
    cursor_bytes(&cursor, offset);
    return cursor;
}

static inline uint32_t number_at(Slice bytes, uint64_t offset, size_t size)
{
    Cursor cursor = cursor_at(bytes, offset);
    return cursor_number(&cursor, size);
}
