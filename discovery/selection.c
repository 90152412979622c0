#include "discovery/selection.h"

#include "base/notice.h"
#include "base/path.h"
#include "discovery/items.h"
#include "discovery/search/result.h"

typedef struct {
    const Selection *selection;
    GArray *keys;
} Choosing;

static bool choose(void *context, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    const Choosing *choosing = context;
    const Selection *selection = choosing->selection;
    const Item *item = hit->item;
    if ((selection->reason && g_strcmp0(selection->reason, item->reason) != 0) ||
        (selection->within && !path_is_within(hit->record->path, selection->within)) ||
        (selection->extractors && !item->reason &&
         !extractor_is_outdated(item->extractor, selection->extractors)))
        return true;
    ItemKey key = {item->record, item->number};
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
    Choosing choosing = {selection, keys};
    bool found = selection->query ? choose_hits(searcher, &choosing, error)
                                  : searcher_each_item(searcher, !selection->extractors,
                                                       selection->since, choose, &choosing, error);
    return found ? g_steal_pointer(&keys) : NULL;
}
