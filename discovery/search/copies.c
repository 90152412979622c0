#include "discovery/search/copies.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "base/numbermap.h"

#include <stdlib.h>

bool item_is_message(const Item *item)
{
    static const char *const readers[] = {"mail/", "emlx/", "msg/", "tnef/", "dxl/", "chat/"};
    for (size_t i = 0; item->extractor && i < G_N_ELEMENTS(readers); i++)
        if (g_str_has_prefix(item->extractor, readers[i]))
            return true;
    return false;
}

bool copy_key(Searcher *searcher, const Item *item, Digest *key, GError **error)
{
    const Roster *roster = searcher_roster(searcher, error);
    if (!roster)
        return false;
    /* Of a member that could not be unpacked there may be only a start, which others share. */
    uint32_t parent = roster->items[item->slot].parent;
    if (item->size == 0 ||
        (item->reason && parent != SLOT_NONE && itemset_has(roster->exceptions, parent))) {
        *key = (Digest){0};
        memcpy(key->bytes, &item->slot, sizeof item->slot);
        return true;
    }
    *key = item->sha256;
    if (item->reason || !item_is_message(item))
        return true;
    ItemDetail detail;
    if (!searcher_detail(searcher, item, &detail, error))
        return false;
    /* Turned over, so that no file's bytes can be made to have a message's key. */
    for (PropertyDetail property; property_detail_take(&detail.properties, &property);)
        if (g_str_equal(property.name, "mailhash") && digest_parse(key, property.value))
            key->bytes[0] ^= UINT8_MAX;
    return true;
}

enum { KEY_KEPT = 24 };

typedef struct {
    uint8_t key[KEY_KEPT];
    uint32_t slot;
} Keyed;

typedef struct {
    Searcher *searcher;
    uint32_t *briefs; /* by slot: the start of its key */
    Keyed *next;
} Keying;

static bool note_brief(void *context, const Item *item, GError **error)
{
    const Keying *keying = context;
    Digest key;
    if (!copy_key(keying->searcher, item, &key, error))
        return false;
    memcpy(&keying->briefs[item->slot], key.bytes, sizeof *keying->briefs);
    return interrupt_check(error);
}

/* Takes out most of those whose brief no other has. Another odd `factor` takes out others. */
static void drop_unique(ItemSet *slots, const uint32_t *briefs, uint32_t factor)
{
    uint64_t places = MIN((uint64_t)slots->bound * 4 + 1, UINT32_MAX);
    g_autoptr(ItemSet) once = itemset_new((uint32_t)places), twice = itemset_new((uint32_t)places);
    itemset_for_each (slot, slots) {
        uint32_t place = (uint32_t)((uint32_t)(briefs[slot] * factor) * places >> 32);
        itemset_add(itemset_has(once, place) ? twice : once, place);
    }
    itemset_for_each (slot, slots)
        if (!itemset_has(twice, (uint32_t)((uint32_t)(briefs[slot] * factor) * places >> 32)))
            itemset_remove(slots, slot);
}

/* All that have a copy, and a few others. Only these need their whole keys in memory. */
static ItemSet *find_suspects(Searcher *searcher, GError **error)
{
    const ItemSet *all = index_current(searcher_index(searcher));
    g_autofree uint32_t *briefs = g_new(uint32_t, all->bound);
    if (!index_each(searcher_index(searcher), all, note_brief, &(Keying){searcher, briefs, NULL},
                    error))
        return NULL;
    ItemSet *suspects = itemset_copy(all);
    drop_unique(suspects, briefs, 0x9e3779b1);
    drop_unique(suspects, briefs, 0x85ebca6b);
    drop_unique(suspects, briefs, 0xc2b2ae35);
    return suspects;
}

static bool note_key(void *context, const Item *item, GError **error)
{
    Keying *keying = context;
    Digest key;
    if (!copy_key(keying->searcher, item, &key, error))
        return false;
    memcpy(keying->next->key, key.bytes, KEY_KEPT);
    keying->next++->slot = item->slot;
    return interrupt_check(error);
}

static int compare_keyed(const void *first, const void *second, void *context)
{
    const Keyed *a = first, *b = second;
    const Roster *roster = context;
    int order = memcmp(a->key, b->key, KEY_KEPT);
    if (!order)
        order = roster_is_head(roster, b->slot) - roster_is_head(roster, a->slot);
    return order ? order : roster_compare(roster, a->slot, b->slot);
}

/* By slot, and only for those that have one: 1 more than the other slot. */
struct Copies {
    NumberMap *first, *next;
};

static void *find_copies(Searcher *searcher, GError **error)
{
    const Roster *roster = searcher_roster(searcher, error);
    g_autoptr(ItemSet) suspects = roster ? find_suspects(searcher, error) : NULL;
    if (!suspects)
        return NULL;
    size_t count = itemset_count(suspects);
    g_autofree Keyed *keyed = g_new(Keyed, count + 1);
    if (!index_each(searcher_index(searcher), suspects, note_key, &(Keying){searcher, NULL, keyed},
                    error))
        return NULL;
    qsort_r(keyed, count, sizeof *keyed, compare_keyed, (void *)roster);
    Copies *copies = g_new(Copies, 1);
    *copies = (Copies){numbermap_new(), numbermap_new()};
    for (size_t i = 1; i < count; i++) {
        if (memcmp(keyed[i - 1].key, keyed[i].key, KEY_KEPT) != 0)
            continue;
        numbermap_put(copies->first, keyed[i].slot, copies_first(copies, keyed[i - 1].slot) + 1);
        numbermap_put(copies->next, keyed[i - 1].slot, keyed[i].slot + 1);
    }
    return copies;
}

uint32_t copies_first(const Copies *copies, uint32_t slot)
{
    uint32_t first = numbermap_get(copies->first, slot);
    return first ? first - 1 : slot;
}

uint32_t copies_next(const Copies *copies, uint32_t slot)
{
    uint32_t next = numbermap_get(copies->next, slot);
    return next ? next - 1 : SLOT_NONE;
}

static void free_copies(void *data)
{
    Copies *copies = data;
    numbermap_free(copies->first);
    numbermap_free(copies->next);
    g_free(copies);
}

const Copies *copies_of(Searcher *searcher, GError **error)
{
    static const Derivation derivation = {find_copies, .free = free_copies};
    searcher_note_reliance(searcher, RELIANCE_LINKS);
    return searcher_derive(searcher, &derivation, error);
}

GArray *copies_groups(Searcher *searcher, const ItemSet *items, GError **error)
{
    const Copies *copies = copies_of(searcher, error);
    if (!copies)
        return NULL;
    const Roster *roster = searcher_roster(searcher, NULL);
    GArray *groups = g_array_new(false, false, sizeof(Likeness));
    for (size_t i = 0; i < roster->count; i++) {
        uint32_t slot = roster->by_id[i];
        if (copies_first(copies, slot) != slot)
            continue;
        unsigned start = groups->len;
        for (Likeness like = {slot, SLOT_NONE, 100}; like.slot != SLOT_NONE;
             like.slot = copies_next(copies, like.slot)) {
            if (!itemset_has(items, like.slot))
                continue;
            like.principal = groups->len == start ? like.slot : like.principal;
            g_array_append_val(groups, like);
        }
        if (groups->len == start + 1)
            g_array_set_size(groups, start);
    }
    return groups;
}

bool duplicate_read(Scope *scope, G_GNUC_UNUSED const Field *field, const Hit *hit, Value *value,
                    GError **error)
{
    const Copies *copies = copies_of(scope->searcher, error);
    if (!copies)
        return false;
    uint32_t first = copies_first(copies, hit->item->slot);
    return copies_next(copies, first) == SLOT_NONE || value_add_id(scope, value, first, error);
}

ItemSet *duplicate_select(Scope *scope, const Condition *condition, const ItemSet *among,
                          GError **error)
{
    if (strpbrk(condition->whole, "*?"))
        return facts_select_by_item(scope, condition, among, error);
    uint32_t slot = 0;
    const Copies *copies = slot_of_id(scope->searcher, condition->whole, &slot, error)
                               ? copies_of(scope->searcher, error)
                               : NULL;
    if (!copies)
        return NULL;
    ItemSet *found = itemset_new(among->bound);
    for (slot = copies_first(copies, slot); slot != SLOT_NONE; slot = copies_next(copies, slot))
        itemset_add(found, slot);
    itemset_intersect(found, among);
    return found;
}
