/* Shows what came of running a receipt's search again. */
#pragma once
#include "app/cli/output/listing.h"
#include "discovery/review/rerun.h"

/* The verdict, and each item that differs. */
bool print_rerun(const Rerun *rerun, bool json, GError **error);

/* The results, in the order of their ids. */
bool print_rerun_hits(const Rerun *rerun, Listing *listing, const Invocation *invocation,
                      GError **error);

/* Fails unless the results were those of the receipt. */
bool check_rerun(const Rerun *rerun, GError **error);
