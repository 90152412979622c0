/* Borrowed bytes, and a way to stream them. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Slice;

static inline Slice slice_of(const void *data, size_t size)
{
    return (Slice){data, size};
}

/* NULL gives the empty slice. */
static inline Slice slice_of_text(const char *text)
{
    return slice_of(text, text ? strlen(text) : 0);
}

/* GString is the project's growing buffer: its length, unlike GByteArray's, has 64 bits. */
static inline Slice slice_of_buffer(const GString *buffer)
{
    return slice_of(buffer->str, buffer->len);
}

static inline Slice slice_of_bytes(GBytes *bytes)
{
    return slice_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline Slice slice_from(Slice slice, size_t start)
{
    g_assert(start <= slice.size);
    return start ? slice_of(slice.data + start, slice.size - start) : slice;
}

static inline Slice slice_first(Slice slice, size_t most)
{
    return slice_of(slice.data, MIN(slice.size, most));
}

static inline bool slice_equal(Slice a, Slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline char *slice_dup_text(Slice slice)
{
    return g_strndup(slice.size ? (const char *)slice.data : "", slice.size);
}

/* Most slices are a few bytes, for which GLib's checks would take longer than the copy. */
static inline void buffer_append(GString *buffer, Slice slice)
{
    if (slice.size >= buffer->allocated_len - buffer->len) {
        g_string_append_len(buffer, (const char *)slice.data, (gssize)slice.size);
    } else if (slice.size) {
        memmove(buffer->str + buffer->len, slice.data, slice.size);
        buffer->len += slice.size;
        buffer->str[buffer->len] = '\0';
    }
}

/* Takes the next bytes of a stream. False ends the stream with `error`. */
typedef struct {
    bool (*write)(void *context, Slice bytes, GError **error);
    void *context;
} Sink;

static inline bool sink_write(Sink sink, Slice bytes, GError **error)
{
    return sink.write(sink.context, bytes, error);
}

static inline bool buffer_sink_write(void *buffer, Slice bytes, G_GNUC_UNUSED GError **error)
{
    buffer_append(buffer, bytes);
    return true;
}

static inline Sink buffer_sink(GString *buffer)
{
    return (Sink){buffer_sink_write, buffer};
}
