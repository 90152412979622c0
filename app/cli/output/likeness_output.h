/* What the commands that list copies and near-duplicates share. */
#pragma once
#include "app/cli/inquiry_options.h"
#include "app/cli/output/listing.h"
#include "discovery/review/near.h"

/* Reads 90 or 90%, from `least` to 100. NULL leaves `percent` as it is. */
bool percent_parse(const char *text, unsigned least, unsigned *percent, GError **error);

/* An array of Likeness, each with its principal, and with `percents` its likeness to that. */
bool print_likenesses(Listing *listing, const Invocation *invocation, Scope *scope,
                      const GArray *likenesses, bool percents, GError **error);

/* Says on standard error what was not compared. */
void print_uncompared(const Nearness *near);
