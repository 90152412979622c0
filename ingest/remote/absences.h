/* What a full round did not meet. After three such rounds running, a document is gone. */
#pragma once
#include "ingest/remote/queue.h"
#include "ingest/remote/shelving.h"

enum { MISSES_FOR_GONE = 3 };

/* Notes that a start address has failed as a whole, so that the round misses nothing of it. */
bool absences_excuse(Queue *queue, uint64_t round, const char *start, GError **error);

/* For a round that has ended, and whose captures are committed. It may be repeated. */
bool absences_record(Shelving *shelving, Queue *queue, uint64_t round, GError **error);

/* Appends up to `most` paths that start with `prefix` and come after `after`, which may be NULL. */
bool present_paths(Accounts *accounts, const char *prefix, const char *after, unsigned most,
                   GPtrArray *paths, GError **error);
