#include "retention/forecast.h"

#include "app/cli/commands.h"
#include "app/cli/output/policy_output.h"
#include "base/notice.h"
#include "base/sheet.h"
#include "base/size.h"
#include "retention/schedule/reasoning.h"

enum { YEARS_USUAL = 10 };

static const double DAYS_A_MONTH = 365.25 / 12;
static const char *const FATE_NAMES[FATES] = {"destroy", "review", "held"};

static SizeText span_name(const Forecast *forecast, unsigned span)
{
    SizeText name;
    if (span && span <= forecast->years)
        g_snprintf(name.text, sizeof name.text, "%d", forecast->first_year + (int)span - 1);
    else
        g_strlcpy(name.text, span ? "later" : "now", sizeof name.text);
    return name;
}

/* Only the present is known without a rate of growth, and nothing is of the years beyond. */
static bool has_storage(const Forecast *forecast, unsigned span)
{
    return span <= forecast->years && (!span || forecast->growth.known);
}

static char *dateless_cause(const Dateless *group)
{
    if (group->state != TERM_OPEN)
        return g_strdup(group->class_name ? "kept for ever" : "no rule covers them");
    if (!group->awaited)
        return g_strdup("not read yet");
    switch (group->awaited->trigger) {
    case TRIGGER_EVENT:
        return g_strdup_printf("the event '%s' is not recorded for them", group->awaited->event);
    case TRIGGER_SUPERSEDED:
        return g_strdup("not yet superseded");
    case TRIGGER_LEFT:
        return g_strdup("still at their source");
    default:
        return g_strdup("the newest version, and still at their source");
    }
}

static char *assumption(const Forecast *forecast)
{
    const Growth *growth = &forecast->growth;
    if (!growth->known)
        return g_strdup_printf(
            "Growth is not forecast, since there are not yet %d days of crawls to measure it from.",
            GROWTH_DAYS_LEAST);
    return g_strdup_printf(
        "Storage is assumed to grow by %s a month, as over the last %s of crawls without first "
        "loads "
        "and one-off days. Destroying a record is assumed to free its share of the volumes and the "
        "index. Records yet to come are not counted as falling due.",
        size_text((uint64_t)(growth->bytes * DAYS_A_MONTH)).text,
        counted((uint64_t)(growth->days + 0.5), "day", "days").text);
}

static Json *json_of_amount(Amount amount)
{
    return json_pack("{soso}", "records", json_of_count(amount.records), "bytes",
                     json_of_count(amount.bytes));
}

static Json *json_of_fates(const char *key, const char *name, const Amount *of)
{
    Json *object = json_pack("{so}", key, json_of_bytes(name));
    for (Fate fate = 0; fate < FATES; fate++)
        json_put(object, FATE_NAMES[fate], json_of_amount(of[fate]));
    return object;
}

static Json *json_of_span(const Forecast *forecast, unsigned span)
{
    const Falling *falling = &forecast->spans[span];
    Json *object = json_of_fates("when", span_name(forecast, span).text, falling->of),
         *classes = json_array();
    for (GTreeNode *node = g_tree_node_first(falling->classes); node; node = g_tree_node_next(node))
        json_array_append_new(
            classes, json_of_fates("class", g_tree_node_key(node), g_tree_node_value(node)));
    json_put(object, "classes", classes);
    json_put(object, "storage", json_null());
    if (has_storage(forecast, span)) {
        Storage storage = forecast_storage(forecast, span);
        json_put(object, "storage",
                 json_pack("{sososo}", "added", json_of_count(storage.added), "without_disposal",
                           json_of_count(storage.kept), "with_disposal",
                           json_of_count(storage.left)));
    }
    return object;
}

static void print_as_json(const Forecast *forecast)
{
    g_autoptr(Json) object = json_of_amount(forecast->all);
    Json *spans = json_array(), *dateless = json_array();
    for (unsigned span = 0; span < forecast->years + 2; span++)
        json_array_append_new(spans, json_of_span(forecast, span));
    for (unsigned i = 0; i < forecast->dateless->len; i++) {
        const Dateless *group = &g_array_index(forecast->dateless, Dateless, i);
        g_autofree char *cause = dateless_cause(group);
        Json *each = json_of_amount(group->amount);
        json_put(each, "held", json_of_amount(group->held));
        json_put(each, "class", json_of_bytes(group->class_name));
        json_put(each, "state", json_string(term_state_name(group->state)));
        json_put(each, "why", json_of_bytes(cause));
        json_array_append_new(dateless, each);
    }
    const Growth *growth = &forecast->growth;
    g_autofree char *assumed = assumption(forecast);
    json_put(object, "zone", json_of_bytes(schedule_policy(forecast->schedule)->zone_name));
    json_put(object, "years", spans);
    json_put(object, "no_date", dateless);
    json_put(object, "bytes_a_month",
             growth->known ? json_of_count((uint64_t)(growth->bytes * DAYS_A_MONTH)) : json_null());
    json_put(object, "assumption", json_string(assumed));
    print_json(object);
}

/* `storage` may be NULL, and `of` has a further Amount: what has no date and is not held. */
static void print_csv_row(const char *when, const char *class, const Amount *of,
                          const Storage *storage, const char *why)
{
    g_autoptr(GString) row = g_string_new(NULL);
    if (g_ascii_isdigit(*when))
        sheet_put_number(row, g_ascii_strtoll(when, NULL, 10));
    else
        sheet_put_text(row, when);
    sheet_put_text(row, class);
    for (unsigned i = 0; i <= FATES; i++) {
        sheet_put_number(row, (int64_t)of[i].records);
        sheet_put_number(row, (int64_t)of[i].bytes);
    }
    if (storage) {
        sheet_put_number(row, (int64_t)storage->added);
        sheet_put_number(row, (int64_t)storage->kept);
        sheet_put_number(row, (int64_t)storage->left);
    }
    for (unsigned i = 0; !storage && i < sizeof *storage / sizeof storage->added; i++)
        sheet_put_text(row, NULL);
    sheet_put_text(row, why);
    sheet_end_row(row);
    print_raw(row->str);
}

/* Each record is in one row, so that a column can be summed. */
static void print_as_csv(const Forecast *forecast, bool by_class)
{
    print_csv_heading("when,class,destroy_records,destroy_bytes,review_records,review_bytes,"
                      "held_records,held_bytes,no_date_records,no_date_bytes,storage_added,"
                      "storage_without_disposal,storage_with_disposal,why");
    for (unsigned span = 0; span < forecast->years + 2; span++) {
        const Falling *falling = &forecast->spans[span];
        SizeText when = span_name(forecast, span);
        Amount of[FATES + 1] = {0};
        if (!by_class)
            memcpy(of, falling->of, sizeof falling->of);
        Storage storage =
            has_storage(forecast, span) ? forecast_storage(forecast, span) : (Storage){0};
        print_csv_row(when.text, NULL, of, has_storage(forecast, span) ? &storage : NULL, NULL);
        for (GTreeNode *node = g_tree_node_first(falling->classes); by_class && node;
             node = g_tree_node_next(node)) {
            memcpy(of, g_tree_node_value(node), sizeof falling->of);
            print_csv_row(when.text, g_tree_node_key(node), of, NULL, NULL);
        }
    }
    for (unsigned i = 0; i < forecast->dateless->len; i++) {
        const Dateless *group = &g_array_index(forecast->dateless, Dateless, i);
        g_autofree char *cause = dateless_cause(group);
        Amount of[FATES + 1] = {[FATE_HELD] = group->held,
                                [FATES] = {group->amount.records - group->held.records,
                                           group->amount.bytes - group->held.bytes}};
        print_csv_row("no date", group->class_name, of, NULL, cause);
    }
}

static GString *table_row(const char *when, const Amount *of)
{
    GString *row = g_string_new(NULL);
    g_string_printf(row, "%-5s", when);
    for (Fate fate = 0; fate < FATES; fate++)
        g_string_append_printf(row, " %10s %8s",
                               of[fate].records ? count_text(of[fate].records).text : "-",
                               of[fate].records ? size_text(of[fate].bytes).text : "");
    return row;
}

static void print_span(const Forecast *forecast, unsigned span, bool by_class)
{
    const Falling *falling = &forecast->spans[span];
    g_autoptr(GString) row = table_row(span_name(forecast, span).text, falling->of);
    if (has_storage(forecast, span)) {
        Storage storage = forecast_storage(forecast, span);
        g_string_append_printf(row, " %9s %9s", size_text(storage.kept).text,
                               size_text(storage.left).text);
    }
    print_line("%s", g_strchomp(row->str));
    for (GTreeNode *node = g_tree_node_first(falling->classes); by_class && node;
         node = g_tree_node_next(node)) {
        g_autoptr(GString) part = table_row("", g_tree_node_value(node));
        print_line("%s   %s", part->str, (const char *)g_tree_node_key(node));
    }
}

static void print_table(const Forecast *forecast, bool by_class)
{
    print_line("%-5s %19s %19s %19s %19s", "", "To destroy", "To review", "Due, but held",
               "On disk");
    print_line("%-5s %10s %8s %10s %8s %10s %8s %9s %9s", "Due", "records", "size", "records",
               "size", "records", "size", "all kept", "disposed");
    for (unsigned span = 0; span < forecast->years + 2; span++)
        print_span(forecast, span, by_class);
    if (forecast->dateless->len)
        print_raw("\nWithout a date:\n");
    for (unsigned i = 0; i < forecast->dateless->len; i++) {
        const Dateless *group = &g_array_index(forecast->dateless, Dateless, i);
        g_autofree char *cause = dateless_cause(group);
        g_autofree char *held =
            group->held.records
                ? g_strdup_printf(" (%s held)", count_text(group->held.records).text)
                : NULL;
        print_line("%16s %8s  %s%s%s%s", count_text(group->amount.records).text,
                   size_text(group->amount.bytes).text, group->class_name ? group->class_name : "",
                   group->class_name ? ": " : "", cause, held ? held : "");
    }
    g_autofree char *assumed = assumption(forecast);
    print_raw("\n");
    print_line("%s", assumed);
}

typedef struct {
    char *when;
    Form form;
} Behind;

static void list_record(void *context, const Forecast *forecast, unsigned span, Fate fate,
                        const Record *record, const Term *term)
{
    const Behind *behind = context;
    if (g_ascii_strcasecmp(behind->when, span_name(forecast, span).text) != 0)
        return;
    IdText id = id_text(record_id(record));
    if (behind->form == FORM_JSON) {
        g_autoptr(Json) row = json_pack(
            "{ss so so so so ss}", "id", id.text, "path", json_of_bytes(record->path), "version",
            json_of_count(record->version), "class", json_of_bytes(term->class_name), "due",
            json_of_time(term->due), "fate", FATE_NAMES[fate]);
        print_json(row);
    } else if (behind->form == FORM_CSV) {
        g_autoptr(GString) row = g_string_new(NULL);
        const char *cells[] = {id.text, record->path, term->class_name, FATE_NAMES[fate]};
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            sheet_put_text(row, cells[i]);
        sheet_end_row(row);
        print_raw(row->str);
    } else {
        print_line("%-10s  %-7s  %-24s  %s", id.text, FATE_NAMES[fate], term->class_name,
                   record->path);
    }
}

static bool check_span(const Forecast *forecast, const char *when, GError **error)
{
    for (unsigned span = 0; span < forecast->years + 2; span++)
        if (g_ascii_strcasecmp(when, span_name(forecast, span).text) == 0)
            return true;
    return fail(error, FAULT_REFUSED, "--list takes now, later, or a year from %d to %d",
                forecast->first_year, forecast->first_year + (int)forecast->years - 1);
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *typed = NULL, *when = NULL;
    gboolean csv = false, by_class = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("years", &typed, "N",
                    "Show this many calendar years, the present one first; else 10"),
        OPTION_FLAG("by-class", &by_class, "Divide each year by record class"),
        OPTION_TEXT("list", &when, "WHEN",
                    "List the records that fall due now, in a year, or later"),
        OPTION_FLAG("csv", &csv, "Print a table for a spreadsheet"),
        {0},
    };
    uint64_t years = YEARS_USUAL;
    if (!invocation_parse(invocation, options, 0, 0, error) ||
        !invocation_check_format(invocation, csv, error) ||
        !option_number("--years", typed, 1, &years, error))
        return false;
    if (years > FORECAST_YEARS_MOST)
        return fail(error, FAULT_REFUSED, "--years takes at most %d, not %s", FORECAST_YEARS_MOST,
                    typed);
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    g_autoptr(Searcher) searcher = archive ? searcher_open(archive, error) : NULL;
    Behind behind = {when, invocation->json ? FORM_JSON : csv ? FORM_CSV : FORM_PLAIN};
    if (searcher && when && csv)
        print_csv_heading("id,path,class,fate");
    g_autoptr(Forecast) forecast =
        searcher ? forecast_make(searcher, (unsigned)years,
                                 when ? &(Onlooker){list_record, &behind} : NULL, error)
                 : NULL;
    if (!forecast)
        return false;
    print_notices(schedule_warnings(forecast->schedule));
    if (when)
        return check_span(forecast, when, error);
    if (invocation->json) {
        print_as_json(forecast);
    } else if (csv) {
        g_autofree char *assumed = assumption(forecast);
        print_as_csv(forecast, by_class);
        notice("%s", assumed);
    } else {
        print_table(forecast, by_class);
    }
    return true;
}

const Command command_forecast = {
    "forecast", "[--years N] [--by-class] [--list WHEN] [--csv]",
    "Show what falls due and how storage grows, year by year\n\n"
    "It takes the policy, the recorded events and the holds as they are now.",
    run};
