/* What both sides of a worker's socket accept as text: valid UTF-8 with no NUL. */
#pragma once
#include "base/slice.h"

/* How many bytes at the front are such text. Several times faster than GLib on ASCII. */
size_t clean_text_size(Slice bytes);

static inline bool text_is_clean(Slice bytes)
{
    return clean_text_size(bytes) == bytes.size;
}

/* The first `most` bytes or up to three fewer, so that no character is split. */
Slice text_first(Slice text, size_t most);

/* How many bytes at the end start a character and do not finish it. */
size_t text_unfinished_size(Slice bytes);

/* Passes a stream on in pieces that split no character. Start with `{.next = sink}`. */
typedef struct {
    Sink next;
    uint8_t held[4];
    size_t held_size;
} TextJoiner;

Sink text_joiner_sink(TextJoiner *joiner);

/* Passes on a last character that was never finished. */
bool text_joiner_finish(TextJoiner *joiner, GError **error);
