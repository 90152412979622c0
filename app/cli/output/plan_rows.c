#include "app/cli/output/plan_rows.h"

#include "app/cli/labels.h"
#include "app/cli/output.h"
#include "archive/destroyed.h"
#include "base/fault.h"
#include "base/sheet.h"

#define COLUMNS "id,standing,class,owner,due,size,at_source,custodian,path,why"

typedef struct {
    uint64_t record;
    const char *standing, *class_name, *owner;
    bool at_source;
    const PlanDeed *deed; /* by which a person has kept it, or NULL */
} Row;

bool rows_check_only(const char *only, GError **error)
{
    g_autoptr(GString) names = g_string_new(CHANGE_INCLUDED);
    bool known = !only || g_str_equal(only, CHANGE_INCLUDED);
    for (Standing standing = 0; standing < STANDINGS && !known; standing++) {
        if (standing == STANDING_NAMED)
            continue;
        known = g_str_equal(only, standing_name(standing));
        g_string_append_printf(names, ", %s", standing_name(standing));
    }
    return known ||
           fail(error, FAULT_REFUSED, "--only cannot be '%s'; give one of %s", only, names->str);
}

static char *deed_text(const PlanDeed *deed)
{
    bool defers = plan_deed_changes(deed, CHANGE_DEFERRED);
    return g_strdup_printf("%s%s%s%s%s", deed->is.change, defers ? " until " : "",
                           defers ? timestamp_text(deed->is.until).text : "",
                           deed->is.reason ? ": " : "", deed->is.reason ? deed->is.reason : "");
}

static char *holds_text(const Judgement *judgement, uint64_t record)
{
    g_autoptr(GPtrArray) holds = coverage_holds_of(judgement->coverage, record);
    GString *text = g_string_new("held by");
    for (unsigned i = 0; i < holds->len; i++)
        g_string_append_printf(text, "%s '%s'", i ? "," : "", (const char *)holds->pdata[i]);
    return g_string_free(text, false);
}

static char *period_text(const Verdict *verdict)
{
    bool ends = verdict->due != TIMESTAMP_UNKNOWN;
    return g_strdup_printf("kept by the %sclass '%s'%s%s%s%s",
                           verdict->standing == STANDING_LOCKED ? "locked " : "",
                           verdict->basis->class_name, ends ? " until " : "",
                           ends ? timestamp_text(verdict->due).text : "",
                           verdict->basis->authority ? "; authority: " : "",
                           verdict->basis->authority ? verdict->basis->authority : "");
}

static char *ground_text(const Rows *rows, const Verdict *verdict)
{
    switch (verdict->standing) {
    case STANDING_HELD:
        return holds_text(rows->judgement, verdict->record);
    case STANDING_LOCKED:
    case STANDING_RETAINED:
        return period_text(verdict);
    case STANDING_DEFERRED:
        return deed_text(plans_deferral(rows->plans, rows->erasure, verdict->record));
    case STANDING_STRUCK:
        return deed_text(erasure_strike(rows->erasure, verdict->record));
    case STANDING_INSIDE:
        return g_strdup("only a part of it was asked for, and only whole records are destroyed");
    case STANDING_OTHER:
        return g_strdup("another custodian's version of a document that was asked for");
    case STANDING_COPY:
        return g_strdup("not asked for, but it has or holds the bytes of a record that was");
    case STANDING_UNSEARCHABLE:
        return g_strdup("not wholly searchable, so the query could not tell");
    default:
        return NULL;
    }
}

static bool explain_absence(Archive *archive, uint64_t record, char **why, GError **error)
{
    g_auto(Event) capture = {0};
    g_autoptr(GError) cause = NULL;
    if (!archive_entry(archive, record, &capture, error))
        return false;
    if (archive_check_kept(archive, &capture.entry, &cause))
        return fail(error, FAULT_DAMAGED, "the catalog lacks the record %s; run 'muniment rebuild'",
                    id_text((Id){capture.entry.epoch, record, 0}).text);
    *why = g_strdup(cause->message);
    return fault_is(cause, FAULT_DESTROYED) || fail_with(error, &cause);
}

static Json *row_json(const Rows *rows, const Row *row, GError **error)
{
    Catalog *catalog = searcher_catalog(rows->searcher);
    const Verdict *verdict = rows->judgement ? judgement_of(rows->judgement, row->record) : NULL;
    g_auto(Record) record = {0};
    g_autofree char *why = NULL;
    Id id;
    if (!listed_id(catalog_archive(catalog), row->record, &id, error) ||
        !catalog_record(catalog, row->record, &record, error) ||
        (!record.entry && !explain_absence(catalog_archive(catalog), row->record, &why, error)))
        return NULL;
    if (record.entry && (row->deed || verdict))
        why = row->deed ? deed_text(row->deed) : ground_text(rows, verdict);
    const Custodians *custodians = searcher_custodians(rows->searcher);
    Json *object = json_object();
    json_put(object, "id", json_string(id_text(id).text));
    json_put(object, "standing", json_string(record.entry ? row->standing : "destroyed"));
    json_put(object, "class", json_of_bytes(row->class_name));
    json_put(object, "owner", json_of_bytes(row->owner));
    json_put(object, "due", json_of_time(verdict ? verdict->due : TIMESTAMP_UNKNOWN));
    json_put(object, "size",
             record.entry ? json_of_count(address_size(record.content)) : json_null());
    json_put(object, "at_source", json_boolean(row->at_source));
    json_put(object, "custodian",
             json_of_bytes(record.entry ? custodians_person_of(custodians, &record) : NULL));
    json_put(object, "path", json_of_bytes(record.path));
    json_put(object, "why", json_of_bytes(why));
    return object;
}

static void print_csv_row(Json *object)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const Json *value = json_object_iter_value(at);
        if (json_is_integer(value))
            sheet_put_number(line, json_integer_value(value));
        else if (json_is_boolean(value))
            sheet_put_text(line, json_is_true(value) ? "yes" : "no");
        else
            sheet_put_text(line, json_string_value(value));
    }
    sheet_end_row(line);
    print_raw(line->str);
}

/* With `array` it goes there, and else it is printed. */
static bool emit(const Rows *rows, const Row *row, Json *array, GError **error)
{
    g_autoptr(Json) object = row_json(rows, row, error);
    if (!object || (rows->only && !g_str_equal(rows->only, json_text_of(object, "standing"))))
        return object;
    const char *path = json_text_of(object, "path"), *why = json_text_of(object, "why");
    if (array)
        json_array_append(array, object);
    else if (rows->format == ROWS_JSON)
        print_json(object);
    else if (rows->format == ROWS_CSV)
        print_csv_row(object);
    else
        print_line("%-12s %-12s %s%s%s%s", json_text_of(object, "id"),
                   json_text_of(object, "standing"), path ? path : "", path && why ? "  (" : "",
                   why ? why : "", path && why ? ")" : "");
    return output_check(error);
}

/* From each record to the amendment that last named it. */
static GHashTable *last_amendments(const Plan *plan)
{
    GHashTable *last = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < plan->amendments->len; i++) {
        g_autoptr(NumberSet) named = plan_deed_records(plan->amendments->pdata[i]);
        for (uint64_t record = 0; numberset_next(named, &record); record++)
            g_hash_table_insert(last, GSIZE_TO_POINTER(record), plan->amendments->pdata[i]);
    }
    return last;
}

bool print_plan_rows(const Rows *rows, const Plan *plan, const PlanList *list, GError **error)
{
    g_autoptr(GHashTable) amended = last_amendments(plan);
    g_autoptr(NumberSet) present = numberset_new(), held = numberset_new(), kept = numberset_new(),
                         pending = numberset_new();
    if (plan->end) {
        plan_deed_collect(plan->end, STANDING_PENDING, pending);
        plan_deed_collect(plan->end, STANDING_HELD, held);
        plan_deed_collect(plan->end, STANDING_RETAINED, kept);
    }
    if (rows->format == ROWS_CSV)
        print_csv_heading(COLUMNS);
    for (unsigned i = 0; i < plan->made->lots->len; i++) {
        const Lot *lot = &g_array_index(plan->made->lots, Lot, i);
        runs_add_to(lot->at_source, present);
        for (Runs runs = {.rest = lot->records}; runs_next(&runs);) {
            const PlanDeed *deed = g_hash_table_lookup(amended, GSIZE_TO_POINTER(runs.record));
            Row row = {runs.record,
                       deed ? deed->is.change : standing_name(lot->standing),
                       lot->class_name,
                       lot->owner,
                       numberset_has(present, runs.record),
                       numberset_has(list->records, runs.record) ? NULL : deed};
            if (numberset_has(held, runs.record))
                row.standing = standing_name(STANDING_HELD);
            if (numberset_has(pending, runs.record))
                row.standing = standing_name(STANDING_PENDING);
            if (numberset_has(kept, runs.record))
                row.standing = standing_name(STANDING_RETAINED);
            if (!emit(rows, &row, NULL, error))
                return false;
        }
    }
    return true;
}

static bool emit_judged(const Rows *rows, const NumberSet *records, Json *array, GError **error)
{
    const PlanDeed *withdrawn = rows->erasure ? rows->erasure->withdrawn : NULL;
    for (uint64_t record = 0; numberset_next(records, &record); record++) {
        const Verdict *verdict = judgement_of(rows->judgement, record);
        Row row = {record, standing_name(STANDING_DESTROYED), .deed = NULL};
        if (verdict)
            row = (Row){record,
                        standing_name(withdrawn ? STANDING_STRUCK : verdict->standing),
                        verdict->basis->class_name,
                        verdict->basis->owner,
                        verdict->at_source,
                        withdrawn};
        if (!emit(rows, &row, array, error))
            return false;
    }
    return true;
}

bool print_judged_rows(const Rows *rows, const NumberSet *records, GError **error)
{
    if (rows->format == ROWS_CSV)
        print_csv_heading(COLUMNS);
    return emit_judged(rows, records, NULL, error);
}

Json *judged_rows_json(const Rows *rows, const NumberSet *records, GError **error)
{
    g_autoptr(Json) array = json_array();
    return emit_judged(rows, records, array, error) ? g_steal_pointer(&array) : NULL;
}
