/*
 * The lock under which the head changes and packs are started. Its file under state/ names the
 * holder, but may be deleted while it is held; so the ledger's folder is locked as well.
 */
#pragma once
#include "base/file.h"

typedef struct {
    Fd file, folder;
} WriteLock;

#define WRITE_LOCK_NONE ((WriteLock){-1, -1})

static inline void write_lock_clear(WriteLock *lock)
{
    G_GNUC_UNUSED g_auto(Fd) file = lock->file;
    G_GNUC_UNUSED g_auto(Fd) folder = lock->folder;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WriteLock, write_lock_clear)
