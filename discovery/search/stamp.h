/* Who did something, and when. */
#pragma once
#include "archive/ledger/entry.h"

typedef struct {
    uint64_t entry;
    int64_t time;
    const char *actor, *login; /* as in an Entry */
} Stamp;

/* Its text is kept in `strings`. */
static inline Stamp stamp_of(const Entry *entry, GStringChunk *strings)
{
    return (Stamp){entry->number, entry->time, g_string_chunk_insert_const(strings, entry->actor),
                   entry->login ? g_string_chunk_insert_const(strings, entry->login) : NULL};
}
