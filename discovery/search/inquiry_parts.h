/* An inquiry taken part by part, each under the name of its option. */
#pragma once
#include "base/json.h"
#include "discovery/search/inquiry.h"

/* Each part that `from` gives replaces that of `inquiry`, which then borrows it. */
void inquiry_overlay(Inquiry *inquiry, const Inquiry *from);

/* Whether it gives anything but a query and a matter. */
bool inquiry_has_options(const Inquiry *inquiry);

/* Takes out the parts named, with commas between. FAULT_REFUSED: one is unknown. */
bool inquiry_unset(Inquiry *inquiry, const char *names, GError **error);

/* The parts that are given, with `_` for `-` in their names: text, or true. */
Json *inquiry_json(const Inquiry *inquiry);

/* The same as on a command line, such as `'a OR b' --zone UTC --latest`. */
char *inquiry_text(const Inquiry *inquiry);
