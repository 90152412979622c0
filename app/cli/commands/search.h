/* The command `search`, for the executable that can also ask outside locations. */
#pragma once
#include "app/cli/inquiry_options.h"

/* Runs once the archive's own results are printed. */
typedef bool OutsideFunc(const Invocation *invocation, const InquiryOptions *asked, GError **error);

/* With an `outside` of NULL, --outside makes it start over in muniment-net. */
bool search_run(Invocation *invocation, OutsideFunc *outside, GError **error);
