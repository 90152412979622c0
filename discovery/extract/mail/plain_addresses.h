/* Lists of addresses in their commonest form, for which GMime takes longer than for a message. */
#pragma once
#include "base/slice.h"

/*
 * The addresses in lower case, if `raw` is only of `a@b` and `Name <a@b>` with commas between, in
 * ASCII and with nothing to decode. Else NULL.
 */
GPtrArray *plain_addresses(const char *raw);
