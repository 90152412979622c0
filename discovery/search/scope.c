#include "discovery/search/scope.h"
#include "discovery/query/tree.h"

#include "base/fault.h"
#include "base/timestamp.h"
#include "discovery/index/sift.h"
#include "discovery/query/hits.h"
#include "discovery/search/casework.h"
#include "discovery/search/known.h"
#include "discovery/search/properties.h"
#include "discovery/search/visible.h"

static bool choose_dialect(Scope *scope, GError **error)
{
    const Inquiry *inquiry = scope->inquiry;
    Dialect *dialect = &scope->dialect;
    dialect->lexicon = searcher_lexicon(scope->searcher);
    if (searcher_words_wait(scope->searcher))
        scope_warn(scope, "%s", searcher_words_wait(scope->searcher));
    dialect->family_dates = inquiry->family_dates;
    dialect->stem = inquiry->stem;
    dialect->synonyms = inquiry->synonyms;
    if (inquiry->syntax && g_ascii_strcasecmp(inquiry->syntax, "kql") == 0)
        dialect->syntax = SYNTAX_KQL;
    else if (inquiry->syntax && g_ascii_strcasecmp(inquiry->syntax, "dtsearch") != 0)
        return fail(error, FAULT_REFUSED, "there is no syntax '%s'; use dtsearch or kql",
                    inquiry->syntax);
    dialect->zone = inquiry->zone ? timestamp_zone(inquiry->zone, error) : NULL;
    return dialect->zone || !inquiry->zone;
}

static bool narrow_to_versions(Scope *scope, GError **error)
{
    const char *as_of = scope->inquiry->as_of;
    if (!as_of && !scope->inquiry->latest)
        return true;
    Between by = {INT64_MIN, INT64_MAX, false};
    if (as_of && !timestamp_parse_in(as_of, scope->dialect.zone, &(int64_t){0}, &by.high, error))
        return false;
    const Index *index = searcher_index(scope->searcher);
    g_autoptr(ItemSet) in_force =
        as_of ? index_between(index, TILE_EFFECTIVE, by, index_current(index), error)
              : itemset_copy(index_current(index));
    g_autoptr(NumberSet) records = numberset_new();
    return (in_force && index_add_records(index, in_force, records, error) &&
            visible_drop_outdated(scope->searcher, by.high, as_of != NULL, records, error) &&
            itemset_replace(&scope->items,
                            index_in_records(index, records, scope->items, error))) ||
           catalog_advise_rebuild(error);
}

static bool narrow_to_query(Scope *scope, GError **error)
{
    if (!scope->inquiry->within)
        return true;
    g_autoptr(Query) query = scope_parse(scope, scope->inquiry->within, error);
    if (!query)
        return fail_as(error, FAULT_REFUSED, "in the scope, ");
    return itemset_replace(&scope->items, scope_match(scope, query, NULL, error));
}

Scope *scope_open_for(Searcher *searcher, Casework *casework, bool undated_pass, GError **error)
{
    if (!casework)
        return NULL;
    g_autoptr(Scope) scope = g_new(Scope, 1);
    *scope = (Scope){.searcher = searcher,
                     .inquiry = casework_inquiry(casework),
                     .casework = casework,
                     .judge = {facts_select, scope, undated_pass},
                     .items = itemset_copy(index_current(searcher_index(searcher))),
                     .warnings = g_ptr_array_new_with_free_func(g_free)};
    return choose_dialect(scope, error) && casework_narrow(scope, error) &&
                   narrow_to_versions(scope, error) && narrow_to_query(scope, error) &&
                   known_narrow(scope, error)
               ? g_steal_pointer(&scope)
               : NULL;
}

Scope *scope_open(Searcher *searcher, const Inquiry *inquiry, GError **error)
{
    return scope_open_for(searcher, casework_new(searcher, inquiry, error), false, error);
}

Scope *scope_with_undated(const Scope *scope, GError **error)
{
    return scope_open_for(scope->searcher, casework_copy(scope->casework), true, error);
}

Query *scope_parse(Scope *scope, const char *text, GError **error)
{
    Query *query = query_parse(text, &scope->dialect, error);
    for (unsigned i = 0; query && i < query_warnings(query)->len; i++)
        scope_warn(scope, "%s", (const char *)query_warnings(query)->pdata[i]);
    return query;
}

ItemSet *scope_match(Scope *scope, const Query *query, const ItemSet *among, GError **error)
{
    scope->dated |= query_is_dated(query);
    ItemSet *hits = hits_find(searcher_sweep(scope->searcher), query, among ? among : scope->items,
                              &scope->judge, error);
    if (!hits)
        catalog_advise_rebuild(error);
    return hits;
}

ItemSet *scope_match_part(Scope *scope, const Query *query, const Node *node, const ItemSet *among,
                          GError **error)
{
    Query part = *query;
    part.root = node;
    return scope_match(scope, &part, among, error);
}

const ItemSet *scope_unsearchable(Scope *scope, GError **error)
{
    if (!scope->unsearchable)
        scope->unsearchable = index_flawed(searcher_index(scope->searcher), scope->items, error);
    if (!scope->unsearchable)
        catalog_advise_rebuild(error);
    return scope->unsearchable;
}

bool scope_count_unsearchable(Scope *scope, uint64_t *count, GError **error)
{
    const Index *index = searcher_index(scope->searcher);
    *count = index_exceptions(index);
    if (*count == 0 || itemset_count(scope->items) == itemset_count(index_current(index)))
        return true;
    const ItemSet *items = scope_unsearchable(scope, error);
    *count = items ? itemset_count(items) : 0;
    return items != NULL;
}

bool scope_count_undated_unsearchable(const Scope *scope, Scope *wider, uint64_t *count,
                                      GError **error)
{
    g_autoptr(ItemSet) more = itemset_copy(wider->items);
    itemset_subtract(more, scope->items);
    const ItemSet *unsearchable = itemset_is_empty(more) ? more : scope_unsearchable(wider, error);
    if (!unsearchable)
        return false;
    itemset_intersect(more, unsearchable);
    *count = itemset_count(more);
    return true;
}

void scope_warn(Scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(scope->warnings, line, g_str_equal, NULL))
        g_ptr_array_add(scope->warnings, g_steal_pointer(&line));
}

void scope_free(Scope *scope)
{
    g_clear_pointer(&scope->dialect.zone, g_time_zone_unref);
    g_clear_pointer(&scope->properties, property_reader_free);
    g_free(scope->items);
    g_free(scope->unsearchable);
    g_ptr_array_unref(scope->warnings);
    casework_free(scope->casework);
    g_free(scope);
}
