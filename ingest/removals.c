#include "ingest/removals.h"

#include "archive/catalog/acts.h"
#include "archive/catalog/instalments.h"
#include "archive/collected/instalment.h"
#include "archive/space.h"
#include "base/text_tree.h"
#include "ingest/sources/registry.h"

static bool take_source(void *removed, const Event *event, G_GNUC_UNUSED GError **error)
{
    const SourceDefinition *source = &event->as.source_definition;
    if (source->removed)
        g_tree_insert(removed, g_strdup(source->name), removed);
    else
        g_tree_remove(removed, source->name);
    return true;
}

/* A collector's sources are NAME@ORIGIN, as in their spaces; and all of them, @ORIGIN. */
static bool add_collector(GTree *removed, Archive *archive, uint64_t newest, GError **error)
{
    g_auto(Event) event = {0};
    Instalment is;
    Verifier key;
    if (!archive_event(archive, newest, &event, error) ||
        !instalment_decode(&event, &is, &key, error))
        return false;
    g_auto(GStrv) names = g_strsplit(is.removed ? is.removed : "", "\n", -1);
    for (char **name = names; *name; name++)
        g_tree_insert(removed, g_strconcat(*name, "@", key.name, NULL), removed);
    g_tree_insert(removed, g_strconcat("@", key.name, NULL), removed);
    return true;
}

/* It goes by keys, since a collector's name may have been given to another source. */
static bool spare_pinned(GTree *removed, Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) sources = sources_load(catalog, error);
    for (unsigned i = 0; sources && i < sources->len; i++) {
        const char *pinned = ((const Source *)sources->pdata[i])->public_key;
        Verifier key;
        g_autofree char *all =
            pinned && verifier_parse(&key, pinned, NULL) ? g_strconcat("@", key.name, NULL) : NULL;
        if (all)
            g_tree_remove(removed, all);
    }
    return sources;
}

GTree *removals_load(Catalog *catalog, GError **error)
{
    g_autoptr(GTree) removed = text_tree_new(NULL), collectors = catalog_collectors(catalog, error);
    if (!collectors ||
        !catalog_each_act(catalog, ACTION_SOURCE_DEFINED, take_source, removed, error))
        return NULL;
    for (GTreeNode *node = g_tree_node_first(collectors); node; node = g_tree_node_next(node))
        if (!add_collector(removed, catalog_archive(catalog),
                           GPOINTER_TO_SIZE(g_tree_node_value(node)), error))
            return NULL;
    return !g_tree_nnodes(collectors) || spare_pinned(removed, catalog, error)
               ? g_steal_pointer(&removed)
               : NULL;
}

static bool add_forgotten(NumberSet *records, Catalog *catalog, const GArray *tranches,
                          uint64_t instalment, GError **error)
{
    g_auto(Event) event = {0};
    Instalment is;
    if (!archive_event(catalog_archive(catalog), instalment, &event, error) ||
        !instalment_decode(&event, &is, &(Verifier){0}, error))
        return false;
    g_autoptr(NumberSet) theirs = numberset_decode(is.destroyed, is.end);
    for (uint64_t original = 0; theirs && numberset_next(theirs, &original); original++) {
        const Tranche *tranche = tranches_find(tranches, original);
        Echo echo = {0};
        if (tranche && !catalog_echo(catalog, tranche->entry, original, &echo, error))
            return false;
        if (echo.action == ACTION_CAPTURED)
            numberset_add(records, echo.entry);
    }
    return true;
}

NumberSet *removals_forgotten(Catalog *catalog, GError **error)
{
    g_autoptr(NumberSet) records = numberset_new();
    g_autoptr(GTree) collectors = catalog_collectors(catalog, error);
    for (GTreeNode *node = collectors ? g_tree_node_first(collectors) : NULL; node;
         node = g_tree_node_next(node)) {
        g_autoptr(GArray) tranches = catalog_tranches(catalog, g_tree_node_key(node), error);
        if (!tranches)
            return NULL;
        for (unsigned i = 0; i < tranches->len; i++) {
            const Tranche *tranche = &g_array_index(tranches, Tranche, i);
            if (tranche->destroys &&
                !add_forgotten(records, catalog, tranches, tranche->entry, error))
                return NULL;
        }
    }
    return collectors ? g_steal_pointer(&records) : NULL;
}

bool removals_have(GTree *removals, const char *space)
{
    const char *colon = strchr(space, ':'), *collector = g_strrstr(space, "@" ORIGIN_START);
    return (colon && g_tree_lookup(removals, colon + 1)) ||
           (collector && g_tree_lookup(removals, collector));
}

char *space_of_crawl(const CrawlStart *start)
{
    g_autofree char *space = g_strjoin(":", start->kind, start->source, NULL);
    return start->collector ? space_of_collector(space, start->collector) : g_steal_pointer(&space);
}
