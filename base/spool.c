#include "base/spool.h"

#include "base/fault.h"
#include "base/file.h"

#include <fcntl.h>

struct Spool {
    const char *scratch;
    GString *memory;
    int file;
    uint64_t size;
};

static const char NAME[] = "a scratch file";

Spool *spool_new(const char *scratch)
{
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){.scratch = scratch, .memory = g_string_new(NULL), .file = -1};
    return spool;
}

static bool spill(Spool *spool, GError **error)
{
    /* Not O_TMPFILE, which network file systems lack. The name goes before any byte is written. */
    g_autofree char *path = g_build_filename(spool->scratch, "spool-XXXXXX", NULL);
    spool->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (spool->file < 0 || unlink(path) < 0)
        return fail_errno(error, "cannot create %s in %s", NAME, spool->scratch);
    g_autoptr(GString) held = spool->memory;
    spool->memory = g_string_new(NULL);
    return file_write_at(spool->file, slice_of_buffer(held), 0, NAME, error);
}

bool spool_write(Spool *spool, Slice bytes, GError **error)
{
    if (spool->file < 0 && spool->size + bytes.size > SPOOL_MEMORY && !spill(spool, error))
        return false;
    if (spool->file < 0)
        buffer_append(spool->memory, bytes);
    else if (!file_write_at(spool->file, bytes, spool->size, NAME, error))
        return false;
    spool->size += bytes.size;
    return true;
}

static bool write_spooled(void *spool, Slice bytes, GError **error)
{
    return spool_write(spool, bytes, error);
}

Sink spool_sink(Spool *spool)
{
    return (Sink){write_spooled, spool};
}

uint64_t spool_size(const Spool *spool)
{
    return spool->size;
}

int spool_fd(const Spool *spool)
{
    return spool->file;
}

Slice spool_memory(const Spool *spool)
{
    g_assert(spool->file < 0);
    return slice_of_buffer(spool->memory);
}

bool spool_read_at(const Spool *spool, void *into, size_t size, uint64_t offset, GError **error)
{
    g_assert(offset + size <= spool->size);
    if (spool->file >= 0)
        return file_read_at(spool->file, into, size, offset, NAME, error);
    memcpy(into, spool->memory->str + offset, size);
    return true;
}

bool spool_stream(const Spool *spool, Sink sink, GError **error)
{
    if (spool->file >= 0)
        return file_stream(spool->file, spool->size, sink, NAME, error);
    return spool->size == 0 || sink_write(sink, spool_memory(spool), error);
}

void spool_free(Spool *spool)
{
    if (spool->file >= 0)
        close(spool->file);
    g_string_free(spool->memory, true);
    g_free(spool);
}
