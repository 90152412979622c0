/* The scripts that pack the rows of a search's hits in the cluster, and their unpacking here. */
#pragma once
#include "discovery/cluster/inquest.h"

/* The search for a question, within `rows`, which it takes. */
Json *answers_search(const Question *question, Json *rows);

/* Hands the question's function what that search has found of `among`. */
bool answers_give(const Annex *annex, const Question *question, const Json *found,
                  const ItemSet *among, GError **error);
