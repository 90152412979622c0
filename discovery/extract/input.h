/* The bytes of the item being read. */
#pragma once
#include "discovery/worker/setup.h"

enum { INPUT_HEAD = 64 * 1024 };

typedef struct {
    uint64_t size;
    Slice head; /* the first INPUT_HEAD bytes, by which the format is judged */
    int file;   /* read-only and borrowed; -1 if the bytes are in `memory` */
    Slice memory;
    const char *charset;          /* what the item's parent declared, or NULL */
    const char *name;             /* only for the site's own rules; may be NULL */
    bool ocr;                     /* else what needs OCR gets REASON_NEEDS_OCR */
    const char *const *passwords; /* to try, in UTF-8; ends with NULL */
    const WorkerSetup *setup;
    unsigned wrappings;
} Input;

/* Other bytes, which it borrows, to be read in the same way as `like`. */
Input input_of_memory(const Input *like, Slice bytes);

/*
 * All the bytes, for a format that is read out of order; they last until input_unmap. What is
 * touched stays in memory, so stream or load in pieces any format that may be very large.
 */
Slice input_map(const Input *input);
void input_unmap(void);

/* Bytes that can be streamed as often as needed: an input, or a decoded part of one. */
typedef struct {
    bool (*stream)(const void *context, Sink sink, GError **error);
    const void *context;
} Source;

static inline bool source_stream(Source source, Sink sink, GError **error)
{
    return source.stream(source.context, sink, error);
}

/* Both borrow their argument. */
Source source_of_input(const Input *input);
Source source_of_slice(const Slice *slice);

/* `size` bytes from `offset`, all within the input. They may borrow from it. */
GBytes *input_load(const Input *input, uint64_t offset, size_t size, GError **error);

static inline bool slice_starts(Slice slice, const char *prefix)
{
    return slice_equal(slice_first(slice, strlen(prefix)), slice_of_text(prefix));
}

static inline bool slice_starts_any_case(Slice slice, const char *prefix)
{
    return slice.size >= strlen(prefix) &&
           g_ascii_strncasecmp((const char *)slice.data, prefix, strlen(prefix)) == 0;
}

/* What follows the first `needle`. Its `data` is NULL if there is none. */
static inline Slice slice_after(Slice slice, const char *needle)
{
    /* memmem is slow to set up, and most often the first byte is not there. */
    const uint8_t *found = slice.size ? memchr(slice.data, needle[0], slice.size) : NULL;
    if (found)
        found = memmem(found, slice.size - (size_t)(found - slice.data), needle, strlen(needle));
    return found ? slice_from(slice, (size_t)(found - slice.data) + strlen(needle)) : (Slice){0};
}

static inline bool slice_holds(Slice slice, const char *needle)
{
    return slice_after(slice, needle).data != NULL;
}

/* Takes the first line off `rest`, and returns it without its LF or CRLF. */
static inline Slice slice_take_line(Slice *rest)
{
    const uint8_t *end = rest->size ? memchr(rest->data, '\n', rest->size) : NULL;
    Slice line = end ? slice_first(*rest, (size_t)(end - rest->data)) : *rest;
    *rest = slice_from(*rest, line.size + (end != NULL));
    if (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    return line;
}
