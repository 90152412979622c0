/* Stands in for the launcher, so that the fuzzer writes what outside programs print. */
#pragma once
#include "base/slice.h"

void script_connect(void);

/*
 * Borrows `script` while programs run. A NUL ends each run's part, whose first byte says how the
 * run ends: `!` badly, `?` for want of a password, any other well. Past the last part, a program
 * prints its input.
 */
void script_set(Slice script);
