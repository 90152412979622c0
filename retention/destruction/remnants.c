#include "retention/destruction/remnants.h"

#include "archive/catalog/instalments.h"
#include "archive/collected/instalment.h"
#include "archive/destroyed.h"
#include "archive/store/drafts.h"
#include "archive/whereabouts.h"
#include "base/text_tree.h"

/* `volumes` gets the numbers of the content volumes that were thinned. */
static bool read_run(Archive *archive, uint64_t first, uint64_t last, NumberSet *records,
                     NumberSet *volumes, GError **error)
{
    g_auto(Event) event = {0};
    for (uint64_t number = first; number <= last; number++) {
        g_autoptr(NumberSet) some =
            archive_event(archive, number, &event, error)
                ? destruction_set(&event, event.as.destruction.records, error)
                : NULL;
        if (!some)
            return false;
        numberset_unite(records, some);
        Slice names = event.as.destruction.packs;
        for (VolumeId volume; drafts_take_name(&names, &volume, &(uint64_t){0});)
            if (volume.kind == VOLUME_CONTENT)
                numberset_add(volumes, volume.number);
    }
    return true;
}

static bool read_instalment(Archive *archive, uint64_t entry, Event *event, Instalment *is,
                            Verifier *key, GError **error)
{
    return archive_event(archive, entry, event, error) && instalment_decode(event, is, key, error);
}

/* By each collector's origin, its own numbers for those of the records that came from it. */
static GTree *find_originals(Archive *archive, const NumberSet *records, GError **error)
{
    g_autoptr(GTree) originals = text_tree_new((GDestroyNotify)numberset_free);
    g_auto(Event) capture = {0}, event = {0};
    Verifier key = {0};
    for (uint64_t record = 0; numberset_next(records, &record); record++) {
        if (!archive_entry(archive, record, &capture, error))
            return NULL;
        uint64_t instalment = capture.entry.instalment;
        if (!instalment)
            continue;
        if (instalment != event.entry.number &&
            !read_instalment(archive, instalment, &event, &(Instalment){0}, &key, error))
            return NULL;
        if (!g_tree_lookup(originals, key.name))
            g_tree_insert(originals, g_strdup(key.name), numberset_new());
        numberset_add(g_tree_lookup(originals, key.name), capture.entry.original);
    }
    return g_steal_pointer(&originals);
}

/* It has them until an instalment shows that it has destroyed them too. */
static bool add_collector(Catalog *catalog, const char *origin, NumberSet *originals, Json *list,
                          GError **error)
{
    g_autoptr(GArray) tranches = catalog_tranches(catalog, origin, error);
    g_auto(Event) event = {0};
    Instalment is = {.source = origin};
    for (unsigned i = 0; tranches && i < tranches->len; i++) {
        const Tranche *tranche = &g_array_index(tranches, Tranche, i);
        if ((tranche->destroys || i + 1 == tranches->len) &&
            !read_instalment(catalog_archive(catalog), tranche->entry, &event, &is, &(Verifier){0},
                             error))
            return false;
        g_autoptr(NumberSet) gone =
            tranche->destroys ? numberset_decode(is.destroyed, is.end) : NULL;
        if (gone)
            numberset_subtract(originals, gone);
    }
    if (tranches && numberset_count(originals))
        json_array_append_new(list, json_pack("{ss so so sn}", "kind", "collector", "name",
                                              json_of_bytes(is.source), "place",
                                              json_of_bytes(is.address), "volume"));
    return tranches;
}

static bool add_collectors(Archive *archive, const NumberSet *records, Json *list, GError **error)
{
    if (!ledger_head(archive->ledger)->actions.has[ACTION_COLLECTED])
        return true;
    g_autoptr(Archive) own = archive_copy(archive); /* opening a catalog moves its ledger on */
    g_autoptr(Catalog) catalog = catalog_open(own, error);
    g_autoptr(GTree) originals = catalog ? find_originals(own, records, error) : NULL;
    for (GTreeNode *node = originals ? g_tree_node_first(originals) : NULL; node;
         node = g_tree_node_next(node))
        if (!add_collector(catalog, g_tree_node_key(node), g_tree_node_value(node), list, error))
            return false;
    return originals;
}

Json *remnants_find(Archive *archive, uint64_t first, uint64_t last, GError **error)
{
    g_autoptr(NumberSet) records = numberset_new(), volumes = numberset_new();
    g_autoptr(Whereabouts) all = read_run(archive, first, last, records, volumes, error)
                                     ? whereabouts_load(archive, true, error)
                                     : NULL;
    g_autoptr(Json) list = all ? json_array() : NULL;
    for (unsigned i = 0; all && i < all->copies->len; i++) {
        const Outpost *copy = all->copies->pdata[i];
        if (copy->cleared < last)
            json_array_append_new(list, json_pack("{ss so so sn}", "kind", "copy", "name",
                                                  json_of_bytes(copy->is.id), "place",
                                                  json_of_bytes(copy->is.address), "volume"));
    }
    for (unsigned i = 0; all && i < all->media->len; i++) {
        const Medium *medium = all->media->pdata[i];
        if (medium->exported < first && (numberset_meets(medium->records, records) ||
                                         numberset_has(volumes, medium->volume.number)))
            json_array_append_new(list, json_pack("{ss so so ss}", "kind", "medium", "name",
                                                  json_of_bytes(medium->label), "place",
                                                  json_of_bytes(medium->place), "volume",
                                                  volume_name(medium->volume).text));
    }
    return all && add_collectors(archive, records, list, error) ? g_steal_pointer(&list) : NULL;
}
