/* A storage within a compound file, as a compound file of its own. */
#pragma once
#include "discovery/extract/compound.h"

/* The same storage always gives the same bytes. It borrows `storage`, and fails after giving a
 * file without the parts that cannot be read. */
Source source_of_storage(GsfInfile *storage);
