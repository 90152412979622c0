/* Two texts side by side, as JSON. */
#pragma once
#include "app/cli/output/redline_output.h"
#include "base/json.h"

#define CONTEXT_ALL UINT64_MAX

/* Sets `rows` and `truncated`. Unchanged rows more than `context` from a change are folded. */
void parallel_put_rows(Json *object, const Redline *redline, uint64_t context);
