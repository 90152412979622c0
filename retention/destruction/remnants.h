/* The copies, media and collectors that may still hold what a disposal destroyed. */
#pragma once
#include "archive/archive.h"
#include "base/json.h"

/* As of the head, for the `destroyed` entries from `first` to `last`: a certificate's `copies`. */
Json *remnants_find(Archive *archive, uint64_t first, uint64_t last, GError **error);
