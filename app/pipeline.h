/* Runs a crawl, extraction and indexing side by side, each following the one before. */
#pragma once
#include "discovery/reading/extraction.h"
#include "ingest/crawl.h"

typedef struct {
    Progress catalog, capture, extraction, indexing, rereading, ocr;
} PipelineProgress;

/* For the holder of the ingest lock. It borrows what it is given. */
typedef struct {
    Archive *archive;
    PipelineProgress *progress;
    const char *passwords; /* a line each, or NULL */
    Settings settings;
    uint64_t start; /* the first ledger entry that it may have added */
} Pipeline;

/* Fills in the last two members, having finished a disposal or a pipeline_refit that was cut short.
 */
bool pipeline_prepare(Pipeline *pipeline, GError **error);

/* After refit_begin, and in place of pipeline_prepare: makes again what is above the cap. */
bool pipeline_refit(Pipeline *pipeline, GError **error);

ReadOptions pipeline_read_options(const Pipeline *pipeline, const char *cause, bool ocr);

/*
 * Captures and reads, leaving scans as needs-ocr. Finishes what earlier runs left too; with no
 * `request` and no `report`, only that. Sets the request's `progress` and `committed`. With
 * `survey`, a second look at the source gives the crawl's progress its totals. True means that all
 * records are searchable.
 */
bool pipeline_run(const Pipeline *pipeline, CrawlRequest *request, bool survey, CrawlReport *report,
                  GError **error);

/* Reads the items again, and indexes what has changed. Takes `keys`, an array of ItemKey. */
bool pipeline_reread(const Pipeline *pipeline, GArray *keys, const char *cause, bool ocr,
                     GError **error);

/* The same for the items that need OCR; unless `within` is NULL, only at or below that path. */
bool pipeline_ocr(const Pipeline *pipeline, const char *within, GError **error);

/* The same for those that this pipeline has found to need it. */
bool pipeline_ocr_new(const Pipeline *pipeline, GError **error);

typedef struct {
    uint64_t described;  /* items that it found, or said something new about */
    uint64_t flawed;     /* of those, the ones that are not wholly searchable */
    uint64_t exceptions; /* in the whole archive */
} PipelineOutcome;

bool pipeline_outcome(const Pipeline *pipeline, PipelineOutcome *outcome, GError **error);

/*
 * Ends an ingest: pipeline_ocr, unless `within` is NULL, and then the outcome, which is set also
 * after a failure. It looks only at exceptions, so `described` counts only the flawed.
 */
bool pipeline_conclude(const Pipeline *pipeline, const char *within, PipelineOutcome *outcome,
                       GError **error);

/* Deletes index/ and makes it again, or goes on with a rebuild that was cut short. */
bool pipeline_rebuild(Pipeline *pipeline, GError **error);
