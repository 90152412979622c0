/* What a whole roster and a window on one share. */
#pragma once
#include "discovery/search/roster.h"

/*
 * Enrols `slots`, the current rows of whole records, in a roster that has room for them and no
 * others. `related` tells whether one is of a received family, whose other records it may lack.
 */
bool roster_fill(Roster *roster, const Index *index, const ItemSet *slots, bool *related,
                 GError **error);
