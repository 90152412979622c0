/*
 * Numbered fields of varints and byte strings: the two plainest types of the Protocol Buffers
 * encoding. Readers pass over numbers they do not know, which is how messages grow.
 */
#pragma once
#include "base/slice.h"

enum { VARINT_MOST = 10 };

/* Writes at most VARINT_MOST bytes and returns how many. */
static inline size_t varint_encode(uint8_t *out, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        out[size++] = (uint8_t)(value | 0x80);
    out[size++] = (uint8_t)value;
    return size;
}

static inline void varint_append(GString *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

/* Takes one varint off the front of `in`. False if there is no whole one. */
static inline bool varint_take(Slice *in, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < in->size && i < VARINT_MOST; i++) {
        *value |= (uint64_t)(in->data[i] & 0x7f) << (7 * i);
        if (in->data[i] < 0x80) {
            *in = slice_from(*in, i + 1);
            return true;
        }
    }
    return false;
}

/* A signed number goes as its two's complement, like Protocol Buffers' int64. */
void wire_put_number(GString *out, unsigned field, uint64_t value);
void wire_put_bytes(GString *out, unsigned field, Slice value);

/* Writes the text with a closing NUL, so that readers can borrow it. NULL writes nothing. */
void wire_put_text(GString *out, unsigned field, const char *value);

/* Start with `Wire wire = {.rest = message}`, call wire_next until false, then check `broken`. */
typedef struct {
    Slice rest;
    unsigned field;
    uint64_t number; /* 0 for a byte string */
    Slice bytes;     /* empty for a number */
    bool broken;
} Wire;

bool wire_next(Wire *wire);

/* The current field as text borrowed from the message. If it is none: "", and `broken` is set. */
const char *wire_text(Wire *wire);
