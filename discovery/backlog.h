/* The records that wait for extraction, handed out in order to any number of threads. */
#pragma once
#include "discovery/assignment.h"

typedef struct Backlog Backlog;

/* For the holder of the ingest lock. Keeps the totals of `progress`, which it borrows. */
Backlog *backlog_new(Catalog *catalog, Progress *progress, GError **error);

/* The next few that the caller's own catalog knows of, as an array of Assignment; perhaps none. */
GArray *backlog_take(Backlog *backlog, Catalog *catalog, GError **error);

/* From now on it has only what earlier runs left, since new records come with their readings. */
void backlog_close(Backlog *backlog);

void backlog_free(Backlog *backlog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backlog, backlog_free)
