/*
 * One column's values for a run of neighbouring items.
 *
 * Stored, it is the least value as a varint, a width of 0 to 8 bytes, the number of items, and a
 * little-endian code of that width for each: 0 for no value, else 1 more than its distance from the
 * least. With width 0 one code follows, for all. Then come the texts, each closed by a NUL.
 */
#pragma once
#include "base/slice.h"

enum { STRIP_MOST = 4096 };

typedef struct {
    int64_t none; /* what stands for no value: 0 or TIMESTAMP_UNKNOWN */
    uint32_t count;
    bool uniform;     /* as decoded, all have the same value */
    GPtrArray *texts; /* in a column of texts, a value is a place here. The first is NULL */
    int64_t values[STRIP_MOST];
} Strip;

/* Of the values that there are. With none, `low` is above `high`. */
typedef struct {
    int64_t low, high;
    bool gaps; /* some item has no value */
} Spread;

Strip *strip_new(int64_t none);

/* The value that stands for a text, which is added if it is new. NULL and "" are none. */
int64_t strip_intern(Strip *strip, const char *text);

static inline const char *strip_text(const Strip *strip, uint32_t row)
{
    return strip->texts->pdata[strip->values[row]];
}

Spread strip_spread(const Strip *strip);

/* Leaves out the texts that no item has any more, and may renumber the others. */
void strip_encode(Strip *strip, GString *out);

/* False if the bytes are malformed. */
bool strip_decode(Strip *strip, Slice bytes, bool of_texts);

void strip_free(Strip *strip);
