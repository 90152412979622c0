/* What a crawl did, for `ingest` and `crawl`. */
#pragma once
#include "base/json.h"
#include "ingest/crawl.h"

/* For a request's `omitted`, with a zeroed uint64_t as the context: names the first few failures.
 */
void print_omission(void *named, bool failed, const char *path, const char *reason);

enum { NAMED_MOST = 20 /* of each kind; 'crawls' lists all */ };

/* `exceptions` are the new items that are not wholly searchable. */
Json *crawl_json(const CrawlReport *crawl, uint64_t exceptions, bool complete);
void print_crawl_report(const CrawlReport *crawl, SourceKind kind, uint64_t exceptions);

/* Fails if anything was not captured. */
bool crawl_check_whole(const CrawlReport *crawl, SourceKind kind, GError **error);
