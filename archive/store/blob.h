/* Bytes to be stored: in memory, or at the start of a file. */
#pragma once
#include "base/digest.h"
#include "base/spool.h"

/* Everything is borrowed. */
typedef struct {
    Slice memory; /* if `fd` is -1 */
    int fd;
    uint64_t size;
    Digest sha256;
    _Atomic uint64_t *streamed; /* if not NULL, counts the bytes read from the file */
} Blob;

Blob blob_of_memory(Slice bytes);
bool blob_of_spool(Blob *blob, const Spool *spool, GError **error);

/* Sets `sha256` of a blob in a file. This and the next poll for a request to stop. */
bool blob_hash(Blob *blob, GError **error);

/* Sends its bytes to `out`. FAULT_REFUSED: its file could not be read, or has lost that hash. */
bool blob_reread(const Blob *blob, Sink out, GError **error);
