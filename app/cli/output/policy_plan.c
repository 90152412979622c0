#include "app/cli/output/policy_output.h"
#include "base/notice.h"
#include "base/sheet.h"
#include "base/size.h"
#include "retention/schedule/reasoning.h"

enum { STATES = TERM_DUE + 1 };

typedef struct {
    uint64_t records, doubtful, by_state[STATES];
} Tally;

void print_notices(const GPtrArray *warnings)
{
    for (unsigned i = 0; i < warnings->len; i++)
        notice("%s", (const char *)warnings->pdata[i]);
}

/* The tallies are by the address of a class's name, and NULL for what is uncovered. */
static bool count_term(void *tallies, G_GNUC_UNUSED const Record *record, const Term *term,
                       G_GNUC_UNUSED GError **error)
{
    Tally *tally = g_hash_table_lookup(tallies, term->class_name);
    tally->records++;
    tally->doubtful += term->doubtful;
    tally->by_state[term->state]++;
    return true;
}

static Json *class_json(const Policy *policy, const RecordClass *class, const Tally *tally)
{
    g_autofree char *keep = class_keep_text(class);
    Json *object = json_object(), *rules = json_array();
    json_put(object, "class", json_of_bytes(class->name));
    json_put(object, "description", json_of_bytes(class->description));
    json_put(object, "authority", json_of_bytes(class->authority));
    json_put(object, "keep", json_of_bytes(keep));
    json_put(object, "cutoff", json_of_bytes(cutoff_name(class->cutoff)));
    json_put(object, "then", json_of_bytes(class_then_name(class)));
    json_put(object, "erasure", json_of_bytes(class->yields ? "allowed" : "refused"));
    json_put(object, "approvals", json_of_count(class->approvals));
    json_put(object, "records", json_of_count(tally->records));
    for (TermState state = TERM_PERMANENT; state <= TERM_DUE; state++)
        json_put(object, term_state_name(state), json_of_count(tally->by_state[state]));
    json_put(object, "doubtful", json_of_count(tally->doubtful));
    for (unsigned i = 0; i < policy->rules->len; i++) {
        const Rule *rule = policy->rules->pdata[i];
        if (rule->class == class)
            json_array_append_new(rules, json_of_bytes(rule->name));
    }
    json_put(object, "rules", rules);
    return object;
}

static void print_class_row(const RecordClass *class, const Tally *tally)
{
    g_autofree char *keep = class_keep_text(class);
    g_autoptr(GString) row = g_string_new(NULL);
    const char *texts[] = {class->name,
                           class->description,
                           class->authority,
                           keep,
                           cutoff_name(class->cutoff),
                           class_then_name(class),
                           class->yields ? "allowed" : "refused"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        sheet_put_text(row, texts[i]);
    sheet_put_number(row, class->approvals);
    sheet_put_number(row, (int64_t)tally->records);
    for (TermState state = TERM_PERMANENT; state <= TERM_DUE; state++)
        sheet_put_number(row, (int64_t)tally->by_state[state]);
    sheet_end_row(row);
    print_raw(row->str);
}

static void print_class(const RecordClass *class, const Tally *tally, bool locked)
{
    static const char *const words[STATES] = {[TERM_OPEN] = "waiting for a trigger",
                                              [TERM_RUNNING] = "running",
                                              [TERM_REVIEW] = "to review",
                                              [TERM_DUE] = "due"};
    g_autofree char *keep = class_keep_text(class);
    print_line("%s", "");
    print_line("%s", class->name);
    if (class->description)
        print_line("  About      %s", class->description);
    print_line("  Authority  %s", class->authority);
    print_line("  Keep       %s", keep);
    if (class->cutoff)
        print_line("  Cutoff     the end of the %s", cutoff_name(class->cutoff));
    if (class->periods->len)
        print_line("  Then       %s, with %s", class_then_name(class),
                   counted(class->approvals, "approval", "approvals").text);
    print_line("  Erasure    %s",
               class->yields && !locked ? "allowed" : "refused while it is kept");
    g_autoptr(GString) parts = g_string_new(NULL);
    for (TermState state = TERM_OPEN; state <= TERM_DUE; state++)
        if (tally->by_state[state])
            g_string_append_printf(parts, "%s%s %s", parts->len ? ", " : ": ",
                                   count_text(tally->by_state[state]).text, words[state]);
    if (tally->doubtful)
        g_string_append_printf(parts, " (%s only for not being wholly searchable)",
                               count_text(tally->doubtful).text);
    print_line("  Records    %s%s", count_text(tally->records).text, parts->str);
}

static void print_plan(const Schedule *schedule, GHashTable *tallies)
{
    const Policy *policy = schedule_policy(schedule);
    print_line("%s: %s%s, with days in %s", policy->origin,
               policy->title ? policy->title : "untitled",
               schedule_is_locked(schedule) ? ", locked" : "", policy->zone_name);
    for (unsigned i = 0; i < policy->classes->len; i++) {
        const RecordClass *class = policy->classes->pdata[i];
        print_class(class, g_hash_table_lookup(tallies, class->name), schedule_is_locked(schedule));
    }
    print_line("%s", "");
    for (unsigned i = 0; i < policy->sources->len; i++) {
        const SourceTerms *source = policy->sources->pdata[i];
        if (source->backfill)
            print_line("The source %s is a backfill.", source->name);
        if (source->closed)
            print_line("The source %s is closed from %s.", source->name,
                       day_text(source->closed_on).text);
    }
    const Tally *uncovered = g_hash_table_lookup(tallies, NULL);
    print_line("In no class, and so kept: %s.",
               counted(uncovered->records, "record", "records").text);
}

static void print_plan_json(const Schedule *schedule, GHashTable *tallies)
{
    const Policy *policy = schedule_policy(schedule);
    Digest digest = schedule_digest(schedule);
    g_autoptr(Json) object = json_object();
    Json *classes = json_array(), *warnings = json_array();
    for (unsigned i = 0; i < policy->classes->len; i++) {
        const RecordClass *class = policy->classes->pdata[i];
        json_array_append_new(classes,
                              class_json(policy, class, g_hash_table_lookup(tallies, class->name)));
    }
    for (unsigned i = 0; i < schedule_warnings(schedule)->len; i++)
        json_array_append_new(warnings, json_of_bytes(schedule_warnings(schedule)->pdata[i]));
    json_put(object, "title", json_of_bytes(policy->title));
    json_put(object, "entry",
             schedule_entry(schedule) ? json_of_count(schedule_entry(schedule)) : json_null());
    json_put(object, "sha256", json_of_digest(&digest));
    json_put(object, "locked", json_boolean(schedule_is_locked(schedule)));
    json_put(object, "zone", json_of_bytes(policy->zone_name));
    json_put(object, "classes", classes);
    json_put(object, "uncovered",
             json_of_count(((const Tally *)g_hash_table_lookup(tallies, NULL))->records));
    json_put(object, "warnings", warnings);
    json_put(object, "text", json_string(policy->text));
    print_json(object);
}

bool print_file_plan(Schedule *schedule, int64_t now, Form form, GError **error)
{
    const GPtrArray *classes = schedule_policy(schedule)->classes;
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(tallies, NULL, g_new0(Tally, 1));
    for (unsigned i = 0; i < classes->len; i++)
        g_hash_table_insert(tallies, (char *)((const RecordClass *)classes->pdata[i])->name,
                            g_new0(Tally, 1));
    if (!schedule_each(schedule, NULL, now, count_term, tallies, error))
        return false;
    if (form == FORM_CSV)
        print_csv_heading("class,description,authority,keep,cutoff,then,erasure,approvals,records,"
                          "permanent,open,running,review,due");
    else
        (form == FORM_JSON ? print_plan_json : print_plan)(schedule, tallies);
    for (unsigned i = 0; form == FORM_CSV && i < classes->len; i++) {
        const RecordClass *class = classes->pdata[i];
        print_class_row(class, g_hash_table_lookup(tallies, class->name));
    }
    print_notices(schedule_warnings(schedule));
    return true;
}
