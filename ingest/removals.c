#include "ingest/removals.h"

#include "archive/catalog/acts.h"
#include "archive/catalog/instalments.h"
#include "archive/collected/instalment.h"
#include "archive/space.h"
#include "base/text_tree.h"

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
    if (g_tree_lookup(removed, is.source))
        g_tree_insert(removed, g_strconcat("@", key.name, NULL), removed);
    return true;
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
    return g_steal_pointer(&removed);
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
