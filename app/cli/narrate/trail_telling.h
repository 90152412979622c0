/* Tells an item's trail, as far as its reader may know of it. */
#pragma once
#include "app/cli/narrate/journal.h"
#include "app/cli/narrate/trail_entries.h"

#define OPTION_ALL_MATTERS(variable)                                                               \
    OPTION_FLAG("all-matters", variable, "Tell in full what was done in every matter")

/*
 * Gives `journal` each entry in turn, and sets its matter. For a confined reader, nothing is told
 * of a matter that is not theirs, not even in outline.
 */
bool trail_tell(const Trail *trail, const Viewed *viewed, Journal *journal, GError **error);

/* Whether some entries would be left out for the reader. */
bool trail_is_abridged(const Viewed *viewed);
