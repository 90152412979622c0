#include "retention/schedule/shifts.h"

#include "base/interrupt.h"
#include "discovery/dictionaries.h"
#include "discovery/index/sift.h"
#include "discovery/search/unsettled.h"
#include "policy/calendar.h"
#include "retention/schedule/rule_query.h"

typedef struct {
    Shifts *shifts;
    Searcher *searcher;
} Loading;

static bool take_row(void *context, const Item *item, GError **error)
{
    const Loading *loading = context;
    Shifts *shifts = loading->shifts;
    const Roster *roster = searcher_roster(loading->searcher, error);
    if (!roster)
        return false;
    FormerRow row = {item->record,
                     item->extraction,
                     item->slot,
                     roster_slot(roster, item->record, item->number),
                     item->measures[MEASURE_DATE],
                     item->number ? g_string_chunk_insert_const(shifts->names, item->name) : NULL};
    g_array_append_val(shifts->rows, row);
    numberset_add(shifts->records, item->record);
    if (item->reason)
        itemset_add(shifts->unsearchable, item->slot);
    FormerDate date = shifts_date(shifts, item->record);
    date.latest = MAX(date.latest, row.date);
    bool is_document =
        !item->container && row.successor != SLOT_NONE && roster_is_head(roster, row.successor);
    date.undated |= is_document && !item->reason && !time_is_plausible(row.date);
    g_hash_table_insert(shifts->dates, GSIZE_TO_POINTER(item->record),
                        g_memdup2(&date, sizeof date));
    return interrupt_check(error);
}

Shifts *shifts_load(Searcher *searcher, uint64_t lock_entry, const Configuration *configuration,
                    GError **error)
{
    const Index *index = searcher_index(searcher);
    g_autoptr(Shifts) shifts = g_new(Shifts, 1);
    *shifts = (Shifts){lock_entry,
                       index_replaced_since(index, lock_entry, error),
                       itemset_new(index_current(index)->bound),
                       numberset_new(),
                       g_array_new(false, false, sizeof(FormerRow)),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       g_string_chunk_new(4096),
                       .changed_words = g_ptr_array_new_with_free_func(g_free)};
    if (!shifts->slots ||
        !index_each(index, shifts->slots, take_row, &(Loading){shifts, searcher}, error)) {
        catalog_advise_rebuild(error);
        return NULL;
    }
    const char *words = dictionary_in(configuration, DICTIONARY_WORDS);
    unsettled_add_words(shifts->changed_words, words,
                        lexicon_texts(searcher_lexicon(searcher))->words);
    if (shifts->changed_words->len &&
        !(shifts->lexicon = configuration_lexicon(configuration, words, error)))
        return NULL;
    return g_steal_pointer(&shifts);
}

FormerDate shifts_date(const Shifts *shifts, uint64_t record)
{
    const FormerDate *date =
        shifts ? g_hash_table_lookup(shifts->dates, GSIZE_TO_POINTER(record)) : NULL;
    return date ? *date : (FormerDate){TIMESTAMP_UNKNOWN, false};
}

typedef struct {
    const Shifts *shifts;
    Scope *scope;
    const Query *query;
    const ItemSet *among;
} Recalling;

static ItemSet *recall_words(const void *context, const Node *node, bool most, GError **error)
{
    const Recalling *recalling = context;
    g_autoptr(ItemSet) found =
        scope_match_part(recalling->scope, recalling->query, node, recalling->among, error);
    if (!found || !node->has_spans ||
        recalling->query->dialect.lexicon != recalling->shifts->lexicon)
        return g_steal_pointer(&found);
    g_autoptr(ItemSet) unsettled =
        unsettled_find(recalling->scope->searcher, recalling->shifts->changed_words, node,
                       recalling->among, error);
    if (!unsettled)
        return NULL;
    (most ? itemset_unite : itemset_subtract)(found, unsettled);
    return g_steal_pointer(&found);
}

/* Facts are known only of current rows. */
static NumberSet *records_passing(const Recalling *recalling, const Node *node, GError **error)
{
    Scope *scope = recalling->scope;
    const Index *index = searcher_index(scope->searcher);
    g_autoptr(ItemSet) current =
        index_in_records(index, recalling->shifts->records, scope->items, error);
    g_autoptr(ItemSet) found =
        current ? scope_match_part(scope, recalling->query, node, current, error) : NULL;
    g_autoptr(NumberSet) records = numberset_new();
    return found && index_add_records(index, found, records, error) ? g_steal_pointer(&records)
                                                                    : NULL;
}

/*
 * A former family is no longer known. What one of its rows shows may hold for all of its record,
 * and is taken to hold for those of the same reading.
 */
static ItemSet *recall_fact(const Recalling *recalling, const Node *node, bool most, GError **error)
{
    g_autoptr(NumberSet) records = records_passing(recalling, node, error);
    if (!records)
        return NULL;
    const GArray *rows = recalling->shifts->rows;
    Fact fact = node->field->fact;
    bool of_family = fact == FACT_ATTACHMENT || fact == FACT_FAMILY_DATE;
    g_autoptr(NumberSet) readings = numberset_new();
    for (unsigned i = 0; of_family && i < rows->len; i++) {
        const FormerRow *row = &g_array_index(rows, FormerRow, i);
        if (fact == FACT_ATTACHMENT
                ? condition_passes_text(&node->condition, row->name)
                : condition_passes_number(&node->condition, &recalling->scope->judge, row->date))
            numberset_add(most ? records : readings, most ? row->record : row->extraction);
    }
    ItemSet *found = itemset_new(recalling->among->bound);
    for (unsigned i = 0; i < rows->len; i++) {
        const FormerRow *row = &g_array_index(rows, FormerRow, i);
        if (numberset_has(records, row->record) &&
            (most || !of_family || numberset_has(readings, row->extraction)))
            itemset_add(found, row->slot);
    }
    itemset_intersect(found, recalling->among);
    return found;
}

/* What could not be read passes no NOT. */
static ItemSet *recall_row(const void *context, const Node *node, bool most, GError **error)
{
    const Recalling *recalling = context;
    if (node->kind == NODE_CONDITION && node->field->fact != FACT_NONE)
        return recall_fact(recalling, node, most, error);
    ItemSet *found = recall_words(recalling, node, most, error);
    if (found && !most && node->has_spans) {
        itemset_unite(found, recalling->shifts->unsearchable);
        itemset_intersect(found, recalling->among);
    }
    return found;
}

ItemSet *shifts_match_former(const Shifts *shifts, Scope *scope, const Query *query,
                             const ItemSet *among, bool most, GError **error)
{
    if (itemset_is_empty(among))
        return itemset_copy(among);
    return rule_query_fold(query->root, among, most, recall_row,
                           &(Recalling){shifts, scope, query, among}, error);
}

ItemSet *shifts_match_words(const Shifts *shifts, Scope *scope, const Query *query,
                            const ItemSet *among, bool most, GError **error)
{
    return rule_query_fold(query->root, among, most, recall_words,
                           &(Recalling){shifts, scope, query, among}, error);
}

void shifts_free(Shifts *shifts)
{
    g_free(shifts->slots);
    g_free(shifts->unsearchable);
    numberset_free(shifts->records);
    g_array_unref(shifts->rows);
    g_hash_table_unref(shifts->dates);
    g_string_chunk_free(shifts->names);
    g_clear_pointer(&shifts->lexicon, lexicon_free);
    g_ptr_array_unref(shifts->changed_words);
    g_free(shifts);
}
