/* Reads the fields of binary formats, whose offsets and sizes cannot be trusted. */
#pragma once
#include "base/slice.h"

/* As much as there is of `size` bytes at `offset`. */
static inline Slice bytes_at(Slice bytes, uint64_t offset, uint64_t size)
{
    return slice_first(slice_from(bytes, MIN(offset, bytes.size)), MIN(size, bytes.size));
}

static inline Slice rest_at(Slice bytes, uint64_t offset)
{
    return bytes_at(bytes, offset, UINT64_MAX);
}

/* The little-endian number of up to 8 bytes at `offset`; 0 if it is not all there. */
static inline uint64_t number_at(Slice bytes, uint64_t offset, size_t size)
{
    uint64_t number = 0;
    if (offset < bytes.size && size <= bytes.size - offset)
        memcpy(&number, bytes.data + offset, size);
    return GUINT64_FROM_LE(number);
}

static inline uint32_t u8_at(Slice bytes, uint64_t offset)
{
    return (uint32_t)number_at(bytes, offset, 1);
}

static inline uint32_t u16_at(Slice bytes, uint64_t offset)
{
    return (uint32_t)number_at(bytes, offset, 2);
}

static inline uint32_t u32_at(Slice bytes, uint64_t offset)
{
    return (uint32_t)number_at(bytes, offset, 4);
}

static inline double double_of_bits(uint64_t bits)
{
    union {
        uint64_t bits;
        double value;
    } number = {bits};
    return number.value;
}

static inline double double_at(Slice bytes, uint64_t offset)
{
    return double_of_bits(number_at(bytes, offset, 8));
}

/* Reads fields in order. Past the end it gives zeros and nothing, and remembers. */
typedef struct {
    Slice rest;
    bool overrun;
} Cursor;

/* As many of the next `size` bytes as there are. */
static inline Slice cursor_bytes(Cursor *cursor, uint64_t size)
{
    Slice taken = bytes_at(cursor->rest, 0, size);
    cursor->overrun |= taken.size < size;
    cursor->rest = slice_from(cursor->rest, taken.size);
    return taken;
}

/* Of up to 4 bytes. */
static inline uint32_t cursor_number(Cursor *cursor, size_t size)
{
    return (uint32_t)number_at(cursor_bytes(cursor, size), 0, size);
}

static inline Cursor cursor_at(Slice bytes, uint64_t offset)
{
    Cursor cursor = {.rest = bytes};
    cursor_bytes(&cursor, offset);
    return cursor;
}

/* What follows a count of `count_size` bytes, in units of `unit` bytes. */
static inline Slice cursor_counted(Cursor *cursor, size_t count_size, uint64_t unit)
{
    return cursor_bytes(cursor, unit * cursor_number(cursor, count_size));
}

/* Text up to a NUL of `unit` bytes, which is taken too. */
static inline Slice cursor_terminated(Cursor *cursor, size_t unit)
{
    size_t size = 0;
    while (number_at(cursor->rest, size, unit))
        size += unit;
    return slice_first(cursor_bytes(cursor, size + unit), size);
}
