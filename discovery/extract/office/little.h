/* Numbers stored with the lowest byte first. */
#pragma once
#include "base/slice.h"

/* Bytes past the end of `bytes` count as 0. */
static inline uint64_t little(Slice bytes, size_t offset, size_t size)
{
    uint64_t number = 0;
    if (offset < bytes.size)
        memcpy(&number, bytes.data + offset, MIN(size, bytes.size - offset));
    return GUINT64_FROM_LE(number);
}

/* At most `size` bytes from `offset`, which may be past the end. */
static inline Slice slice_within(Slice bytes, uint64_t offset, uint64_t size)
{
    return slice_first(slice_from(bytes, MIN(offset, bytes.size)), size);
}
