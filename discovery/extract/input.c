#include "discovery/extract/input.h"

#include "base/file.h"

#include <sys/mman.h>

static const char NAME[] = "the item";

/* A worker reads one file at a time. */
static Slice mapped;

Input input_of_memory(const Input *like, Slice bytes)
{
    Input input = *like;
    input.file = -1;
    input.memory = bytes;
    input.size = bytes.size;
    input.head = slice_first(bytes, INPUT_HEAD);
    input.charset = NULL;
    return input;
}

Slice input_map(const Input *input)
{
    if (input->file < 0)
        return input->memory;
    if (!mapped.data)
        mapped =
            slice_of(mmap(NULL, input->size, PROT_READ, MAP_PRIVATE, input->file, 0), input->size);
    if (mapped.data == MAP_FAILED)
        g_error("cannot map %s", NAME);
    return mapped;
}

void input_unmap(void)
{
    if (mapped.data)
        munmap((void *)mapped.data, mapped.size);
    mapped = (Slice){0};
}

static bool stream_slice(const void *context, Sink sink, GError **error)
{
    const Slice *slice = context;
    return slice->size == 0 || sink_write(sink, *slice, error);
}

static bool stream_file(const void *context, Sink sink, GError **error)
{
    const Input *input = context;
    return file_stream(input->file, input->size, sink, NAME, error);
}

Source source_of_slice(const Slice *slice)
{
    return (Source){stream_slice, slice};
}

Source source_of_input(const Input *input)
{
    return input->file < 0 ? source_of_slice(&input->memory) : (Source){stream_file, input};
}

GBytes *input_load(const Input *input, uint64_t offset, size_t size, GError **error)
{
    g_assert(offset + size <= input->size);
    if (input->file < 0)
        return g_bytes_new_static(slice_from(input->memory, offset).data, size);
    g_autofree void *bytes = g_malloc(size);
    if (!file_read_at(input->file, bytes, size, offset, NAME, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}
