/*
 * AppleDouble and AppleSingle (RFC 1740): the `._NAME` that macOS puts beside each file in an
 * archive or on a share. Its attributes' words are text, and a fork with content is a child.
 */
#include "base/fault.h"
#include "discovery/extract/containers/feed.h"
#include "discovery/extract/extractor.h"

enum { DATA_FORK = 1, RESOURCE_FORK, REAL_NAME, COMMENT, FINDER_INFO = 9 };
enum { ENTRIES = 26, ENTRY_SIZE = 12, ENTRIES_MOST = 32, FINDER_INFO_SIZE = 32, WORD_LEAST = 3 };

static uint32_t big_number_at(Slice bytes, size_t offset)
{
    return GUINT32_SWAP_LE_BE((uint32_t)number_at(bytes, offset, 4));
}

static Match match_apple_double(const Input *input)
{
    return has_mark(input->head, 0, MARK("\0\5\x16\7\0\2\0\0")) ||
                   has_mark(input->head, 0, MARK("\0\5\x16\0\0\2\0\0"))
               ? MATCH_EXACT
               : MATCH_NONE;
}

/* Values are plain text or binary property lists, in which most words stand as they are. */
static void put_words(Slice bytes, Output *output)
{
    while (bytes.size) {
        const char *start = (const char *)bytes.data, *end = start;
        size_t size = 0;
        while (size < bytes.size && bytes.data[size] >= ' ')
            size++;
        for (const char *stop = start + size; start < stop; start = end + 1) {
            g_utf8_validate_len(start, (size_t)(stop - start), &end);
            if (end - start >= WORD_LEAST) {
                output_text(output, slice_of(start, (size_t)(end - start)));
                output_text(output, slice_of_text("\n"));
            }
        }
        bytes = slice_from(bytes, MIN(size + 1, bytes.size));
    }
}

static bool extract_apple_double(const Input *input, Output *output, GError **error)
{
    Slice all = input_map(input);
    size_t count = big_number_at(all, ENTRIES - 4) & 0xffff;
    bool whole = count <= ENTRIES_MOST && all.size >= ENTRIES + count * ENTRY_SIZE;
    for (size_t i = 0; i < MIN(count, ENTRIES_MOST); i++) {
        Slice entry = bytes_at(all, ENTRIES + i * ENTRY_SIZE, ENTRY_SIZE);
        uint32_t kind = big_number_at(entry, 0), size = big_number_at(entry, 8);
        Slice bytes = bytes_at(all, big_number_at(entry, 4), size);
        whole &= bytes.size == size;
        /* A resource fork says how much data it has, and often has none. */
        if (kind == DATA_FORK || (kind == RESOURCE_FORK && big_number_at(bytes, 8))) {
            g_autofree char *place = g_strdup_printf("%zu", i + 1);
            Child child = {.name = kind == DATA_FORK ? "data-fork" : "resource-fork",
                           .place = place};
            output_child(output, &child, source_of_slice(&bytes));
        } else if (kind == REAL_NAME || kind == COMMENT) {
            put_words(bytes, output);
        } else if (kind == FINDER_INFO) {
            put_words(bytes_at(bytes, FINDER_INFO_SIZE, size), output);
        }
    }
    return whole || fail(error, FAULT_DAMAGED, "it is cut short or damaged");
}

const Extractor extractor_apple_double = {
    .name = "appledouble",
    .version = 1,
    .type = "application/applefile",
    .match = match_apple_double,
    .extract = extract_apple_double,
};
