#include "retention/schedule/rule_items.h"

#include "base/interrupt.h"
#include "discovery/index/sift.h"
#include "discovery/search/casework.h"
#include "retention/schedule/rule_query.h"

typedef struct {
    GStrv types;
    ItemSet *sure, *possible;
} Typing;

static bool has_type(const Item *item, const char *type)
{
    size_t length = strlen(type), name = strlen(item->name);
    if (*type == '.')
        return name >= length && g_ascii_strcasecmp(item->name + name - length, type) == 0;
    return type[length - 1] == '*' ? strncmp(item->type, type, length - 1) == 0
                                   : g_str_equal(item->type, type);
}

static bool try_type(void *context, const Item *item, GError **error)
{
    const Typing *typing = context;
    bool passes = false;
    for (char **type = typing->types; *type && !passes; type++)
        passes = has_type(item, *type);
    if (!passes)
        itemset_remove(typing->sure, item->slot);
    /* What could not be read may hold items of any type, but a scan that waits for OCR does not. */
    if (!passes && typing->possible && g_strcmp0(item->reason, "needs-ocr") == 0)
        itemset_remove(typing->possible, item->slot);
    return interrupt_check(error);
}

/* `possible` may be NULL. */
static bool narrow_to_types(Scope *scope, const Rule *rule, const ItemSet *among, ItemSet *sure,
                            ItemSet *possible, GError **error)
{
    Typing typing = {rule->values[TEST_TYPE], sure, possible};
    return !typing.types ||
           index_each(searcher_index(scope->searcher), among, try_type, &typing, error);
}

static bool narrow_to_query(Scope *scope, const Query *query, RuleItems *items, GError **error)
{
    if (!query)
        return true;
    if (rule_query_tests_date(query) &&
        !(itemset_replace(&items->with_some_date,
                          rule_query_any_date(scope, query, items->sure, true, error)) &&
          itemset_replace(&items->with_any_date,
                          rule_query_any_date(scope, query, items->sure, false, error))))
        return false;
    g_autoptr(ItemSet) unread = index_flawed(searcher_index(scope->searcher), items->sure, error);
    if (!unread)
        return catalog_advise_rebuild(error);
    itemset_subtract(items->sure, unread);
    if (!itemset_replace(&unread, rule_query_bound(scope, query, unread, false, error)) ||
        !itemset_replace(&items->sure, scope_match(scope, query, items->sure, error)))
        return false;
    itemset_unite(items->sure, unread);
    return itemset_replace(&items->possible,
                           rule_query_bound(scope, query, items->possible, true, error));
}

/* A later reading may have replaced a tagged item, and what took its place has no tag. */
static void add_tagged(Tag *tag, const Roster *roster, uint64_t lock_entry, ItemSet *tagged,
                       NumberSet *former)
{
    g_autoptr(GArray) gone = g_array_new(false, false, sizeof(ItemId));
    g_autoptr(ItemSet) slots = tag_items(tag, roster, gone);
    itemset_unite(tagged, slots);
    for (unsigned i = 0; i < gone->len; i++)
        numberset_add(former, g_array_index(gone, ItemId, i).record);
    for (unsigned i = 0; lock_entry && i < tag->deeds->len; i++) {
        Deed deed = g_array_index(tag->deeds, Deed, i);
        for (ItemId id = {0};
             deed.stamp.entry > lock_entry && deed.removes && idset_take(&deed.ids, &id);)
            numberset_add(former, id.record);
    }
}

/* A record stays in `former` only if one of its items passes the rule's other tests, or might. */
static void narrow_former(const Roster *roster, RuleItems *items)
{
    if (!numberset_count(items->former))
        return;
    g_autoptr(NumberSet) passing = numberset_new();
    roster_add_records(roster, items->sure, passing);
    roster_add_records(roster, items->possible, passing);
    if (items->with_some_date)
        roster_add_records(roster, items->with_some_date, passing);
    numberset_intersect(items->former, passing);
}

/* `recalled` is the records that passed the rule's other tests under an earlier reading. */
static bool narrow_to_tags(Scope *scope, const Rule *rule, uint64_t lock_entry, RuleItems *items,
                           NumberSet *recalled, GError **error)
{
    if (!rule->values[TEST_TAG])
        return true;
    const Roster *roster = searcher_roster(scope->searcher, error);
    if (!roster)
        return false;
    const Tags *tags = casework_tags(scope, NULL, error);
    g_autoptr(ItemSet) tagged = itemset_new(items->sure->bound);
    for (char **name = rule->values[TEST_TAG]; tags && *name; name++) {
        Tag *tag = tags_find(tags, *name);
        g_autoptr(GError) unused = NULL;
        if (!tag) {
            tags_refuse(tags, *name, &unused);
            scope_warn(scope, "%s", unused->message);
        } else if (tags_read(tags, tag, error))
            add_tagged(tag, roster, lock_entry, tagged, items->former);
        else
            return false;
    }
    g_autoptr(NumberSet) ever_tagged = numberset_copy(items->former);
    roster_add_records(roster, tagged, ever_tagged);
    numberset_intersect(recalled, ever_tagged);
    narrow_former(roster, items);
    itemset_intersect(items->sure, tagged);
    itemset_intersect(items->possible, tagged);
    if (items->with_some_date)
        itemset_intersect(items->with_some_date, tagged);
    return tags != NULL;
}

/* Adds to `recalled` the records whose former rows pass the rule's type and query. */
static bool recall_readings(Scope *scope, const Rule *rule, RuleQueries queries,
                            const Shifts *shifts, RuleItems *items, NumberSet *recalled,
                            GError **error)
{
    if (!queries.now && !rule->values[TEST_TYPE])
        return true;
    g_autoptr(ItemSet) typed = itemset_copy(shifts->slots);
    if (!narrow_to_types(scope, rule, shifts->slots, typed, NULL, error))
        return false;
    const Query *query = queries.at_lock ? queries.at_lock : queries.now;
    g_autoptr(ItemSet) most = itemset_copy(typed), least = itemset_copy(typed);
    if (query &&
        !(itemset_replace(&most, shifts_match_former(shifts, scope, query, typed, true, error)) &&
          itemset_replace(&least, shifts_match_former(shifts, scope, query, typed, false, error))))
        return false;
    for (unsigned i = 0; i < shifts->rows->len; i++) {
        const FormerRow *row = &g_array_index(shifts->rows, FormerRow, i);
        if (itemset_has(most, row->slot))
            numberset_add(recalled, row->record);
        if (!itemset_has(least, row->slot) && !itemset_has(shifts->unsearchable, row->slot) &&
            row->successor != SLOT_NONE)
            itemset_add(items->recent, row->successor);
    }
    return true;
}

/* `typed` is the items that pass the rule's type. */
static bool recall_words(Scope *scope, const Query *query, const Shifts *shifts,
                         const ItemSet *typed, RuleItems *items, GError **error)
{
    if (!query)
        return true;
    g_autoptr(ItemSet) most = shifts_match_words(shifts, scope, query, typed, true, error);
    g_autoptr(ItemSet) least =
        most ? shifts_match_words(shifts, scope, query, typed, false, error) : NULL;
    if (!least)
        return false;
    itemset_unite(items->possible, most);
    g_autoptr(ItemSet) recent = itemset_copy(items->sure);
    itemset_subtract(recent, least);
    itemset_unite(items->recent, recent);
    return true;
}

bool rule_items_find(Scope *scope, const Rule *rule, RuleQueries queries, const ItemSet *among,
                     const Shifts *shifts, RuleItems *items, GError **error)
{
    ItemSet *flawed = index_flawed(searcher_index(scope->searcher), among, error);
    if (!flawed)
        return catalog_advise_rebuild(error);
    *items = (RuleItems){itemset_copy(among), flawed, .former = numberset_new(),
                         .recent = itemset_new(among->bound)};
    if (!narrow_to_types(scope, rule, among, items->sure, items->possible, error))
        return false;
    g_autoptr(ItemSet) typed = itemset_copy(items->sure);
    g_autoptr(NumberSet) recalled = numberset_new();
    if (!narrow_to_query(scope, queries.now, items, error) ||
        (shifts && !(recall_words(scope, queries.at_lock, shifts, typed, items, error) &&
                     recall_readings(scope, rule, queries, shifts, items, recalled, error))) ||
        !narrow_to_tags(scope, rule, shifts ? shifts->lock_entry : 0, items, recalled, error))
        return false;
    numberset_unite(items->former, recalled);
    return true;
}

void rule_items_clear(RuleItems *items)
{
    g_clear_pointer(&items->sure, g_free);
    g_clear_pointer(&items->possible, g_free);
    g_clear_pointer(&items->with_some_date, g_free);
    g_clear_pointer(&items->with_any_date, g_free);
    g_clear_pointer(&items->recent, g_free);
    g_clear_pointer(&items->former, numberset_free);
}
