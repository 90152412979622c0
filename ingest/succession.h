/* Whose a document is when it gets a new version or a new path. */
#pragma once
#include "archive/catalog/custodians.h"

/*
 * The custodian for the record that follows `earlier`, when the crawl names `named` or, with NULL,
 * nobody. A name that was once corrected on this document does not undo the correction. The result
 * is borrowed from an argument, and may be NULL.
 */
bool succession_custodian(Catalog *catalog, const Custodians *custodians, const Record *earlier,
                          const char *named, const char **custodian, GError **error);
