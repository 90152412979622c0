/* The media types of binary files, by their first bytes. */
#pragma once
#include "base/slice.h"

/* NULL if it is none that we know. Some marks are plain letters, which a text can start with. */
const char *magic_type(Slice head);

/* Whether it has a mark that random bytes are most unlikely to have. */
bool magic_is_sure(Slice head);
