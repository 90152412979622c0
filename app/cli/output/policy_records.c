#include "app/cli/output/policy_output.h"
#include "base/sheet.h"
#include "base/size.h"
#include "retention/schedule/reasoning.h"

typedef struct {
    Form form;
    Calendar *calendar;
} Printer;

static Printer printer_of(const Schedule *schedule, Form form)
{
    return (Printer){form, calendar_new(schedule_policy(schedule)->zone, 0)};
}

static void printer_clear(Printer *printer)
{
    g_clear_pointer(&printer->calendar, calendar_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Printer, printer_clear)

/* Empty if it has no end. */
static DayText last_day(const Printer *printer, const Term *term)
{
    return term->due == TIMESTAMP_UNKNOWN
               ? (DayText){""}
               : day_text(calendar_day(printer->calendar, term->due - 1));
}

static void put_term(Json *object, const Printer *printer, const Term *term)
{
    DayText last = last_day(printer, term);
    json_put(object, "class", json_of_bytes(term->class_name));
    json_put(object, "state", json_of_bytes(term_state_name(term->state)));
    json_put(object, "kept_through", json_of_bytes(*last.text ? last.text : NULL));
    json_put(object, "due", json_of_time(term->due));
}

static void put_cells(GString *row, const Printer *printer, const Term *term)
{
    sheet_put_text(row, term->class_name);
    sheet_put_text(row, term_state_name(term->state));
    g_string_append_printf(row, "%s,", last_day(printer, term).text);
}

static void put_words(GString *line, const Printer *printer, const Term *term)
{
    g_string_append_printf(line, "%-9s  %-10s  %-24s  ", term_state_name(term->state),
                           last_day(printer, term).text, term->class_name ? term->class_name : "");
}

/* `before` may be NULL. */
static void print_record(const Printer *printer, const Record *record, const Term *before,
                         const Term *term)
{
    if (printer->form == FORM_JSON) {
        g_autoptr(Json) object = json_object();
        json_put(object, "id", json_of_bytes(id_text(record_id(record)).text));
        json_put(object, "path", json_of_bytes(record->path));
        json_put(object, "version", json_of_count(record->version));
        json_put(object, "source", json_of_bytes(record->source));
        put_term(object, printer, term);
        json_put(object, "doubtful", json_boolean(term->doubtful));
        if (before) {
            json_put(object, "before", json_object());
            put_term(json_object_get(object, "before"), printer, before);
        }
        print_json(object);
        return;
    }
    g_autoptr(GString) row = g_string_new(NULL);
    if (printer->form == FORM_CSV) {
        sheet_put_text(row, id_text(record_id(record)).text);
        sheet_put_text(row, record->path);
        sheet_put_number(row, (int64_t)record->version);
        sheet_put_text(row, record->source);
        put_cells(row, printer, term);
        if (before)
            put_cells(row, printer, before);
        sheet_end_row(row);
        print_raw(row->str);
        return;
    }
    put_words(row, printer, term);
    print_line("%-10s  %s%s", id_text(record_id(record)).text, row->str, record->path);
    if (before) {
        put_words(g_string_truncate(row, 0), printer, before);
        print_line("%10s  %s", "was", g_strchomp(row->str));
    }
}

typedef struct {
    const Printer *printer;
    const RecordClass *class;
    const char *state;
} Filter;

static bool list_term(void *context, const Record *record, const Term *term, GError **error)
{
    const Filter *filter = context;
    if ((!filter->class || filter->class->name == term->class_name) &&
        (!filter->state || g_str_equal(filter->state, term_state_name(term->state))))
        print_record(filter->printer, record, NULL, term);
    return output_check(error);
}

bool print_terms(Schedule *schedule, const char *class_name, const char *state, int64_t now,
                 Form form, GError **error)
{
    g_auto(Printer) printer = printer_of(schedule, form);
    Filter filter = {
        &printer, class_name ? policy_class(schedule_policy(schedule), class_name) : NULL, state};
    if (class_name && !filter.class)
        return fail(error, FAULT_REFUSED,
                    "there is no class '%s'; 'muniment policy show' lists them", class_name);
    bool known = !state;
    for (TermState each = TERM_UNCOVERED; each <= TERM_DUE && !known; each++)
        known = g_str_equal(state, term_state_name(each));
    if (!known)
        return fail(
            error, FAULT_REFUSED,
            "there is no state '%s'; give uncovered, permanent, open, running, review or due",
            state);
    if (form == FORM_CSV)
        print_csv_heading("id,path,version,source,class,state,kept_through");
    return schedule_each(schedule, NULL, now, list_term, &filter, error);
}

typedef struct {
    const Printer *printer;
    const char *listed;
    uint64_t records, counts[EFFECTS];
} Effects;

static bool take_comparison(void *context, const Comparison *comparison, GError **error)
{
    Effects *effects = context;
    bool wanted = false;
    effects->records++;
    for (Effect effect = 0; effect < EFFECTS; effect++) {
        effects->counts[effect] += comparison->effects[effect];
        wanted |= comparison->effects[effect] && effects->listed &&
                  (g_str_equal(effects->listed, "all") ||
                   g_str_equal(effects->listed, EFFECT_NAMES[effect]));
    }
    if (wanted)
        print_record(effects->printer, comparison->record, comparison->before, comparison->after);
    return output_check(error);
}

static void print_effects(const Effects *effects, int64_t now)
{
    static const char *const words[EFFECTS] = {
        "change class",       "are kept less long",        "are kept longer",
        "become due by then", "are no longer due by then", "fall out of every class, and are kept"};
    g_autoptr(Json) object = json_object();
    bool json = effects->printer->form == FORM_JSON;
    json_put(object, "at", json_of_time(now));
    json_put(object, "records", json_of_count(effects->records));
    if (!json)
        print_line("Of %s, judged on %s and with holds left aside:",
                   counted(effects->records, "record", "records").text,
                   day_text(calendar_day(effects->printer->calendar, now)).text);
    for (Effect effect = 0; effect < EFFECTS; effect++) {
        json_put(object, EFFECT_NAMES[effect], json_of_count(effects->counts[effect]));
        if (!json)
            print_line("%10s  %-38s --list %s", count_text(effects->counts[effect]).text,
                       words[effect], EFFECT_NAMES[effect]);
    }
    if (json)
        print_json(object);
}

bool print_simulation(Schedule *before, Schedule *after, const char *listed, int64_t now, Form form,
                      GError **error)
{
    if (listed && !g_str_equal(listed, "all") && !g_strv_contains(EFFECT_NAMES, listed))
        return fail(error, FAULT_REFUSED,
                    "cannot list '%s'; give class, sooner, later, due, spared, uncovered or all",
                    listed);
    g_auto(Printer) printer = printer_of(after, form);
    Effects effects = {&printer, !listed && form == FORM_CSV ? "all" : listed, .records = 0};
    if (form == FORM_CSV)
        print_csv_heading("id,path,version,source,class,state,kept_through,class_before,"
                          "state_before,kept_through_before");
    if (!simulation_each(before, after, now, take_comparison, &effects, error))
        return false;
    if (!effects.listed)
        print_effects(&effects, now);
    print_notices(schedule_warnings(after));
    return true;
}
