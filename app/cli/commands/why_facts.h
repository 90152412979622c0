/* What `why` has to say of a record, as the members of its JSON. */
#pragma once
#include "archive/archive.h"
#include "base/json.h"
#include "discovery/search/searcher.h"

/* For one that the archive has: the policy, its classes, holds, deferrals, requests and plans. */
bool why_put_kept(Json *facts, Searcher *searcher, uint64_t record, GError **error);

/* For one that was destroyed: what its certificate says of it. */
bool why_put_destroyed(Json *facts, Archive *archive, const Entry *capture, GError **error);

/* The one sentence that those come to. */
char *why_conclusion(const Json *facts);

void print_why(const Json *facts);
