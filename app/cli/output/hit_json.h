/* An item as listings give it to scripts. */
#pragma once
#include "base/json.h"
#include "discovery/search/searcher.h"

Json *hit_json(const Hit *hit);
