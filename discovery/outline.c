#include "discovery/outline.h"

#include "archive/catalog/history.h"
#include "archive/catalog/records.h"
#include "base/fault.h"

#include <inttypes.h>
#include <xxhash.h>

uint64_t outline_key(const ItemDetail *item)
{
    Slice place = slice_of_text(item->place), hash = slice_first(item->content, DIGEST_SIZE);
    return XXH3_64bits_withSeed(place.data, place.size, XXH3_64bits(hash.data, hash.size));
}

static void take_event(GArray *items, const Event *event)
{
    Slice retired = event->as.extraction.retired, described = event->as.extraction.items;
    for (Description old; description_take(&retired, &old);)
        if (old.number < items->len)
            g_array_index(items, OutlineItem, old.number).superseded = true;
    for (ItemDetail item; item_detail_take(&described, &item);) {
        if (item.number >= items->len)
            g_array_set_size(items, (unsigned)item.number + 1);
        g_array_index(items, OutlineItem, item.number) =
            (OutlineItem){.entry = event->entry.number,
                          .parent = item.parent,
                          .key = outline_key(&item),
                          .size = address_size(item.content),
                          .attached = item.attached != NULL,
                          .container = item.container};
    }
}

/* A child's number is above its parent's. */
static void link_items(Outline *outline)
{
    for (uint64_t number = outline->count; number-- > 1;) {
        OutlineItem *item = &outline->items[number];
        if (!item->entry || item->superseded)
            continue;
        OutlineItem *parent = &outline->items[item->parent];
        item->next_sibling = parent->first_child;
        parent->first_child = number;
        parent->items_inside += 1 + item->items_inside;
        parent->bytes_inside += item->size + item->bytes_inside;
    }
}

Outline *outline_load(Catalog *catalog, uint64_t record, GError **error)
{
    g_auto(Record) captured = {0};
    g_autoptr(GArray) links = catalog_links(catalog, record, error);
    if (!links || !catalog_record(catalog, record, &captured, error))
        return NULL;
    g_autoptr(GArray) items = g_array_new(false, true, sizeof(OutlineItem));
    g_auto(Event) event = {0};
    for (unsigned i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        if (link->action != ACTION_EXTRACTED)
            continue;
        if (!archive_event(catalog_archive(catalog), link->entry, &event, error))
            return NULL;
        take_event(items, &event);
    }
    Outline *outline = g_atomic_rc_box_new0(Outline);
    outline->record = record;
    outline->count = items->len;
    outline->last_number = MAX(items->len, 1) - 1;
    outline->items = g_array_steal(items, NULL);
    if (outline->count)
        outline->items[0].size = address_size(captured.content);
    link_items(outline);
    return outline;
}

bool outline_describe(const Outline *outline, Archive *archive, uint64_t number, Event *event,
                      ItemDetail *item, GError **error)
{
    uint64_t entry = outline->items[number].entry;
    if (event->entry.number != entry &&
        !((entry < ledger_size(archive->ledger) || ledger_refresh(archive->ledger, error)) &&
          archive_event(archive, entry, event, error))) {
        event->entry.number = 0;
        return false;
    }
    return item_in_event(event, number, item) ||
           fail(error, FAULT_DAMAGED, "ledger entry %" PRIu64 " has changed", entry);
}

uint64_t outline_depth(const Outline *outline, uint64_t number)
{
    uint64_t depth = 0;
    for (; number; number = outline->items[number].parent)
        depth++;
    return depth;
}

uint64_t outline_family(const Outline *outline, uint64_t number)
{
    uint64_t head = number;
    while (number) {
        number = outline->items[number].parent;
        if (!outline->items[number].container)
            head = number;
    }
    return head;
}

void outline_add_inside(Outline *outline, uint64_t holder, uint64_t size)
{
    for (uint64_t number = holder;; number = outline->items[number].parent) {
        outline->items[number].items_inside++;
        outline->items[number].bytes_inside += size;
        if (number == 0)
            return;
    }
}

void outline_narrow(const Outline *outline, uint64_t number, const WorkerSetup *setup,
                    Allowance *allowance)
{
    const OutlineItem *own = &outline->items[number];
    while (number) {
        number = outline->items[number].parent;
        const OutlineItem *holder = &outline->items[number];
        uint64_t items = own->items_inside, bytes = own->bytes_inside;
        items = MAX(holder->items_inside, items) - items;
        bytes = MAX(holder->bytes_inside, bytes) - bytes;
        Allowance left = allowance_for(setup, holder->size, NULL);
        allowance_take(&left, items, bytes);
        allowance->items = MIN(allowance->items, left.items);
        allowance->bytes = MIN(allowance->bytes, left.bytes);
    }
}

Outline *outline_ref(Outline *outline)
{
    return g_atomic_rc_box_acquire(outline);
}

static void outline_clear(void *outline)
{
    g_free(((Outline *)outline)->items);
}

void outline_unref(Outline *outline)
{
    g_atomic_rc_box_release_full(outline, outline_clear);
}
