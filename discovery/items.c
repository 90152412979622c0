#include "discovery/items.h"

#include "archive/catalog/history.h"
#include "archive/catalog/objects.h"
#include "base/fault.h"
#include "discovery/reading.h"

bool item_in_event(const Event *event, uint64_t number, ItemDetail *item)
{
    Slice items = event->entry.action == ACTION_EXTRACTED ? event->as.extraction.items : (Slice){0};
    while (item_detail_take(&items, item))
        if (item->number == number)
            return true;
    return false;
}

bool item_find(Catalog *catalog, Id id, Event *event, ItemDetail *item, GError **error)
{
    g_autoptr(GArray) links = catalog_links(catalog, id.entry, error);
    if (!links)
        return false;
    for (unsigned i = links->len; i--;) {
        const Link *link = &g_array_index(links, Link, i);
        if (link->action != ACTION_EXTRACTED)
            continue;
        if (!archive_event(catalog_archive(catalog), link->entry, event, error))
            return false;
        if (event->entry.subject == id.entry && item_in_event(event, id.item, item))
            return true;
    }
    return catalog_check_current(catalog, error) &&
           fail(error, FAULT_REFUSED, "this archive has no item %s; 'muniment search' shows ids",
                id_text(id).text);
}

/* Limits and crashes are of one run, and a later program may read what an earlier one could not. */
static bool is_repeatable(const ItemDetail *item)
{
    return !item->reason || g_str_equal(item->reason, REASON_NEEDS_OCR) ||
           g_str_equal(item->reason, REASON_ENCRYPTED);
}

static bool has_hash(Archive *archive, const Event *event, const ItemDetail *item,
                     const Digest *sha256)
{
    g_auto(Event) capture = {0};
    if (item->number == 0 && !archive_event(archive, event->entry.subject, &capture, NULL))
        return false;
    Slice content = item->number ? item->content : capture.as.capture.content;
    return slice_equal(slice_first(content, DIGEST_SIZE), digest_slice(sha256));
}

bool item_find_twin(Catalog *catalog, const Digest *sha256, const char *charset, Event *event,
                    ItemDetail *item, bool *found, GError **error)
{
    Archive *archive = catalog_archive(catalog);
    uint64_t entry = 0, number = 0;
    if (!catalog_reading(catalog, sha256, &entry, &number, error))
        return false;

    /* Another thread may have put into the catalog what this one's view of the ledger lacks. */
    if (entry >= ledger_size(archive->ledger) && !ledger_refresh(archive->ledger, error))
        return false;
    *found = entry && entry < ledger_size(archive->ledger) &&
             archive_event(archive, entry, event, NULL) && item_in_event(event, number, item) &&
             item->children == 0 && is_repeatable(item) && g_strcmp0(item->charset, charset) == 0 &&
             has_hash(archive, event, item, sha256) &&
             (item->text.size == 0 || store_check(archive->store, item->text, NULL));
    return true;
}
