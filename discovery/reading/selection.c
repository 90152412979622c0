#include "discovery/reading/selection.h"

#include "archive/media/offline.h"
#include "base/notice.h"
#include "base/path.h"
#include "base/size.h"
#include "discovery/items.h"
#include "discovery/search/result.h"

typedef struct {
    const Selection *selection;
    GArray *keys;
    Searcher *searcher;
    NumberSet *offline; /* the volumes of those that are passed over; NULL if none is offline */
    uint64_t passed_over;
} Choosing;

static bool is_offline(const Choosing *choosing, const Hit *hit)
{
    ItemDetail detail = {.content = hit->record->content};
    return choosing->offline &&
           (hit->item->number == 0 ||
            searcher_detail(choosing->searcher, hit->item, &detail, NULL)) &&
           offline_note(catalog_archive(searcher_catalog(choosing->searcher)), detail.content,
                        choosing->offline);
}

static bool choose(void *context, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    Choosing *choosing = context;
    const Selection *selection = choosing->selection;
    const Item *item = hit->item;
    if ((selection->reason && g_strcmp0(selection->reason, item->reason) != 0) ||
        (selection->within && !path_is_within(hit->record->path, selection->within)) ||
        (selection->extractors && !item->reason &&
         !extractor_is_outdated(item->extractor, selection->extractors)))
        return true;
    ItemKey key = {item->record, item->number};
    if (is_offline(choosing, hit))
        choosing->passed_over++;
    else
        g_array_append_val(choosing->keys, key);
    return true;
}

static bool choose_hits(Searcher *searcher, Choosing *choosing, GError **error)
{
    Inquiry inquiry = {.query = choosing->selection->query};
    g_autoptr(Result) result = result_find(searcher, &inquiry, error);
    for (unsigned i = 0; result && i < result->scope->warnings->len; i++)
        notice("%s", (const char *)result->scope->warnings->pdata[i]);
    return result && searcher_each(searcher, result->hits, choose, choosing, error);
}

GArray *selection_find(Searcher *searcher, const Selection *selection, GError **error)
{
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(ItemKey));
    Archive *archive = catalog_archive(searcher_catalog(searcher));
    bool any_offline = ledger_head(archive->ledger)->actions.has[ACTION_VOLUME_DETACHED];
    g_autoptr(NumberSet) offline = any_offline ? numberset_new() : NULL;
    Choosing choosing = {selection, keys, searcher, offline, 0};
    bool found = selection->query ? choose_hits(searcher, &choosing, error)
                                  : searcher_each_item(searcher, !selection->extractors,
                                                       selection->since, choose, &choosing, error);
    g_autofree char *volumes = choosing.passed_over ? offline_text(archive, offline) : NULL;
    if (volumes)
        notice("offline, and so not read again: %s of the items, in %s",
               count_text(choosing.passed_over).text, volumes);
    return found ? g_steal_pointer(&keys) : NULL;
}
