/* Takes work from a backlog or a rework, and adds to the ledger what is extracted. */
#pragma once
#include "base/relay.h"
#include "discovery/reading/backlog.h"
#include "discovery/reading/fresh_texts.h"
#include "discovery/reading/read_options.h"
#include "discovery/reading/rework.h"

/* Shared by the threads that extract. Everything is borrowed. */
typedef struct {
    const ReadOptions *options;
    Backlog *backlog; /* one of these two is NULL */
    Rework *rework;
    Relay *captured;  /* says that the backlog may have grown */
    Relay *extracted; /* signalled after each commit */
    Progress *progress;
    FreshTexts *texts;
} ExtractionRun;

/* One thread's share, with an archive of its own, until `captured` is closed and none are left. */
bool extraction_follow(const ExtractionRun *run, Archive *archive, GError **error);
