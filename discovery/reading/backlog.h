/*
 * The records that wait for extraction, handed out to any number of threads: in order, but those of
 * this run before what earlier ones have left over.
 */
#pragma once
#include "discovery/reading/assignment.h"

typedef struct Backlog Backlog;

/* For the holder of the ingest lock. Keeps the totals of `progress`, which it borrows. */
Backlog *backlog_new(Catalog *catalog, Progress *progress, GError **error);

bool backlog_has_leftovers(const Backlog *backlog);

/* The next few that the caller's own catalog knows of, as an array of Assignment; perhaps none. */
GArray *backlog_take(Backlog *backlog, Catalog *catalog, GError **error);

/* From now on it has only what earlier runs left, since new records come with their readings. */
void backlog_close(Backlog *backlog);

void backlog_free(Backlog *backlog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backlog, backlog_free)
