/* Programs that unpack the archive which follows them. */
#pragma once
#include "discovery/extract/containers/feed.h"

bool stub_is_program(Slice head);

/* Whether an archive starts with these bytes, of which there are up to 64. */
typedef bool (*StartTest)(Slice start);

/* Where the archive with this mark starts: at 0, or after a program. False if there is none. */
bool stub_find_archive(const Input *input, Slice mark, StartTest is_start, uint64_t *offset);
