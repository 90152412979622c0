/* Volumes and database files against the cap, for `status` and `cap`. */
#pragma once
#include "base/json.h"
#include "retention/space/space.h"

#define REFIT_ADVICE                                                                               \
    "the index is not yet refitted to a changed cap; let the running command finish, or give "     \
    "'muniment cap' the size again"

/* An array with an object for each Container. */
Json *containers_json(const GArray *containers, uint64_t cap, bool volumes);

/* Appends to `lines`, which frees with g_free, an indented line for each. */
void containers_lines(const GArray *containers, uint64_t cap, bool volumes, GPtrArray *lines);
