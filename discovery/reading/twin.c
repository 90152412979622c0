#include "discovery/reading/twin.h"

#include "archive/catalog/objects.h"
#include "discovery/items.h"
#include "discovery/reading/assignment.h"
#include "discovery/reading/delivered.h"
#include "discovery/worker/reading.h"

static bool has_content(Archive *archive, const Event *event, const ItemDetail *item, Slice content)
{
    if (item->number)
        return address_same_content(item->content, content);
    g_auto(Event) capture = {0};
    return archive_event(archive, event->entry.subject, &capture, NULL) &&
           address_same_content(capture.as.capture.content, content);
}

static bool is_repeatable(const Twins *twins, const ItemDetail *twin, bool ocr)
{
    const ReadOptions *options = twins->options;
    uint64_t entry = twins->event.entry.number;
    bool recent = entry >= options->start;
    /* A site's filter may have been chosen by a name that this item does not have. */
    if (entry < ledger_head(catalog_archive(twins->catalog)->ledger)->settings ||
        !twin->extractor || g_str_has_prefix(twin->extractor, "filter/") ||
        strstr(twin->extractor, DELIVERED_LABEL) ||
        extractor_is_outdated(twin->extractor, twins->extractors) ||
        (!recent && g_strcmp0(options->cause, CAUSE_REPROCESS) == 0))
        return false;
    if (!twin->reason || g_str_equal(twin->reason, REASON_ILLEGIBLE))
        return true;
    if (g_str_equal(twin->reason, REASON_NEEDS_OCR))
        return !ocr;
    return recent && (g_str_equal(twin->reason, REASON_ENCRYPTED) ||
                      g_str_equal(twin->reason, REASON_CORRUPT));
}

bool twins_find(Twins *twins, const ItemDetail *item, bool ocr, ItemDetail *twin, bool *found,
                GError **error)
{
    *found = false;
    if (setup_is_off(twins->setup, NULL, item->name) ||
        setup_find_filter(twins->setup, NULL, item->name) >= 0)
        return true;
    Archive *archive = catalog_archive(twins->catalog);
    Address content;
    uint64_t entry = 0, number = 0;
    if (!address_parse(&content, item->content, error) ||
        !catalog_reading(twins->catalog, &content.sha256, &entry, &number, error))
        return false;

    /* Another thread may have put into the catalog what this one's view of the ledger lacks. */
    if (entry >= ledger_size(archive->ledger) && !ledger_refresh(archive->ledger, error))
        return false;
    Event *event = &twins->event;
    *found = entry && entry < ledger_size(archive->ledger) &&
             archive_event(archive, entry, event, NULL) && item_in_event(event, number, twin) &&
             twin->children == 0 && is_repeatable(twins, twin, ocr) &&
             g_strcmp0(twin->charset, item->charset) == 0 &&
             has_content(archive, event, twin, item->content) &&
             (twin->text.size == 0 || store_check(archive->store, twin->text, NULL));
    return true;
}
