/* What keeps a version out of the archive: a tombstone of any hash that stands for it. */
#pragma once
#include "ingest/graveyard.h"

/* A version that is about to be stored. Everything is borrowed. */
typedef struct {
    const char *space, *path;
    Slice identity;
    const char *version; /* its id in its source's history, or NULL */
    bool current;
    bool none_left; /* no record is kept that it could be set against */
    Digest content;
    Slice properties;
} Candidate;

/* Sets `barring` to the destroyed record that keeps it out, or to 0. `bar` is of the last hash
 * tried. */
bool bars_find(Graveyard *graveyard, const Candidate *candidate, Bar *bar, uint64_t *barring,
               GError **error);

/* For a record with another's bytes: appends those of its properties that go with them, if lacking.
 */
void bars_inherit(Slice theirs, GString *properties);
