#include "discovery/produce/disagreement.h"

#include "discovery/search/copies.h"
#include "discovery/search/tags.h"

#include <inttypes.h>

static void warn_if_idle(Shipment *shipment, const Tag *tag, const ItemSet *items)
{
    uint64_t count = 0;
    if (shipment->purpose == PURPOSE_REVIEW || !strstr(tag->key, "privil") ||
        g_regex_match_simple("\\b(no|non|not)\\b|(non|un)privil", tag->key, 0, 0))
        return;
    for (uint32_t place = 0; place < shipment->exhibits->len; place++)
        count += itemset_has(items, exhibit_at(shipment, place)->slot) &&
                 exhibit_at(shipment, place)->treatment < TREATMENT_REDACTED;
    if (count)
        shipment_warn(shipment,
                      "%" PRIu64 " of the documents go in full with the tag '%s', which is not "
                      "among the profile's privilege tags",
                      count, tag->name);
}

/* A misspelt one would withhold nothing. The usual ones need not be in use. */
static void warn_of_unused(Shipment *shipment, const NumberSet *used)
{
    static const char *const usual[] = {"privileged", "privileged:*", "privilege:*", NULL};
    const GPtrArray *names = shipment->profile->privilege_tags;
    for (unsigned i = 0; shipment->purpose != PURPOSE_REVIEW && i < names->len; i++)
        if (!numberset_has(used, i) && !g_strv_contains(usual, names->pdata[i]))
            shipment_warn(shipment, "nothing has the profile's privilege tag '%s'",
                          (const char *)names->pdata[i]);
}

static size_t sum_of(GHashTable *sums, uint32_t slot)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(sums, GUINT_TO_POINTER(slot)));
}

/* Two items with the same tags end with the same sum. */
static bool add_tags(Shipment *shipment, uint64_t matter, GHashTable *sums, bool *any,
                     NumberSet *used, GError **error)
{
    g_autoptr(Tags) tags = tags_load(searcher_catalog(shipment->searcher), matter, NULL, error);
    if (!tags || !tags_read(tags, NULL, error))
        return false;
    for (unsigned i = 0; i < tags->all->len; i++) {
        Tag *tag = tags->all->pdata[i];
        g_autoptr(GArray) gone = g_array_new(false, false, sizeof(ItemId));
        g_autoptr(ItemSet) items = tag_items(tag, shipment->roster, gone);
        uint64_t own = digest_number(slice_of_text(tag->key)) + matter;
        itemset_for_each (slot, items)
            g_hash_table_insert(sums, GUINT_TO_POINTER(slot),
                                GSIZE_TO_POINTER(sum_of(sums, slot) + own));
        warn_if_idle(shipment, tag, items);
        for (unsigned k = 0; k < shipment->profile->privilege_tags->len; k++)
            if (g_pattern_match_simple(shipment->profile->privilege_tags->pdata[k], tag->key))
                numberset_add(used, k);
        *any = true;
    }
    return true;
}

static bool put_other(void *row, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_put(row, "other", json_string(id_text(hit->id).text));
    return true;
}

static bool add(const Shipment *shipment, Json *list, const char *kind, const Exhibit *exhibit,
                uint32_t other, GError **error)
{
    Json *row = json_pack("{ss ss}", "kind", kind, "item", exhibit_id(exhibit).text);
    json_array_append_new(list, row);
    return searcher_visit(shipment->searcher, other, put_other, row, error);
}

Json *disagreements_find(Shipment *shipment, GError **error)
{
    g_autoptr(Json) list = json_array();
    g_autoptr(GHashTable) sums = g_hash_table_new(NULL, NULL);
    g_autoptr(NumberSet) groups = numberset_new(), used = numberset_new();
    bool any = false;
    const Copies *copies = NULL;
    if (!add_tags(shipment, 0, sums, &any, used, error) ||
        (shipment->grant.matter &&
         !add_tags(shipment, shipment->grant.matter, sums, &any, used, error)) ||
        (any && !(copies = copies_of(shipment->searcher, error))))
        return NULL;
    warn_of_unused(shipment, used);
    for (uint32_t place = 0; any && place < shipment->exhibits->len; place++) {
        const Exhibit *exhibit = exhibit_at(shipment, place);
        const Exhibit *parent =
            exhibit->is.parent == PLACE_NONE ? NULL : exhibit_at(shipment, exhibit->is.parent);
        uint32_t slot = exhibit->slot, copy = copies_first(copies, slot);

        /* Nobody tags a document's pictures. */
        if (parent && !parent->message && !sum_of(sums, slot))
            continue;
        if (parent && sum_of(sums, parent->slot) != sum_of(sums, slot) &&
            !add(shipment, list, "family", exhibit, parent->slot, error))
            return NULL;
        if (numberset_has(groups, copy))
            continue;
        numberset_add(groups, copy);
        while (copy != SLOT_NONE && sum_of(sums, copy) == sum_of(sums, slot))
            copy = copies_next(copies, copy);
        if (copy != SLOT_NONE && !add(shipment, list, "duplicate", exhibit, copy, error))
            return NULL;
    }
    return g_steal_pointer(&list);
}
