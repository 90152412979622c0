#include "discovery/search/facts.h"

#include "archive/destroyed.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/text_tree.h"
#include "discovery/index/kinship.h"
#include "discovery/search/batch_fields.h"
#include "discovery/search/bates.h"
#include "discovery/search/columns.h"
#include "discovery/search/copies.h"
#include "discovery/search/custody.h"
#include "discovery/search/family_facts.h"
#include "discovery/search/known.h"
#include "discovery/search/matter_facts.h"
#include "discovery/search/properties.h"
#include "discovery/search/strangers.h"
#include "discovery/search/threads.h"

typedef struct {
    Scope *scope;
    const Condition *condition;
    Value value;
    char *last_text; /* neighbours mostly share it */
    bool last_passed;
    ItemSet *items;
    NumberSet *records;
    GTree *people; /* by the custodians that were tried: not NULL if they passed */
} Trial;

static void trial_clear(Trial *trial)
{
    value_clear(&trial->value);
    g_free(trial->last_text);
    g_free(trial->items);
    g_clear_pointer(&trial->records, numberset_free);
    g_clear_pointer(&trial->people, g_tree_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static bool text_passes(Trial *trial, const char *text)
{
    if (g_strcmp0(text, trial->last_text) != 0) {
        g_free(trial->last_text);
        trial->last_text = g_strdup(text);
        trial->last_passed = condition_passes_text(trial->condition, text);
    }
    return trial->last_passed;
}

static bool value_passes(Trial *trial)
{
    const Condition *condition = trial->condition;
    if (field_is_numeric(condition->field))
        return condition_passes_number(condition, &trial->scope->judge, trial->value.number);
    /* As in the index, a field's words run on from one value to the next, and may be none. */
    if (condition->words) {
        g_autofree char *all = value_text(trial->scope, condition->field, &trial->value);
        return text_passes(trial, all ? all : "");
    }
    for (unsigned i = 0; i < trial->value.texts->len; i++)
        if (text_passes(trial, trial->value.texts->pdata[i]))
            return true;
    return false;
}

static bool goes_by_people(const Trial *trial)
{
    Fact fact = trial->condition->field->fact;
    return (fact == FACT_CUSTODIAN || fact == FACT_ALL_CUSTODIANS) && trial->value.texts->len &&
           custody_has_directory(trial->scope->searcher);
}

static bool people_pass(Trial *trial, const char *recorded)
{
    Searcher *searcher = trial->scope->searcher;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(2, NULL, true);
    if (recorded)
        g_ptr_array_add(names, (char *)recorded);
    g_ptr_array_extend(names, trial->value.texts, NULL, NULL);
    g_autofree char *key = g_strjoinv("\n", (char **)names->pdata);
    void *passed = NULL;
    trial->people = trial->people ? trial->people : text_tree_new(NULL);
    if (!g_tree_lookup_extended(trial->people, key, NULL, &passed)) {
        passed = custody_passes(searcher, trial->condition, names) ? trial : NULL;
        g_tree_insert(trial->people, g_steal_pointer(&key), passed);
    }
    return passed;
}

static bool try_hit(void *context, const Hit *hit, GError **error)
{
    Trial *trial = context;
    if (!value_read(trial->scope, trial->condition->field, hit, &trial->value, error))
        return false;
    const Custodians *custodians = searcher_custodians(trial->scope->searcher);
    bool passes = goes_by_people(trial) ? people_pass(trial, custodians_of(custodians, hit->record))
                                        : value_passes(trial);
    if (passes && hit->item)
        itemset_add(trial->items, hit->item->slot);
    else if (passes)
        numberset_add(trial->records, hit->record->entry);
    return custodians_check(custodians, error) && interrupt_check(error);
}

static ItemSet *select_by_item(Scope *scope, const Condition *condition, const ItemSet *among,
                               GError **error)
{
    g_auto(Trial) trial = {scope, condition, .items = itemset_new(among->bound)};
    return searcher_each(scope->searcher, among, try_hit, &trial, error)
               ? g_steal_pointer(&trial.items)
               : NULL;
}

ItemSet *facts_select_by_item(Scope *scope, const Condition *condition, const ItemSet *among,
                              GError **error)
{
    return select_by_item(scope, condition, among, error);
}

static bool try_record(void *context, const Record *record, GError **error)
{
    const Trial *trial = context;
    const Custodians *custodians = searcher_custodians(trial->scope->searcher);
    Hit hit = {record_id(record), .record = record,
               .custodian = custodians_person_of(custodians, record)};
    return try_hit(context, &hit, error);
}

static ItemSet *select_by_record(Scope *scope, const Condition *condition, const ItemSet *among,
                                 GError **error)
{
    Catalog *catalog = searcher_catalog(scope->searcher);
    if (itemset_count(among) < catalog_totals(catalog)->records / 2)
        return select_by_item(scope, condition, among, error);
    g_auto(Trial) trial = {scope, condition, .records = numberset_new()};
    return catalog_each_record(catalog, 0, try_record, &trial, error)
               ? index_in_records(searcher_index(scope->searcher), trial.records, among, error)
               : NULL;
}

static bool try_text(void *context, const char *text)
{
    Trial *trial = context;
    const Custodians *custodians = searcher_custodians(trial->scope->searcher);
    bool of_people = trial->condition->field->fact == FACT_CUSTODIAN;
    value_reset(&trial->value);
    value_add(&trial->value, of_people ? custodians_person(custodians, text) : text);
    return goes_by_people(trial) ? people_pass(trial, text) : value_passes(trial);
}

static ItemSet *select_by_column(Scope *scope, const Condition *condition, const ItemSet *among,
                                 GError **error)
{
    const Field *field = condition->field;
    TileColumn column = field_column(field);
    if (column == TILE_COLUMNS)
        return select_by_item(scope, condition, among, error);
    if (field_is_numeric(field))
        return index_between(searcher_index(scope->searcher), column,
                             judge_range(&scope->judge, field, condition->low, condition->high),
                             among, error);
    g_auto(Trial) trial = {scope, .condition = condition};
    return columns_select(scope->searcher, column, among, try_text, &trial, error);
}

/* A typed one goes by item, so that its warning counts only records that were asked about. */
static ItemSet *select_property(Scope *scope, const Condition *condition, const ItemSet *among,
                                GError **error)
{
    FactSelector *select = field_is_numeric(condition->field) ? select_by_item : select_by_record;
    return properties_check(scope, condition->field, error) ? select(scope, condition, among, error)
                                                            : NULL;
}

static ItemSet *select_by_name(Scope *scope, const Condition *condition, const ItemSet *among,
                               GError **error)
{
    return warn_of_strangers(scope, condition, error)
               ? select_by_column(scope, condition, among, error)
               : NULL;
}

static bool read_record(G_GNUC_UNUSED Scope *scope, const Field *field, const Hit *hit,
                        Value *value, G_GNUC_UNUSED GError **error)
{
    const Record *record = hit->record;
    if (field->fact == FACT_CUSTODIAN || field->fact == FACT_SOURCE)
        value_add(value, field->fact == FACT_SOURCE ? record->source : hit->custodian);
    else if (field->fact == FACT_VERSION)
        value->number = (int64_t)record->version;
    else
        value->number = field->fact == FACT_CAPTURED ? record->captured : record->modified;
    return true;
}

static bool read_id(G_GNUC_UNUSED Scope *scope, G_GNUC_UNUSED const Field *field, const Hit *hit,
                    Value *value, G_GNUC_UNUSED GError **error)
{
    value_add(value, id_text(hit->id).text);
    return true;
}

static bool add_id(void *value, const Hit *hit, GError **error)
{
    return read_id(NULL, NULL, hit, value, error);
}

bool value_add_id(Scope *scope, Value *value, uint32_t slot, GError **error)
{
    return searcher_visit(scope->searcher, slot, add_id, value, error);
}

static bool read_family(Scope *scope, const Field *field, const Hit *hit, Value *value,
                        GError **error)
{
    const Item *item = hit->item;
    const RosterItem *head = &(RosterItem){.date = item->measures[MEASURE_DATE]};
    if (item->number || item_kinship(item)) {
        const Roster *roster = searcher_roster(scope->searcher, error);
        if (!roster)
            return false;
        head = &roster->items[roster->items[item->slot].head];
        if (head->record != item->record && field->fact != FACT_FAMILY_DATE)
            return value_add_id(scope, value, roster->items[item->slot].head, error);
    }
    if (field->fact == FACT_FAMILY_DATE)
        value->number = head->date;
    else
        value_add(value, id_text((Id){hit->id.epoch, hit->id.entry, head->number}).text);
    return true;
}

bool slot_of_id(Searcher *searcher, const char *text, uint32_t *slot, GError **error)
{
    Id id;
    g_auto(Record) record = {0};
    const Index *index = searcher_index(searcher);
    if (!id_parse(&id, text, error) ||
        !catalog_record(searcher_catalog(searcher), id.entry, &record, error))
        return false;
    if (!index_find(index, id.entry, id.item, index_current(index), slot, error))
        return catalog_advise_rebuild(error);
    if (*slot == SLOT_NONE && !searcher_confinement(searcher)->items &&
        !archive_check_record_kept(catalog_archive(searcher_catalog(searcher)), id.entry, error))
        return false;
    return (*slot != SLOT_NONE && record.epoch == id.epoch) ||
           fail(error, FAULT_REFUSED, "there is no item %s, or a later reading has replaced it",
                id_text(id).text);
}

static ItemSet *select_id(Scope *scope, const Condition *condition, const ItemSet *among,
                          GError **error)
{
    if (strpbrk(condition->whole, "*?"))
        return select_by_item(scope, condition, among, error);
    uint32_t slot = 0;
    if (!slot_of_id(scope->searcher, condition->whole, &slot, error))
        return NULL;
    const Roster *roster = NULL;
    if (condition->field->fact == FACT_FAMILY &&
        !(roster = searcher_roster(scope->searcher, error)))
        return NULL;
    ItemSet *found = itemset_new(among->bound);
    itemset_add(found, slot);
    if (roster)
        itemset_replace(&found, roster_families(roster, found));
    itemset_intersect(found, among);
    return found;
}

static ItemSet *select_family_date(Scope *scope, const Condition *condition, const ItemSet *among,
                                   GError **error)
{
    const Roster *roster = searcher_roster(scope->searcher, error);
    if (!roster)
        return NULL;
    ItemSet *found = itemset_new(among->bound);
    itemset_for_each (slot, among)
        if (condition_passes_number(condition, &scope->judge,
                                    roster->items[roster->items[slot].head].date))
            itemset_add(found, slot);
    return found;
}

static const struct {
    FactReader *read; /* NULL if it can only be searched */
    FactSelector *select;
} KINDS[FACTS] = {
    [FACT_NONE] = {NULL, select_by_column}, /* the whole value of a field in the index */
    [FACT_CUSTODIAN] = {read_record, select_by_name},
    [FACT_SOURCE] = {read_record, select_by_name},
    [FACT_VERSION] = {read_record, select_by_record},
    [FACT_CAPTURED] = {read_record, select_by_column},
    [FACT_MODIFIED] = {read_record, select_by_column},
    [FACT_ID] = {read_id, select_id},
    [FACT_FAMILY] = {read_family, select_id},
    [FACT_FAMILY_DATE] = {read_family, select_family_date},
    [FACT_FAMILY_RECEIVED] = {family_received_read, select_by_item},
    [FACT_ATTACHMENT] = {NULL, attachment_select},
    [FACT_MATTER] = {NULL, select_named},
    [FACT_SCOPE] = {NULL, select_named},
    [FACT_SEARCH] = {NULL, select_named},
    [FACT_TAG] = {read_tags, select_tag},
    [FACT_NOTE] = {read_notes, select_note},
    [FACT_OWNER] = {read_owner, select_by_record},
    [FACT_PROPERTY] = {properties_read, select_property},
    [FACT_DUPLICATE] = {duplicate_read, duplicate_select},
    [FACT_ALL_CUSTODIANS] = {holders_read, holders_select},
    [FACT_ALL_PATHS] = {holders_read, holders_select},
    [FACT_THREAD] = {thread_read, thread_select},
    [FACT_KNOWN] = {known_read, known_select},
    [FACT_BATES] = {bates_read, bates_select},
    [FACT_BATCH] = {batch_read, batch_select},
    [FACT_UNDECIDED] = {NULL, batch_select},
};

bool fact_has_values(Fact fact)
{
    return KINDS[fact].read != NULL;
}

bool fact_read(Scope *scope, const Field *field, const Hit *hit, Value *value, GError **error)
{
    return KINDS[field->fact].read(scope, field, hit, value, error);
}

/* A saved search or a receipt may name an item that is destroyed later, and must still run. */
static bool names_destroyed(Scope *scope, const Condition *condition)
{
    Fact fact = condition->field->fact;
    bool relates = fact == FACT_THREAD || fact == FACT_DUPLICATE;
    uint32_t slot = 0;
    g_autoptr(GError) cause = NULL;
    if (!(relates || fact == FACT_ID || fact == FACT_FAMILY) ||
        !id_parse(&(Id){0}, condition->whole, NULL) ||
        slot_of_id(scope->searcher, condition->whole, &slot, &cause) ||
        !fault_is(cause, FAULT_DESTROYED))
        return false;
    scope_warn(scope, "%s", cause->message);
    if (relates)
        searcher_note_reliance(scope->searcher, RELIANCE_LINKS);
    return true;
}

ItemSet *facts_select(const Judge *judge, const Condition *condition, const ItemSet *among,
                      GError **error)
{
    if (names_destroyed(judge->context, condition))
        return itemset_new(among->bound);
    return KINDS[condition->field->fact].select(judge->context, condition, among, error);
}
