/* Follows the captures in the ledger, and adds to it what is extracted from each. */
#pragma once
#include "archive/settings.h"
#include "base/relay.h"
#include "discovery/backlog.h"

/* Shared by the threads that extract. Everything is borrowed. */
typedef struct {
    const Settings *settings;
    Backlog *backlog;
    Relay *captured;  /* says that the backlog may have grown */
    Relay *extracted; /* signalled after each commit */
    Progress *progress;
    _Atomic uint64_t exceptions; /* items committed that are not wholly searchable */
} ExtractionRun;

/* One thread's share, with an archive of its own, until `captured` is closed and none are left. */
bool extraction_follow(ExtractionRun *run, Archive *archive, GError **error);
