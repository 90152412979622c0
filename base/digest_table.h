/* Hash tables whose keys start with a SHA-256. */
#pragma once
#include "base/digest.h"

GHashTable *digest_table_new(GDestroyNotify free_key, GDestroyNotify free_value);
