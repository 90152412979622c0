/* Sets a new reading of an item against the one before, so that ids last and nothing is lost. */
#pragma once
#include "discovery/reading/findings.h"

typedef struct Revision Revision;

/* For an item of the findings' outline. Both arguments are borrowed for its life. */
Revision *revision_new(Findings *findings, Archive *archive, uint64_t number, GError **error);

typedef enum {
    CHILD_NEW,
    CHILD_SAME,    /* it stays as it is described */
    CHILD_CHANGED, /* the same place and bytes under another name, folder or the like */
} ChildStanding;

/* Unless the child is new, sets its number to the one that it had. */
bool revision_match(Revision *revision, ItemDetail *child, ChildStanding *standing, GError **error);

/*
 * Decides what to say of the item, and supersedes the children that are no longer found. `text` has
 * the size of what was read, and its hash if `storing`, which is cleared where stored text serves.
 * `changed` is false if there is nothing new to say. `item` may then borrow from the revision.
 */
bool revision_settle(Revision *revision, ItemDetail *item, const Blob *text, bool *storing,
                     bool *changed, GError **error);

void revision_free(Revision *revision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Revision, revision_free)
