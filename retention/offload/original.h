/* Finds what stands at the source for a record: its document, and its version there. */
#pragma once
#include "archive/catalog/records.h"
#include "ingest/remote/outing.h"

/* Start with `g_auto(Counterpart) original = {0}`; it may be read into again and again. */
typedef struct {
    Record record, newest; /* the latter is of its document */
    Event capture;
    LiveDocument document;
    const Version *version; /* NULL if the source no longer has it */
} Counterpart;

/* Asks the source afresh. FAULT_MISSING: the document is gone from there. */
bool original_find(Counterpart *original, Catalog *catalog, Outing *outing, uint64_t record,
                   GError **error);

/* Why the source's side forbids the removal of one of a document's versions; NULL if it does not.
 */
const char *original_bar(const LiveDocument *document, const Version *version);

void original_clear(Counterpart *original);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counterpart, original_clear)
