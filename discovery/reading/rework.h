/* Items that are to be read again, handed out one at a time to any number of threads. */
#pragma once
#include "discovery/reading/assignment.h"

typedef struct {
    uint64_t record, number;
} ItemKey;

typedef struct Rework Rework;

/* For the holder of the ingest lock. Takes an array of ItemKey; borrows `progress`. */
Rework *rework_new(GArray *keys, Progress *progress);

/* The next of this round, as an array of Assignment, which is empty at the round's end. */
GArray *rework_take(Rework *rework, Catalog *catalog, GError **error);

/*
 * An item waits for a later round while one that holds it is read, which may supersede it. Call
 * this when all of a round is committed. False if nothing waits.
 */
bool rework_next_round(Rework *rework);

void rework_free(Rework *rework);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rework, rework_free)
