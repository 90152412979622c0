/* A pack that this writer is filling. */
#pragma once
#include "archive/store/volumes.h"

typedef struct {
    Pack pack;     /* `length` counts what is still buffered; `sha256` is as of the last sync */
    uint64_t room; /* the length that it may grow to */
    char *path;
    int fd; /* holds the lock */
    Hasher *hasher;
    GString *buffer;
    bool fresh; /* its name is not durable yet */
    bool dirty;
} PackFile;

/* Both need the write lock. `room` includes the header. */
PackFile *pack_file_create(const Volumes *volumes, const Inventory *inventory, VolumeKind kind,
                           uint64_t room, GError **error);

/* Goes on with an open pack. NULL if it is in use or is not exactly what the head says. */
PackFile *pack_file_resume(const Volumes *volumes, const Pack *pack);

bool pack_file_append(PackFile *file, Slice bytes, GError **error);

/* Lets readers see all that was appended. */
bool pack_file_flush(PackFile *file, GError **error);

/* Takes no more, and gives back the room that it did not use. */
bool pack_file_close(PackFile *file, GError **error);

/* Makes its bytes and its name durable. */
bool pack_file_sync(PackFile *file, GError **error);

/* Unlocks it. What was never committed is left for the next sweep. */
void pack_file_free(PackFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PackFile, pack_file_free)
