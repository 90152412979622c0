/* The sources and documents that are no longer crawled, here or at a collector. */
#pragma once
#include "archive/catalog/catalog.h"

/* A tree whose keys are for removals_have. */
GTree *removals_load(Catalog *catalog, GError **error);

/* Whether a space's source is among them, or the collector that it came from. */
bool removals_have(GTree *removals, const char *space);

/* The records that their collectors have destroyed, and so can tell no more of. */
NumberSet *removals_forgotten(Catalog *catalog, GError **error);

/* The space of what a crawl of a named source captures. */
char *space_of_crawl(const CrawlStart *start);
