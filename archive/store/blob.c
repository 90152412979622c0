#include "archive/store/blob.h"

#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"

Blob blob_of_memory(Slice bytes)
{
    return (Blob){.memory = bytes, .fd = -1, .size = bytes.size, .sha256 = digest_of(bytes)};
}

bool blob_of_spool(Blob *blob, const Spool *spool, GError **error)
{
    if (spool_fd(spool) < 0) {
        *blob = blob_of_memory(spool_memory(spool));
        return true;
    }
    *blob = (Blob){.fd = spool_fd(spool), .size = spool_size(spool)};
    return blob_hash(blob, error);
}

typedef struct {
    const Blob *blob;
    Sink out;
} Streaming;

static bool pass_on(void *context, Slice bytes, GError **error)
{
    Streaming *streaming = context;
    if (streaming->blob->streamed)
        *streaming->blob->streamed += bytes.size;
    return interrupt_check(error) && sink_write(streaming->out, bytes, error);
}

static bool stream(const Blob *blob, Sink out, GError **error)
{
    return file_stream(blob->fd, blob->size, (Sink){pass_on, &(Streaming){blob, out}}, "the file",
                       error);
}

bool blob_hash(Blob *blob, GError **error)
{
    g_autoptr(Hasher) hasher = hasher_new(HASH_SHA256);
    if (!stream(blob, hasher_sink(hasher), error))
        return false;
    blob->sha256 = hasher_digest(hasher);
    return true;
}

typedef struct {
    Hasher *hasher;
    Sink out;
    bool out_failed;
} Rereading;

static bool write_reread(void *context, Slice bytes, GError **error)
{
    Rereading *rereading = context;
    hasher_add(rereading->hasher, bytes);
    rereading->out_failed = !sink_write(rereading->out, bytes, error);
    return !rereading->out_failed;
}

bool blob_reread(const Blob *blob, Sink out, GError **error)
{
    if (blob->fd < 0)
        return sink_write(out, blob->memory, error);
    g_autoptr(Hasher) hasher = hasher_new(HASH_SHA256);
    g_autoptr(GError) cause = NULL;
    Rereading rereading = {hasher, out, false};
    if (!stream(blob, (Sink){write_reread, &rereading}, &cause))
        return rereading.out_failed || fault_is(cause, FAULT_INTERRUPTED)
                   ? fail_with(error, &cause)
                   : fail(error, FAULT_REFUSED, "%s", cause->message);
    Digest found = hasher_digest(hasher);
    return digest_equal(&found, &blob->sha256) ||
           fail(error, FAULT_REFUSED, "it changed while it was read");
}
