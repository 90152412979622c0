/*
 * Reads objects. Every call gives FAULT_DAMAGED or FAULT_MISSING for bytes that cannot be had,
 * with the pack's name in the message, FAULT_DESTROYED for those that a disposal removed, and
 * FAULT_OFFLINE for those that are elsewhere. Use it from one thread at a time, and not from its
 * sinks.
 */
#pragma once
#include "archive/store/open_packs.h"
#include "archive/store/payload.h"

typedef struct Store Store;

/* `keys` is borrowed for its life. */
Store *store_new(const char *volumes, const Keys *keys);

void store_set_gate(Store *store, GateFunc *gate, void *context);

/* Streams an object. Only authentic bytes reach `out`; the hash is checked after the last. */
bool store_read(Store *store, Slice address, Sink out, GError **error);

/* The same, and replaces `payload` with its bytes decrypted but not decoded; a patch's with none.
 */
bool store_read_keeping(Store *store, Slice address, Sink out, GString *payload, GError **error);

/* Replaces `out` with an object that is known to be of moderate size. */
bool store_load(Store *store, Slice address, GString *out, GError **error);

/* Reads an object only to see that it is whole. */
bool store_check(Store *store, Slice address, GError **error);

/* A patch's depth and, unless `base` is NULL, its base's address. 0 if the object stands alone. */
bool store_base(Store *store, Slice address, uint64_t *depth, GString *base, GError **error);

/* Lets go of open packs, so that the next read sees the files that are there now. */
void store_forget(Store *store);

/* From now on, whether it reads a pack's draft where there is one. */
void store_read_drafts(Store *store, bool drafts);

void store_free(Store *store);

/* Whether a failure to read says something about the evidence rather than about this run. */
bool store_fault_is_loss(const GError *error);

/*
 * Patches are worked on in memory, several times an object's size of it. While it holds this, a
 * thread is the only one at work on a large one. NULL, for a small `size`, needs no freeing.
 */
GRecMutexLocker *store_patch_turn(uint64_t size);
