/* Has a worker read items and all that is inside them, and stores what it finds. */
#pragma once
#include "archive/writer.h"
#include "discovery/reading/assignment.h"
#include "discovery/reading/fresh_texts.h"
#include "discovery/reading/read_options.h"

/* Use it from one thread, which must outlive it. */
typedef struct Unpacker Unpacker;

/* All three are borrowed for its life. */
Unpacker *unpacker_new(Writer *writer, Catalog *catalog, const ReadOptions *options);

/* From now on it offers each text that it stores to `texts`, which it borrows. */
void unpacker_offer_texts(Unpacker *unpacker, FreshTexts *texts);

/*
 * Adds the extraction events of an array of Assignment. After a failure, of this or the next, the
 * writer must not commit: it would make evidence of objects that no event names.
 */
bool unpacker_run(Unpacker *unpacker, const GArray *assignments, GError **error);

/* A decrypted or repaired copy of an item. Everything is borrowed. */
typedef struct {
    const Spool *content;
    const char *name;
    const char *reason;
} Copy;

/* Reads the copy as a new child of the assignment's item, and gives its number. */
bool unpacker_attach(Unpacker *unpacker, const Assignment *assignment, const Copy *copy,
                     uint64_t *number, GError **error);

void unpacker_free(Unpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unpacker, unpacker_free)
