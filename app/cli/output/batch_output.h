/* Shows review batches, and how far their review has got. */
#pragma once
#include "base/json.h"
#include "discovery/review/batch_count.h"
#include "discovery/search/definitions.h"

/* Appends an object to `rows` for each of `batches`, an array of the matter's ReviewBatch. */
bool batch_rows(Searcher *searcher, const Named *matter, const GPtrArray *batches, Json *rows,
                GError **error);

void print_batch_rows(const Json *rows);

/* Their totals: in all, and by set, reviewer, decision and day. */
Json *batch_progress(Searcher *searcher, const Named *matter, const GPtrArray *batches,
                     GError **error);

void print_batch_progress(const Json *progress);
