/* Runs a crawl, extraction and indexing side by side, each following the one before. */
#pragma once
#include "archive/settings.h"
#include "ingest/crawl.h"

typedef struct {
    Progress catalog, capture, extraction, indexing;
} PipelineProgress;

typedef struct {
    CrawlReport crawl;
    uint64_t exceptions; /* new items that are not wholly searchable */
} PipelineReport;

/*
 * For the holder of the ingest lock. Finishes what earlier runs left too; with no `request`, only
 * that. Sets the request's `progress` and `committed`. With `survey`, a second look at the source
 * gives the crawl's progress its totals. True means that all records are searchable.
 */
bool pipeline_run(Archive *archive, CrawlRequest *request, bool survey, PipelineProgress *progress,
                  PipelineReport *report, GError **error);

/* Deletes index/ and makes it again, or goes on with a rebuild that was cut short. */
bool pipeline_rebuild(Archive *archive, PipelineProgress *progress, GError **error);
