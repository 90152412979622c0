#pragma once
#include "base/json.h"

/* What production_make reports. With `all` no list is cut short. */
void print_production(const Json *report, bool all);
