#include "app/cli/commands.h"
#include "app/cli/narrate/narrate.h"
#include "app/cli/output/policy_output.h"
#include "archive/catalog/acts.h"
#include "base/notice.h"
#include "discovery/review/desk.h"
#include "retention/schedule/adoption.h"
#include "retention/schedule/policy_change.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
    char *reason, *at, *list, *class_name, *state, *entry;
    gboolean text, csv, lock;
} Options;

static void options_clear(Options *options)
{
    g_free(options->reason);
    g_free(options->at);
    g_free(options->list);
    g_free(options->class_name);
    g_free(options->state);
    g_free(options->entry);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

typedef struct {
    Archive *archive;
    const Options *given;
    const Policy *policy; /* of FILE */
    Form form;
} Request;

/* A day, month or year means its end. */
static bool time_asked(const Request *request, const Schedule *schedule, int64_t *now,
                       GError **error)
{
    *now = timestamp_now();
    return !request->given->at ||
           timestamp_parse_in(request->given->at, schedule_policy(schedule)->zone, &(int64_t){0},
                              now, error);
}

static bool show_text(const Request *request, GError **error)
{
    uint64_t entry = 0;
    g_auto(Adoption) adoption = {0};
    g_autoptr(Catalog) catalog = option_number("entry", request->given->entry, 1, &entry, error)
                                     ? catalog_open(request->archive, error)
                                     : NULL;
    if (catalog && entry)
        catalog_set_horizon(catalog, entry + 1);
    if (!catalog || !adoption_load(catalog, &adoption, error))
        return false;
    if (entry && adoption.entry != entry)
        return fail(error, FAULT_REFUSED,
                    "entry %" PRIu64
                    " applied no policy; 'muniment policy history' lists those that did",
                    entry);
    /* A file gets the exact text, so that its hash is the ledger's. */
    if (!output_width(STDOUT_FILENO)) {
        print_raw(adoption.policy->text);
        return true;
    }
    g_autofree char *text = g_strchomp(g_strdelimit(g_strdup(adoption.policy->text), "\t", ' '));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        print_line("%s", *line);
    return true;
}

/* Of FILE, or without one of the policy in effect. */
static bool show(const Request *request, GError **error)
{
    if (request->given->text || request->given->entry)
        return show_text(request, error);
    g_autoptr(Searcher) searcher = searcher_open(request->archive, error);
    if (!searcher)
        return false;
    g_autoptr(Schedule) schedule =
        request->policy ? policy_vet(searcher, request->policy, request->given->lock, error)
                        : schedule_load(searcher, error);
    int64_t now = 0;
    return schedule && time_asked(request, schedule, &now, error) &&
           print_file_plan(schedule, now, request->form, error);
}

static bool simulate(const Request *request, GError **error)
{
    g_autoptr(Searcher) searcher = searcher_open(request->archive, error);
    g_autoptr(Schedule) after =
        searcher ? policy_vet(searcher, request->policy, false, error) : NULL;
    g_autoptr(Schedule) before = after ? schedule_load(searcher, error) : NULL;
    int64_t now = 0;
    return before && time_asked(request, after, &now, error) &&
           print_simulation(before, after, request->given->list, now, request->form, error);
}

static bool list_in_state(const Request *request, const char *state, GError **error)
{
    g_autoptr(Searcher) searcher = searcher_open(request->archive, error);
    g_autoptr(Schedule) schedule = searcher ? schedule_load(searcher, error) : NULL;
    int64_t now = 0;
    return schedule && time_asked(request, schedule, &now, error) &&
           print_terms(schedule, request->given->class_name, state, now, request->form, error);
}

static bool list_records(const Request *request, GError **error)
{
    return list_in_state(request, request->given->state, error);
}

static bool list_uncovered(const Request *request, GError **error)
{
    return list_in_state(request, "uncovered", error);
}

/* The policy is in the ledger by now, so a failure here is only a warning. */
static void check_rules(Archive *archive)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Searcher) searcher = searcher_open(archive, &error);
    g_autoptr(Schedule) schedule = searcher ? schedule_load(searcher, &error) : NULL;
    if (schedule && schedule_survey(schedule, &error))
        print_notices(schedule_warnings(schedule));
    else
        notice("it was not checked what the rules match: %s", error->message);
}

/* FILE, or without one a lock. */
static bool apply(const Request *request, GError **error)
{
    if (!remark_or_none(request->given->reason))
        return fail(error, FAULT_REFUSED, "say why, with --reason");
    PolicyOrder order = {request->policy, !request->policy || request->given->lock,
                         request->given->reason};
    PolicyOutcome outcome;
    if (!policy_apply(request->archive, &order, &outcome, error))
        return false;
    g_autoptr(Json) object = json_object();
    json_put(object, "entry", json_of_count(outcome.entry));
    json_put(object, "changed", json_boolean(outcome.changed));
    json_put(object, "locked", json_boolean(outcome.locked));
    if (request->form == FORM_JSON)
        print_json(object);
    else
        print_line("The policy %s in effect, as ledger entry %" PRIu64 ".%s",
                   outcome.changed ? "is" : "was already", outcome.entry,
                   outcome.locked ? " It is locked, and can only be lengthened." : "");
    check_rules(request->archive);
    return true;
}

static bool print_act(void *context, const Event *event, G_GNUC_UNUSED GError **error)
{
    const Request *request = context;
    g_autoptr(Json) object = json_object();
    json_put(object, "entry", json_of_count(event->entry.number));
    json_put(object, "time", json_of_time(event->entry.time));
    json_put(object, "actor", json_of_bytes(event->entry.actor));
    g_autofree char *words = narrate(NULL, event, object), *actor = narrate_actor(&event->entry);
    if (request->form == FORM_JSON)
        print_json(object);
    else
        print_line("%6" PRIu64 "  %s  %s %s", event->entry.number,
                   timestamp_text(event->entry.time).text, actor, words);
    return true;
}

static bool history(const Request *request, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(request->archive, error);
    return catalog &&
           catalog_each_act(catalog, ACTION_POLICY_APPLIED, print_act, (void *)request, error);
}

static const struct {
    const char *name;
    bool (*run)(const Request *request, GError **error);
    bool takes_file;
    const char *options; /* each between spaces */
} VERBS[] = {
    {"show", show, false, " at csv text entry "},
    {"check", show, true, " at csv lock "},
    {"simulate", simulate, true, " at csv list "},
    {"apply", apply, true, " reason lock "},
    {"lock", apply, false, " reason "},
    {"history", history, false, ""},
    {"records", list_records, false, " at csv class state "},
    {"uncovered", list_uncovered, false, " at csv "},
};

static bool check_options(const Invocation *invocation, const GOptionEntry *options,
                          const char *allowed, GError **error)
{
    for (const GOptionEntry *option = options; option->long_name; option++) {
        bool given = option->arg == G_OPTION_ARG_NONE ? *(gboolean *)option->arg_data
                                                      : *(char **)option->arg_data != NULL;
        g_autofree char *word = g_strconcat(" ", option->long_name, " ", NULL);
        if (given && !strstr(allowed, word))
            return invocation_refuse(invocation, error, "--%s does not go with '%s'",
                                     option->long_name, invocation->operands[0]);
    }
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Options) given = {0};
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &given.reason, "TEXT", "Why it is applied or locked, for the ledger"),
        OPTION_FLAG("lock", &given.lock,
                    "Lock it as it is applied; or check that it can be locked"),
        OPTION_TEXT("at", &given.at, "DATE", "Judge the records as on that day"),
        OPTION_TEXT("list", &given.list, "EFFECT",
                    "For simulate, list: class, sooner, later, due, spared, uncovered or all"),
        OPTION_TEXT("class", &given.class_name, "NAME", "Only the records that this class governs"),
        OPTION_TEXT("state", &given.state, "STATE",
                    "Only records that are: uncovered, permanent, open, running, review or due"),
        OPTION_FLAG("text", &given.text, "For show, print the policy's text"),
        OPTION_TEXT("entry", &given.entry, "N", "For show, print the text that this entry applied"),
        OPTION_FLAG("csv", &given.csv, "Print a table for a spreadsheet"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 2, error))
        return false;
    size_t verb = 0;
    while (verb < G_N_ELEMENTS(VERBS) && !g_str_equal(VERBS[verb].name, invocation->operands[0]))
        verb++;
    if (verb == G_N_ELEMENTS(VERBS) || VERBS[verb].takes_file != (invocation->count == 2))
        return invocation_refuse(invocation, error, "these arguments do not fit together");
    if (!check_options(invocation, options, VERBS[verb].options, error) ||
        !invocation_check_format(invocation, given.csv || given.text || given.entry, error))
        return false;
    g_autoptr(Policy) policy =
        VERBS[verb].takes_file ? policy_load(invocation->operands[1], error) : NULL;
    g_autoptr(Archive) archive =
        policy || !VERBS[verb].takes_file ? invocation_open(invocation, error) : NULL;
    Form form = invocation->json ? FORM_JSON : (given.csv ? FORM_CSV : FORM_PLAIN);
    return archive && VERBS[verb].run(&(Request){archive, &given, policy, form}, error);
}

const Command command_policy = {
    "policy",
    "show | check FILE | simulate FILE | apply FILE | lock | history | records | uncovered",
    "Show, try and apply the retention policy\n\n"
    "  muniment policy show --text > ours.policy\n"
    "  muniment policy check ours.policy\n"
    "  muniment policy simulate ours.policy --at 2030-12-31\n"
    "  muniment policy apply ours.policy --reason 'Approved by the board'\n\n"
    "A lock cannot be undone: from then on the policy can only be lengthened.",
    run};
