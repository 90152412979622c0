/*
 * Writes objects: encodes, seals and packs them. Each call replaces `address` with the new
 * object's. After a failure nothing more may be written or committed, unless it is said otherwise.
 */
#pragma once
#include "archive/store/blob.h"
#include "archive/store/packer.h"
#include "archive/store/store.h"

typedef struct Objects Objects;

/* The arguments are borrowed for its life. */
Objects *objects_new(Packer *packer, Store *store, const Keys *keys);

/*
 * Stores a blob, as a patch against the committed object at `base` if one is given and that is
 * possible and smaller.
 *
 * Two failures leave no trace, and writing may go on: FAULT_INTERRUPTED, and FAULT_REFUSED, which
 * means that the blob's file could not be read or no longer has its hash.
 */
bool objects_put(Objects *objects, VolumeKind kind, const Blob *blob, Slice base, GString *address,
                 GError **error);

/* An object that has just been read. */
typedef struct {
    Slice address;
    Slice payload; /* as store_read_keeping gave it, or empty */
} TwinObject;

/* The same for bytes that a twin has too, whose hash and compression are then not repeated. */
bool objects_put_twin(Objects *objects, VolumeKind kind, const Spool *content,
                      const TwinObject *twin, GString *address, GError **error);

void objects_free(Objects *objects);
