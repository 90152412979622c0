#include "app/cli/commands.h"
#include "app/cli/labels.h"
#include "app/cli/output/policy_output.h"
#include "base/name.h"
#include "base/nearest.h"
#include "base/notice.h"
#include "base/path.h"
#include "base/sheet.h"
#include "base/size.h"
#include "base/url.h"
#include "retention/schedule/event_file.h"

enum { WARNINGS_MOST = 10 };

typedef struct {
    char *key, *custodian, *folder, *source;
    char *date, *order, *reason;
    char *event, *key_column, *date_column;
    gboolean dry_run, csv;
} Options;

static void options_clear(Options *options)
{
    char *texts[] = {options->key,        options->custodian,  options->folder, options->source,
                     options->date,       options->order,      options->reason, options->event,
                     options->key_column, options->date_column};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

/* Whether a period runs from the event, with a key or without one. */
static bool is_awaited(const Policy *policy, const char *name, bool keyed, Nearest *nearest)
{
    g_autofree char *folded = name_folded(name);
    for (unsigned i = 0; i < policy->classes->len; i++) {
        const GArray *periods = ((const RecordClass *)policy->classes->pdata[i])->periods;
        for (unsigned j = 0; j < periods->len; j++) {
            const Period *period = &g_array_index(periods, Period, j);
            if (period->event && g_str_equal(period->event, folded) &&
                keyed == (period->keyed != KEYED_NOT))
                return true;
            if (period->event)
                nearest_offer(nearest, period->event);
        }
    }
    return false;
}

static char *why_idle(const Policy *policy, const Occurrence *event)
{
    Nearest nearest = {.typed = event->name};
    if (is_awaited(policy, event->name, event->key, &nearest))
        return g_strdup_printf("'%s'%s%s bears on no record; check the key", event->name,
                               event->key ? " for " : "", event->key ? event->key : "");
    if (is_awaited(policy, event->name, !event->key, &nearest))
        return g_strdup_printf("the policy wants '%s' %s a key", event->name,
                               event->key ? "without" : "with");
    return g_strdup_printf("no period of the policy runs from '%s'%s%s%s", event->name,
                           nearest.name ? "; the nearest is '" : "",
                           nearest.name ? nearest.name : "", nearest.name ? "'" : "");
}

static void warn_of_idle(const Schedule *schedule, Slice changes)
{
    g_autoptr(GPtrArray) said = g_ptr_array_new_with_free_func(g_free);
    uint64_t more = 0;
    for (OccurrenceChange change; occurrence_change_take(&changes, &change);) {
        const Occurrence *event =
            occurrences_find(schedule_events(schedule), change.name, change.key);
        if (!event || event->withdrawn || event->records)
            continue;
        g_autofree char *line = why_idle(schedule_policy(schedule), event);
        if (g_ptr_array_find_with_equal_func(said, line, g_str_equal, NULL))
            continue;
        if (said->len < WARNINGS_MOST)
            g_ptr_array_add(said, g_steal_pointer(&line));
        else
            more++;
    }
    print_notices(said);
    if (more)
        notice("so it is with %s more; 'muniment event list' shows each", count_text(more).text);
}

/* The events are in the ledger by now, so a failure here is only a warning. */
static void check_bearing(Archive *archive, Slice changes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Searcher) searcher = searcher_open(archive, &error);
    g_autoptr(Schedule) schedule = searcher ? schedule_load(searcher, &error) : NULL;
    if (schedule && schedule_survey(schedule, &error))
        warn_of_idle(schedule, changes);
    else
        notice("it was not checked which records that bears on: %s", error->message);
}

static void print_counts(const EventCounts *counts, uint64_t undated, bool dry_run, bool json)
{
    g_autoptr(Json) object = json_object();
    g_autoptr(GString) line = g_string_new(NULL);
    const struct {
        const char *key, *words;
        uint64_t count;
    } parts[] = {{"recorded", "recorded", counts->recorded},
                 {"corrected", "corrected", counts->corrected},
                 {"withdrawn", "withdrawn", counts->withdrawn},
                 {"unchanged", "as before", counts->unchanged},
                 {"undated", "passed over for want of a date", undated}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        json_put(object, parts[i].key, json_of_count(parts[i].count));
        if (parts[i].count)
            g_string_append_printf(line, "%s%s %s", line->len ? ", " : "",
                                   counted(parts[i].count, "event", "events").text, parts[i].words);
    }
    if (json)
        print_json(object);
    else
        print_line("%s.%s", line->str,
                   dry_run ? " This was a dry run, and nothing has changed." : "");
}

static char *key_of(const Options *options)
{
    if (options->folder)
        return place_resolve(options->folder);
    return g_strdup(options->key ? options->key
                                 : (options->custodian ? options->custodian : options->source));
}

static bool change(Archive *archive, const Invocation *invocation, const Options *options,
                   DateOrder order, GError **error)
{
    const char *operand = invocation->operands[1];
    bool imports = g_str_equal(invocation->operands[0], "import");
    g_autofree char *path = imports ? path_resolve(operand) : NULL, *key = key_of(options);
    g_autoptr(EventEntry) entry = event_entry_open(archive, options->reason, path, error);
    EventFile file = {operand, options->event, options->key_column, options->date_column, order};
    uint64_t undated = 0;
    if (!entry ||
        !(imports ? event_file_read(&file, entry, &undated, error)
                  : event_entry_add(entry, operand, key, options->date, order, error)) ||
        (!options->dry_run && !event_entry_commit(entry, error)))
        return false;
    EventCounts counts = *event_entry_counts(entry);
    print_counts(&counts, undated, options->dry_run, invocation->json);
    g_autoptr(GString) changes = g_string_new(NULL);
    buffer_append(changes, event_entry_changes(entry));
    g_clear_pointer(&entry, event_entry_free);
    if (!options->dry_run && counts.recorded + counts.corrected)
        check_bearing(archive, slice_of_buffer(changes));
    return true;
}

static void print_event(const Occurrence *event, bool json, bool csv)
{
    DayText day = day_text(event->day);
    if (json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "event", json_of_bytes(event->name));
        json_put(object, "key", json_of_bytes(event->key));
        json_put(object, "date", json_of_bytes(day.text));
        json_put(object, "records", json_of_count(event->records));
        json_put(object, "reason", json_of_bytes(event->reason));
        json_put_stamp(object, "recorded", &event->stamp);
        print_json(object);
    } else if (csv) {
        g_autoptr(GString) row = g_string_new(NULL);
        sheet_put_text(row, event->name);
        sheet_put_text(row, event->key);
        g_string_append_printf(row, "%s,", day.text);
        sheet_put_number(row, (int64_t)event->records);
        sheet_end_row(row);
        print_raw(row->str);
    } else
        print_line("%s  %14s  %s%s%s", day.text, counted(event->records, "record", "records").text,
                   event->name, event->key ? ": " : "", event->key ? event->key : "");
}

static bool list(Archive *archive, const char *name, bool json, bool csv, GError **error)
{
    g_autoptr(Searcher) searcher = searcher_open(archive, error);
    g_autoptr(Schedule) schedule = searcher ? schedule_load(searcher, error) : NULL;
    if (!schedule || !schedule_survey(schedule, error))
        return false;
    g_autoptr(GPtrArray) all = occurrences_all(schedule_events(schedule));
    g_autofree char *wanted = name ? name_folded(name) : NULL;
    if (csv)
        print_csv_heading("event,key,date,records");
    for (unsigned i = 0; i < all->len; i++) {
        const Occurrence *event = all->pdata[i];
        g_autofree char *folded = name ? name_folded(event->name) : NULL;
        if (!event->withdrawn && g_strcmp0(folded, wanted) == 0)
            print_event(event, json, csv);
    }
    return true;
}

static bool check_usage(const Invocation *invocation, const Options *given, GError **error)
{
    const char *verb = invocation->operands[0];
    bool lists = g_str_equal(verb, "list"), imports = g_str_equal(verb, "import");
    bool records = g_str_equal(verb, "record"), withdraws = g_str_equal(verb, "withdraw");
    int keys = !!given->key + !!given->custodian + !!given->folder + !!given->source;
    if (!lists && !((imports || records || withdraws) && invocation->count == 2))
        return invocation_refuse(invocation, error, "these arguments do not fit together");
    if (keys > 1)
        return invocation_refuse(invocation, error, "an event has one key");
    if (records && !given->date)
        return invocation_refuse(invocation, error, "say when it happened, with --date");
    if ((keys && (lists || imports)) || (given->date && !records) || (given->csv && !lists) ||
        ((given->event || given->key_column || given->date_column) && !imports) ||
        ((given->reason || given->order || given->dry_run) && lists))
        return invocation_refuse(invocation, error, "an option does not go with '%s'", verb);
    if (given->order && !g_str_equal(given->order, "dmy") && !g_str_equal(given->order, "mdy"))
        return fail(error, FAULT_REFUSED, "there is no order '%s'; give dmy or mdy", given->order);
    return invocation_check_format(invocation, given->csv, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Options) given = {0};
    const GOptionEntry options[] = {
        OPTION_TEXT("date", &given.date, "DATE", "The day on which it happened"),
        OPTION_TEXT("custodian", &given.custodian, "NAME", "Its key is this custodian"),
        OPTION_TEXT("folder", &given.folder, "PATH", "Its key is this folder"),
        OPTION_TEXT("source", &given.source, "NAME", "Its key is this source"),
        OPTION_TEXT("key", &given.key, "TEXT", "Any other key, such as the number of a contract"),
        OPTION_TEXT("reason", &given.reason, "TEXT", "Why; needed to change or withdraw an event"),
        OPTION_TEXT("order", &given.order, "ORDER", "How to read 03/04/2019: dmy or mdy"),
        OPTION_TEXT("event", &given.event, "NAME", "For import: the event of every row"),
        OPTION_TEXT("key-column", &given.key_column, "HEADING", "For import: where the keys are"),
        OPTION_TEXT("date-column", &given.date_column, "HEADING",
                    "For import: where the dates are"),
        OPTION_FLAG("dry-run", &given.dry_run, "Check and count, and change nothing"),
        OPTION_FLAG("csv", &given.csv, "List as a table for a spreadsheet"),
        {0},
    };
    g_autoptr(Archive) archive =
        invocation_parse(invocation, options, 1, 2, error) && check_usage(invocation, &given, error)
            ? invocation_open(invocation, error)
            : NULL;
    if (!archive)
        return false;
    if (g_str_equal(invocation->operands[0], "list"))
        return list(archive, invocation->operands[1], invocation->json, given.csv, error);
    DateOrder order = g_strcmp0(given.order, "dmy") == 0 ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;
    return change(archive, invocation, &given, given.order ? order : ORDER_UNKNOWN, error);
}

const Command command_event = {
    "event", "record NAME | import FILE | list [NAME] | withdraw NAME",
    "Record what retention periods run from, such as that an employee left\n\n"
    "  muniment event record 'employee left' --custodian 'Ann Lee' --date 2024-05-31\n"
    "  muniment event import leavers.csv --order dmy\n\n"
    "A file has the columns event, key and date. To correct an event, record it again with "
    "--reason.",
    run};
