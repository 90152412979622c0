/* What the run of a plan did. */
#pragma once
#include "base/json.h"
#include "retention/plans/disposal.h"

Json *disposal_json(const DisposalReport *report);
void print_disposal(const DisposalReport *report);

/* Catches signals and takes the ingest lock, which it returns; or -1. */
int disposal_lock(Archive *archive, bool no_wait, GError **error);
