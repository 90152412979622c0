/* A map by bytes, for words from untrusted texts: its hash has a secret seed. */
#pragma once
#include "base/slice.h"

/* Its keys are `Slice *`, and it owns them. `free_value` may be NULL. */
GHashTable *word_table_new(GDestroyNotify free_value);

/* A key for it, with a copy of the bytes that a NUL follows. */
Slice *word_table_key(Slice word);
