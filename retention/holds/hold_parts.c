#include "retention/holds/hold_parts.h"

#include "discovery/query/hits.h"
#include "discovery/query/reading.h"
#include "discovery/search/facts.h"
#include "discovery/search/unsettled.h"
#include "retention/holds/hold_tags.h"

static bool is_named(const Field *field, const char *name)
{
    return field && g_str_equal(field->name, name);
}

static bool has_time(const Node *node)
{
    for (size_t i = 0; i < node->count; i++)
        if (has_time(node->children[i]))
            return true;
    return node->kind == NODE_RANGE && node->field->kind == VALUE_TIME;
}

bool hold_part_is_whole(const Node *node)
{
    return node->has_spans || node->count == 0 || (node->by_row && !has_time(node));
}

/* What is in doubt may pass, and does not surely pass. */
static void settle(ItemSet *found, const ItemSet *doubtful, const ItemSet *among, bool surely)
{
    (surely ? itemset_subtract : itemset_unite)(found, doubtful);
    itemset_intersect(found, among);
}

static bool passes_condition(const void *condition, const char *name)
{
    return (*name || ((const Condition *)condition)->words) &&
           condition_passes_text(condition, name);
}

static void warn_of_strangers(const Hearing *hearing, Condition condition)
{
    const Node *words = condition.words;
    for (size_t i = 0; words && words->kind == NODE_OR && i < words->count; i++) {
        condition.words = words->children[i];
        warn_of_strangers(hearing, condition);
    }
    if (words && words->kind == NODE_OR)
        return;
    bool is_source = condition.field->fact == FACT_SOURCE;
    g_autofree char *typed = words ? node_reading(words) : g_strdup(condition.whole);
    g_strstrip(g_strdelimit(typed, "\"", ' '));
    if (!is_source)
        bench_warn_of_namesakes(hearing->bench, hearing->hold, typed);
    if (!hold_census_knows(hearing->bench->census, hearing->hold,
                           is_source ? ORIGIN_SOURCE : ORIGIN_EVER, passes_condition, &condition))
        bench_warn_of_stranger(hearing->bench, hearing->hold, is_source, typed);
}

static ItemSet *match_origin(const Hearing *hearing, const Condition *condition, bool surely,
                             const ItemSet *among)
{
    OriginKind past = surely ? ORIGIN_ALWAYS : ORIGIN_EVER;
    OriginKind custodian = hearing->doubt == DOUBT_ALL ? past : ORIGIN_CUSTODIAN;
    g_autoptr(NumberSet) records =
        hold_census_select(hearing->bench->census, hearing->hold,
                           condition->field->fact == FACT_SOURCE ? ORIGIN_SOURCE : custodian,
                           passes_condition, condition);
    if (condition->field->fact == FACT_CUSTODIAN && hearing->doubt == DOUBT_ALL && !surely)
        hold_people_note(hearing->bench->people, passes_condition, condition);
    warn_of_strangers(hearing, *condition);
    return hold_rows_in(hearing->bench->rows, records, among);
}

/* As a search judges it. */
static ItemSet *search(const HoldText *text, const Node *node, bool surely, const ItemSet *among,
                       GError **error)
{
    text->scope->judge.undated_pass = !surely && text->hearing->doubt != DOUBT_NONE;
    return scope_match_part(text->scope, text->query, node, among, error);
}

/* Facts are known only of current rows; those of a record hold for all. */
static ItemSet *match_record(const HoldText *text, const Node *node, bool surely,
                             const ItemSet *among, GError **error)
{
    HoldRows *rows = text->hearing->bench->rows;
    g_autoptr(NumberSet) asked = hold_rows_records(rows, among);
    g_autoptr(ItemSet) current = hold_rows_in(rows, asked, rows->current);
    g_autoptr(ItemSet) found = search(text, node, surely, current, error);
    g_autoptr(NumberSet) records = found ? hold_rows_records(rows, found) : NULL;
    return records ? hold_rows_in(rows, records, among) : NULL;
}

/* What a family was under an earlier reading is no longer known. */
static ItemSet *match_family(const HoldText *text, const Node *node, bool surely,
                             const ItemSet *among, GError **error)
{
    const Hearing *hearing = text->hearing;
    HoldRows *rows = hearing->bench->rows;
    g_autoptr(ItemSet) current = itemset_copy(among);
    itemset_intersect(current, rows->current);
    ItemSet *found = search(text, node, surely, current, error);
    if (!found || hearing->doubt != DOUBT_ALL)
        return found;
    g_autoptr(ItemSet) unsure = itemset_copy(hearing->replaced);
    if (node->field->fact == FACT_ATTACHMENT) {
        g_autoptr(ItemSet) flawed = itemset_copy(rows->unsearchable);
        itemset_intersect(flawed, rows->current);
        itemset_unite(unsure, flawed);
    }
    g_autoptr(NumberSet) records = hold_rows_records(rows, unsure);
    g_autoptr(ItemSet) doubtful = hold_rows_in(rows, records, among);
    settle(found, doubtful, among, surely);
    return found;
}

static ItemSet *match_date(const Hearing *hearing, int64_t low, int64_t high, const ItemSet *among)
{
    DateRange range = {low, high, hearing->doubt != DOUBT_NONE,
                       hearing->doubt == DOUBT_ALL ? hearing->replaced : NULL};
    return hold_rows_dated(hearing->bench->rows, &range, among);
}

static ItemSet *without_misdated(const Hearing *hearing, ItemSet *found)
{
    if (found && hearing->doubt != DOUBT_NONE)
        hold_rows_drop_misdated(hearing->bench->rows, found);
    return found;
}

/* What could not be read may hold anything, except another path. */
static ItemSet *match_content(const HoldText *text, const Node *node, bool surely,
                              const ItemSet *among, GError **error)
{
    const Bench *bench = text->hearing->bench;
    g_autoptr(ItemSet) found = search(text, node, surely, among, error);
    if (!found || text->hearing->doubt != DOUBT_ALL)
        return g_steal_pointer(&found);
    if (!is_named(node->field, "path"))
        settle(found, bench->rows->unsearchable, among, surely);
    if (!node->has_spans || text->changed_words->len == 0)
        return g_steal_pointer(&found);
    g_autoptr(ItemSet) unsettled =
        unsettled_find(bench->searcher, text->changed_words, node, among, error);
    if (!unsettled)
        return NULL;
    settle(found, unsettled, among, surely);
    return g_steal_pointer(&found);
}

ItemSet *hold_part_match(const HoldText *text, const Node *node, bool surely, const ItemSet *among,
                         GError **error)
{
    const Hearing *hearing = text->hearing;
    const Condition *condition = &node->condition;
    if (node->kind == NODE_RANGE && is_named(node->field, "date"))
        return surely ? without_misdated(hearing, search(text, node, true, among, error))
                      : match_date(hearing, node->low, node->high, among);
    switch (node->kind == NODE_CONDITION ? node->field->fact : FACT_NONE) {
    case FACT_NONE:
        return match_content(text, node, surely, among, error);
    case FACT_CUSTODIAN:
    case FACT_SOURCE:
        return match_origin(hearing, condition, surely, among);
    case FACT_TAG:
    case FACT_NOTE:
        return hold_tags_match(hearing, text->matter, condition, surely, among, error);
    case FACT_CAPTURED:
    case FACT_MODIFIED:
    case FACT_PROPERTY:
        return match_record(text, node, surely, among, error);
    case FACT_FAMILY_DATE:
        return surely ? without_misdated(hearing, match_family(text, node, true, among, error))
                      : match_date(hearing, condition->low, condition->high, among);
    case FACT_FAMILY_RECEIVED:
    case FACT_ATTACHMENT:
        return match_family(text, node, surely, among, error);
    default:
        fault_set(error, FAULT_REFUSED, "a hold cannot go by the field '%s'", node->field->name);
        return NULL;
    }
}
