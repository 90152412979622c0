#include "retention/offload/original.h"

#include "archive/catalog/editions.h"
#include "archive/catalog/lineage.h"

/* After a migration the later records have another identity, and only a rename leads to them. */
static bool find_newest(Counterpart *original, Catalog *catalog, Event *newest, GError **error)
{
    Archive *archive = catalog_archive(catalog);
    for (uint64_t record = original->record.entry; record;) {
        g_autoptr(GArray) editions = g_array_new(false, false, sizeof(Edition));
        Fate fate;
        if (!archive_event(archive, record, newest, error) ||
            !catalog_editions(catalog, original->record.space,
                              newest->as.capture.attributes.identity, NULL, editions, error))
            return false;
        record = editions_newest(editions, NULL);
        if (!catalog_record(catalog, record, &original->newest, error) ||
            !catalog_fate(catalog, record, &fate, NULL, error))
            return false;
        record = fate.renamed_to > record ? fate.renamed_to : 0;
    }
    return original->newest.entry ||
           fail(error, FAULT_MISSING, "its document's newest version has been destroyed");
}

bool original_find(Counterpart *original, Catalog *catalog, Outing *outing, uint64_t record,
                   GError **error)
{
    live_document_clear(&original->document);
    original->version = NULL;
    g_auto(Event) newest = {0};
    if (!archive_event(catalog_archive(catalog), record, &original->capture, error) ||
        !catalog_record(catalog, record, &original->record, error))
        return false;
    const char *version = original->capture.as.capture.version;
    if (!original->record.entry || !version)
        return fail(error, FAULT_MISSING, "it is no version in a library's history");
    const Offer *offer = &original->document.offer;
    if (!find_newest(original, catalog, &newest, error) ||
        !outing->connector->steward->find(outing->connection, original->newest.path,
                                          original->newest.properties, &original->document, error))
        return false;
    if (!slice_equal(slice_of_text(offer->identity), newest.as.capture.attributes.identity))
        return fail(error, FAULT_MISSING, "another document has taken its place");
    for (size_t i = 0; i < offer->count; i++)
        if (g_str_equal(offer->versions[i].id, version))
            original->version = &offer->versions[i];
    return true;
}

const char *original_bar(const LiveDocument *document, const Version *version)
{
    if (version->current)
        return "it is the current version";
    return version->published ? "it is the published version" : document->hold;
}

void original_clear(Counterpart *original)
{
    record_clear(&original->record);
    record_clear(&original->newest);
    event_clear(&original->capture);
    live_document_clear(&original->document);
}
