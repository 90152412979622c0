/* The documents whose permissions are no longer known, though they were once recorded. */
#pragma once
#include "archive/catalog/documents.h"

/*
 * A document lapses when a crawl fails on it or on a place above it, or leaves it out by a rule,
 * until one sees it again. So do all those of a source that was removed, and one whose newest
 * record its collector has destroyed.
 */
typedef struct Lapses Lapses;

Lapses *lapses_new(Catalog *catalog, GError **error);

bool lapses_source_is_removed(const Lapses *lapses, const char *space);

/* Call it for each document that is to be judged. */
void lapses_consider(Lapses *lapses, const char *space, const Document *document);

/* The newest records of those that have lapsed. Call it once. */
NumberSet *lapses_find(Lapses *lapses, GError **error);

void lapses_free(Lapses *lapses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lapses, lapses_free)
