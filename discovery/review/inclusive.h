/* Finds the messages of a thread that must be read, since no reply repeats all that they hold. */
#pragma once
#include "discovery/search/searcher.h"

/* Sets `inclusive` in an array of Turn. Doubt makes a message inclusive. */
bool inclusive_mark(Searcher *searcher, GArray *turns, GError **error);
