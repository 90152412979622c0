/* Tells each exported record's metadata and custody, as `show` and `log` would. */
#pragma once
#include "discovery/export/exporter.h"

typedef struct Trails Trails;

/* For these records, which it borrows. */
Trails *trails_open(Catalog *catalog, const NumberSet *records, GError **error);

/* Has it also tell the archive-wide tags, and those of `matter` unless that is 0. */
bool trails_add_tags(Trails *trails, uint64_t matter, bool *any, GError **error);

/* Its context is a Trails. */
TrailFunc trails_tell;

void trails_free(Trails *trails);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trails, trails_free)
