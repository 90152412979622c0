/*
 * Numbered databases that follow a log, each taking over where the one before stopped, so that no
 * file outgrows a cap. Only the last is written, and it commits its rows and its place together.
 */
#pragma once
#include "base/database.h"
#include "base/digest.h"

/* A place in the log: how many entries lie before it, and a hash of the last of them. */
typedef struct {
    uint64_t position;
    Digest anchor;
} Mark;

typedef struct {
    const char *stem;   /* files are named STEM-000001.db and so on */
    unsigned version;   /* raise it when the tables or their meaning change */
    const char *schema; /* SQL that sets up each new part */
} SeriesLayout;

typedef struct Series Series;

/*
 * Opens all parts in `folder`; there may be none, and for a reader no folder either. The caller
 * lets only one writer work at a time. FAULT_DAMAGED: a part is missing from the run, is corrupt
 * or has another version.
 */
Series *series_open(const char *folder, const SeriesLayout *layout, bool writable, GError **error);

/* Takes in what another writer has committed since. */
bool series_refresh(Series *series, GError **error);

size_t series_count(const Series *series);
Database *series_part(const Series *series, size_t index);

/* The first position that a part covers. */
uint64_t series_start(const Series *series, size_t index);

/* The end of what was committed at the last open, refresh or commit. */
Mark series_mark(const Series *series);

/* The last part, in a write transaction that this starts unless one is open. */
Database *series_begin(Series *series, GError **error);

/* Commits the open transaction, if any, as covering the log up to `mark`. */
bool series_commit(Series *series, Mark mark, GError **error);

/* Makes the last part durable and starts a new one. Call between transactions. */
bool series_roll(Series *series, GError **error);

/* Rolls back what was not committed. */
void series_free(Series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Series, series_free)
