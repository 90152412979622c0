#include "discovery/search/result.h"

static bool count_undated(Result *result, GError **error)
{
    if (!result->scope->dated)
        return true;
    g_autoptr(Scope) wider = scope_with_undated(result->scope, error);
    g_autoptr(ItemSet) hits = wider ? scope_match(wider, result->query, NULL, error) : NULL;
    if (!hits)
        return false;
    itemset_subtract(hits, result->hits);
    result->undated = itemset_count(hits);
    return true;
}

static bool choose_items(Result *result, GError **error)
{
    Scope *scope = result->scope;
    if (!scope->inquiry->families)
        return itemset_replace(&result->items, itemset_copy(result->hits));
    const Roster *roster = searcher_roster(scope->searcher, error);
    return roster && itemset_replace(&result->items, roster_families(roster, result->hits));
}

static Result *find_hits(Scope *scope, GError **error)
{
    g_autoptr(Result) result = g_new0(Result, 1);
    result->scope = scope;
    const char *text = scope->inquiry->query;
    result->query = scope_parse(scope, text ? text : "", error);
    result->hits = result->query ? scope_match(scope, result->query, NULL, error) : NULL;
    return result->hits ? g_steal_pointer(&result) : NULL;
}

Result *result_find_in(Scope *scope, GError **error)
{
    g_autoptr(Result) result = find_hits(scope, error);
    return result && choose_items(result, error) ? g_steal_pointer(&result) : NULL;
}

Result *result_find(Searcher *searcher, const Inquiry *inquiry, GError **error)
{
    Scope *scope = scope_open(searcher, inquiry, error);
    g_autoptr(Result) result = scope ? find_hits(scope, error) : NULL;
    if (!result)
        return NULL;
    result->searched = itemset_count(scope->items);
    return scope_count_unsearchable(scope, &result->unsearchable, error) &&
                   count_undated(result, error) && choose_items(result, error)
               ? g_steal_pointer(&result)
               : NULL;
}

void result_free(Result *result)
{
    g_clear_pointer(&result->query, query_free);
    g_clear_pointer(&result->scope, scope_free);
    g_free(result->hits);
    g_free(result->items);
    g_free(result);
}
