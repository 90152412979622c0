#include "discovery/worker/utf8.h"

static bool continues(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

static size_t size_from_lead(uint8_t lead)
{
    return lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

enum { BLOCK = 32 };

static bool block_is_ascii(const uint8_t *block)
{
    uint64_t words[BLOCK / 8], seen = 0;
    memcpy(words, block, BLOCK);
    /* Taking one from each byte sets the high bit of a NUL. */
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        seen |= words[i] | (words[i] - 0x0101010101010101);
    return !(seen & 0x8080808080808080);
}

size_t clean_text_size(Slice bytes)
{
    size_t done = 0;
    while (done < bytes.size) {
        if (bytes.size - done >= BLOCK && block_is_ascii(bytes.data + done)) {
            done += BLOCK;
            continue;
        }
        Slice piece = text_first(slice_from(bytes, done), 2 * BLOCK);
        const char *start = (const char *)piece.data, *end = start;
        g_utf8_validate_len(start, piece.size, &end);
        if (end == start)
            break;
        done += (size_t)(end - start);
    }
    return done;
}

Slice text_first(Slice text, size_t most)
{
    if (text.size <= most)
        return text;
    return slice_first(text, most - text_unfinished_size(slice_first(text, most)));
}

size_t text_unfinished_size(Slice bytes)
{
    for (size_t size = 1; size <= MIN(bytes.size, 3); size++) {
        uint8_t byte = bytes.data[bytes.size - size];
        if (!continues(byte))
            return size_from_lead(byte) > size ? size : 0;
    }
    return 0;
}

bool text_joiner_finish(TextJoiner *joiner, GError **error)
{
    Slice held = slice_of(joiner->held, joiner->held_size);
    joiner->held_size = 0;
    return held.size == 0 || sink_write(joiner->next, held, error);
}

static bool join(void *context, Slice bytes, GError **error)
{
    TextJoiner *joiner = context;
    while (joiner->held_size && joiner->held_size < size_from_lead(joiner->held[0])) {
        if (bytes.size == 0)
            return true;
        if (!continues(bytes.data[0]))
            break;
        joiner->held[joiner->held_size++] = bytes.data[0];
        bytes = slice_from(bytes, 1);
    }
    if (!text_joiner_finish(joiner, error))
        return false;
    size_t whole = bytes.size - text_unfinished_size(bytes);
    for (size_t i = whole; i < bytes.size; i++)
        joiner->held[joiner->held_size++] = bytes.data[i];
    return whole == 0 || sink_write(joiner->next, slice_first(bytes, whole), error);
}

Sink text_joiner_sink(TextJoiner *joiner)
{
    return (Sink){join, joiner};
}
