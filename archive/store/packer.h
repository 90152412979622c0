/* Finds room for one writer's objects in packs, so that no volume passes the cap. */
#pragma once
#include "archive/store/volumes.h"
#include "archive/write_lock.h"

/* Takes the write lock into `lock`, and gives the newest inventory or NULL. */
typedef const Inventory *PackerLock(void *context, WriteLock *lock, GError **error);

typedef struct Packer Packer;

/* `volumes` is borrowed for its life. */
Packer *packer_new(const Volumes *volumes, PackerLock *lock, void *context);

/*
 * Starts an object of at most `bound` stored bytes, whose extents will be appended to `address`.
 * It gets packs of its own if it is large or `alone`, and lies in one volume if one can hold it.
 */
bool packer_begin(Packer *packer, VolumeKind kind, uint64_t bound, bool alone, GString *address,
                  GError **error);

/* Whether all of the object just begun will lie in `volume`. */
bool packer_lies_in(const Packer *packer, VolumeId volume);

bool packer_write(Packer *packer, Slice bytes, GError **error);
bool packer_end(Packer *packer, GError **error);

/* Takes back an object that is alone, or of which nothing is written. */
void packer_abandon(Packer *packer);

/* Lets readers see every object so far. */
bool packer_flush(Packer *packer, GError **error);

/* The first half of a commit, which needs no lock: makes every object so far durable. */
bool packer_sync(Packer *packer, GError **error);

/* The second half, under the write lock: enters the packs, and lets go of those that are done. */
bool packer_publish(Packer *packer, Inventory *inventory, GError **error);

void packer_free(Packer *packer);
