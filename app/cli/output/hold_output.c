#include "app/cli/output/hold_output.h"

#include "app/cli/labels.h"
#include "app/cli/output.h"
#include "base/sheet.h"
#include "base/size.h"
#include "base/timestamp.h"

static uint64_t count_named(const Hold *hold)
{
    g_autoptr(NumberSet) named = hold_records(hold, hold->named, NULL);
    return named ? numberset_count(named) : 0;
}

static Json *names_json(const GPtrArray *names)
{
    Json *array = json_array();
    for (unsigned i = 0; i < names->len; i++)
        json_array_append_new(array, json_of_bytes(names->pdata[i]));
    return array;
}

void json_put_terms(Json *object, const Hold *hold)
{
    json_put(object, "custodians", names_json(hold->custodians));
    json_put(object, "sources", names_json(hold->sources));
    json_put(object, "from", json_of_time(hold->from));
    json_put(object, "to", json_of_time(hold->to));
    json_put(object, "query",
             json_of_bytes(hold->veiled && hold->inquiry.query ? WITHHELD : hold->inquiry.query));
    json_put(object, "syntax", json_of_bytes(hold->inquiry.syntax));
    json_put(object, "zone", json_of_bytes(hold->inquiry.zone));
    json_put(object, "ids", json_of_count(count_named(hold)));
    json_put(object, "all", json_boolean(hold->all));
    json_put(object, "linked", json_boolean(hold->inquiry.linked));
}

Json *hold_json(const Hold *hold)
{
    Json *object = json_object();
    json_put(object, "name", json_of_bytes(hold->name));
    json_put(object, "matter", json_of_bytes(hold->matter_name));
    json_put(object, "reason", json_of_bytes(hold->reason));
    json_put_terms(object, hold);
    bool placed = hold->placed.time != TIMESTAMP_UNKNOWN;
    json_put(object, "in_force", json_boolean(placed && hold_is_in_force(hold)));
    if (placed) {
        json_put(object, "entry", json_of_count(hold->placed.entry));
        json_put_stamp(object, "placed", &hold->placed);
    }
    if (!hold_is_in_force(hold)) {
        json_put_stamp(object, "released", &hold->released);
        json_put(object, "release_reason", json_of_bytes(hold->release_reason));
    }
    return object;
}

static void append_names(GString *words, const char *before, const GPtrArray *names)
{
    for (unsigned i = 0; i < names->len; i++)
        g_string_append_printf(words, "%s'%s'", i ? (i + 1 < names->len ? ", " : " or ") : before,
                               (const char *)names->pdata[i]);
}

/* `edge` is the time of day at which the day alone says all. */
static void append_date(GString *words, const char *before, const Hold *hold, int64_t time,
                        const char *edge)
{
    if (time == TIMESTAMP_UNKNOWN)
        return;
    g_autoptr(GTimeZone) zone =
        hold->inquiry.zone ? timestamp_zone(hold->inquiry.zone, NULL) : NULL;
    TimestampText text = timestamp_text_in(time, zone);
    char *clock = strstr(text.text, edge);
    if (clock)
        *clock = '\0';
    g_string_append_printf(words, "%s%s", before, text.text);
}

char *hold_terms(const Hold *hold)
{
    GString *words = g_string_new(NULL);
    if (hold_has_rule(hold))
        g_string_append(words, hold->all ? "every record" : "the records");
    append_names(words, " of ", hold->custodians);
    append_names(words, " in the source ", hold->sources);
    append_date(words, " dated from ", hold, hold->from, "T00:00:00");
    append_date(words, hold->from == TIMESTAMP_UNKNOWN ? " dated up to " : " to ", hold, hold->to,
                "T23:59:59");
    if (hold_is_dated(hold))
        g_string_append_printf(words, " (%s)", hold->inquiry.zone ? hold->inquiry.zone : "UTC");
    if (hold->inquiry.query && hold->veiled)
        g_string_append(words, " that match a query");
    else if (hold->inquiry.query)
        g_string_append_printf(words, " that match '%s'", hold->inquiry.query);
    if (hold->named->len)
        g_string_append_printf(words, "%s%s named by id", words->len ? ", and " : "",
                               counted(count_named(hold), "record", "records").text);
    if (hold->inquiry.linked)
        g_string_append(words, ", with the documents that their messages link to");
    return g_string_free(words, false);
}

void print_hold(const Hold *hold)
{
    g_autoptr(Json) object = hold_json(hold);
    g_autofree char *terms = hold_terms(hold);
    print_line("Hold      %s", hold->name);
    if (hold->matter_name)
        print_line("Matter    %s", hold->matter_name);
    print_line("Terms     %s", terms);
    print_line("Placed    %s by %s: %s", json_text_of(object, "placed_at"),
               json_text_of(object, "placed_by"), hold->reason);
    if (!hold_is_in_force(hold))
        print_line("Released  %s by %s: %s", json_text_of(object, "released_at"),
                   json_text_of(object, "released_by"), hold->release_reason);
}

void json_put_survey(Json *object, const HoldSurvey *survey)
{
    static const char *const keys[] = {"records", "items", "unsearchable_records",
                                       "unsearchable_items", "by_reach"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_put(object, keys[i], json_null());
    if (!survey)
        return;
    uint64_t counts[] = {numberset_count(coverage_records(survey->coverage)), survey->items,
                         numberset_count(survey->unsearchable), survey->unsearchable_items};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_put(object, keys[i], json_of_count(counts[i]));
    Json *reaches = json_object();
    for (Tie tie = 0; tie < TIES; tie++)
        json_put(reaches, tie_name(tie), json_of_count(survey->by_tie[tie]));
    json_put(object, "by_reach", reaches);
}

void print_survey(const HoldSurvey *survey)
{
    print_line(
        "It covers %s with %s today.",
        counted(numberset_count(coverage_records(survey->coverage)), "record", "records").text,
        counted(survey->items, "item", "items").text);
    for (Tie tie = 0; tie < TIES; tie++)
        if (survey->by_tie[tie])
            print_line("%10s  %-12s  %s", count_text(survey->by_tie[tie]).text, tie_name(tie),
                       tie_words(tie));
    if (numberset_count(survey->unsearchable))
        print_line("Of these, %s cannot be wholly searched (%s).",
                   counted(numberset_count(survey->unsearchable), "record", "records").text,
                   counted(survey->unsearchable_items, "item", "items").text);
}

static void print_record(const HoldSurvey *survey, const Record *record, bool json, bool csv)
{
    g_autoptr(GArray) grips = coverage_grips(survey->coverage, record->entry);
    const char *tie = tie_name(g_array_index(grips, Grip, 0).tie);
    const char *custodian = custodians_person_of(searcher_custodians(survey->searcher), record);
    bool searchable = !numberset_has(survey->unsearchable, record->entry);
    IdText id = id_text(record_id(record));
    if (json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "id", json_string(id.text));
        json_put(object, "path", json_of_bytes(record->path));
        json_put(object, "version", json_of_count(record->version));
        json_put(object, "custodian", json_of_bytes(custodian));
        json_put(object, "source", json_of_bytes(record->source));
        json_put(object, "reach", json_string(tie));
        json_put(object, "searchable", json_boolean(searchable));
        print_json(object);
    } else if (csv) {
        g_autoptr(GString) row = g_string_new(NULL);
        sheet_put_text(row, id.text);
        sheet_put_text(row, record->path);
        sheet_put_number(row, (int64_t)record->version);
        const char *cells[] = {custodian, record->source, tie, searchable ? "yes" : "no"};
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            sheet_put_text(row, cells[i]);
        sheet_end_row(row);
        print_raw(row->str);
    } else {
        print_line("  %-10s %-12s  %-12s  %s  v%s", id.text, tie, custodian ? custodian : "",
                   record->path, count_text(record->version).text);
    }
}

bool print_held(const HoldSurvey *survey, bool json, bool csv, GError **error)
{
    g_autoptr(NumberSet) searchable = numberset_copy(coverage_records(survey->coverage));
    numberset_subtract(searchable, survey->unsearchable);
    const NumberSet *parts[] = {searchable, survey->unsearchable};
    g_auto(Record) record = {0};
    if (csv)
        print_csv_heading("id,path,version,custodian,source,reach,searchable");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!json && !csv && numberset_count(parts[i]))
            print_raw(i ? "\nNot wholly searchable:\n" : "\nSearchable:\n");
        for (uint64_t entry = 0; numberset_next(parts[i], &entry); entry++) {
            if (!catalog_record(searcher_catalog(survey->searcher), entry, &record, error))
                return false;
            if (record.entry)
                print_record(survey, &record, json, csv);
            if (!output_check(error))
                return false;
        }
    }
    return true;
}
