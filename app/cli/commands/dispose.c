#include "app/cli/commands.h"
#include "app/cli/labels.h"
#include "app/cli/meter.h"
#include "app/cli/output/disposal_output.h"
#include "app/cli/output/plan_rows.h"
#include "app/cli/verb.h"
#include "archive/destroyed.h"
#include "base/file.h"
#include "base/notice.h"
#include "base/size.h"
#include "retention/plans/clock.h"
#include "retention/plans/erasure.h"
#include "retention/plans/plan_change.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    const Invocation *invocation;
    char *class_name, *owner, *source, *only, *reason, *until, *id_file, *list;
    gboolean dry, records, csv, no_wait;
    Archive *archive;

    /* Set by look. */
    Searcher *searcher;
    Plans *plans;
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->plans, plans_free);
    g_clear_pointer(&request->searcher, searcher_free);
    g_clear_pointer(&request->archive, archive_free);
    char *texts[] = {request->class_name, request->owner, request->source,  request->only,
                     request->reason,     request->until, request->id_file, request->list};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static const char *id_typed(const Request *request)
{
    return request->invocation->operands[1];
}

static bool look(Request *request, GError **error)
{
    request->searcher = searcher_open(request->archive, error);
    if (request->searcher)
        request->plans = plans_load(searcher_catalog(request->searcher), error);
    return request->plans;
}

static bool plan(void *context, GError **error)
{
    Request *request = context;
    if (!look(request, error))
        return false;
    Question question = {request->plans, .now = timestamp_now(), .class_name = request->class_name,
                         .owner = request->owner, .source = request->source};
    g_autoptr(Judgement) judgement = judgement_make(request->searcher, &question, error);
    return judgement && propose_and_print(request->searcher, request->plans, NULL, judgement,
                                          request->dry, request->invocation->json, error);
}

static Judgement *judge_plan(const Request *request, const Plan *plan, GError **error)
{
    if (plan->erasure)
        return erasure_judge(request->searcher, request->plans, plan->erasure, error);
    g_autoptr(NumberSet) records = plan_deed_records(plan->made);
    return judgement_make(request->searcher,
                          &(Question){request->plans, .among = records, .now = timestamp_now()},
                          error);
}

static bool show(void *context, GError **error)
{
    Request *request = context;
    const Plan *plan = rows_check_only(request->only, error) && look(request, error)
                           ? plans_find(request->plans, id_typed(request), error)
                           : NULL;
    g_autoptr(PlanList) list = plan ? plan_list_of(request->archive, plan, error) : NULL;
    if (!list)
        return false;
    g_autoptr(GError) unjudged = NULL;
    g_autoptr(Judgement) judgement = plan->end ? NULL : judge_plan(request, plan, &unjudged);
    g_autoptr(Json) summary = plan_summary(
        &(PlanView){searcher_catalog(request->searcher), request->plans, plan, list, judgement},
        error);
    RowFormat format = request->invocation->json ? ROWS_JSON : ROWS_TEXT;
    Rows rows = {request->searcher,
                 request->plans,
                 plan->erasure,
                 judgement,
                 request->csv ? ROWS_CSV : format,
                 request->only};
    bool listed = request->records || request->csv || request->only;
    if (!summary || (listed && !print_plan_rows(&rows, plan, list, error)))
        return false;
    if (listed)
        print_plan_warnings(summary);
    else
        print_plan(summary, request->invocation->json);
    return !unjudged ||
           fail(error, FAULT_FAILED, "today's dates, holds and warnings are missing above: %s",
                unjudged->message);
}

static bool list(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(Plans) plans = plans_read(request->archive, error);
    for (unsigned i = 0; plans && i < plans->plans->len; i++) {
        const Plan *plan = plans->plans->pdata[i];
        g_autoptr(PlanList) listed = plan_list_of(request->archive, plan, error);
        if (!listed)
            return false;
        const char *name = plan->erasure ? plan->erasure->made->is.name : NULL;
        uint64_t due = numberset_count(listed->records),
                 gone = plan->end ? plan->end->is.records : 0;
        g_autoptr(Json) object = json_object();
        json_put(object, "plan", json_string(plan_id(plan_entry(plan)).text));
        json_put(object, "ground", json_string(plan->made->is.ground));
        json_put(object, "request", json_of_bytes(name));
        json_put(object, "state", json_string(plan_state(plan, listed)));
        json_put_stamp(object, "made", &plan->made->stamp);
        json_put(object, "due", json_of_count(due));
        json_put(object, "destroyed", json_of_count(gone));
        if (request->invocation->json)
            print_json(object);
        else
            print_line("%-10s %s  %-9s %9s listed %9s destroyed  %s%s%s",
                       json_text_of(object, "plan"), json_text_of(object, "made_at"),
                       plan_state(plan, listed), count_text(due).text, count_text(gone).text,
                       plan->made->is.ground, name ? ": " : "", name ? name : "");
    }
    if (plans && plans->plans->len == 0)
        notice("there is no plan yet; 'muniment dispose plan' makes one");
    return plans;
}

/* Of the plan as the ledger has it now. */
static Json *summarise(const Request *request, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(request->archive, error);
    g_autoptr(Plans) plans = catalog ? plans_load(catalog, error) : NULL;
    const Plan *plan = plans ? plans_find(plans, id_typed(request), error) : NULL;
    g_autoptr(PlanList) listed = plan ? plan_list_of(request->archive, plan, error) : NULL;
    return listed ? plan_summary(&(PlanView){catalog, plans, plan, listed, NULL}, error) : NULL;
}

static bool print_result(const Request *request, GError **error)
{
    g_autoptr(Json) summary = summarise(request, error);
    if (summary)
        print_plan(summary, request->invocation->json);
    return summary;
}

static bool amend(const Request *request, const char *change, GError **error)
{
    const Invocation *invocation = request->invocation;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(Id));
    Amendment amendment = {change, ids, request->reason, TIMESTAMP_UNKNOWN};
    if (invocation->count < 3 && !request->id_file)
        return invocation_refuse(invocation, error, "give ids, or --ids FILE");
    if (g_str_equal(change, CHANGE_DEFERRED) && !request->until)
        return invocation_refuse(invocation, error, "say for how long, with --until DATE");
    int64_t first = 0;
    uint64_t changed = 0;
    if ((request->until && !timestamp_parse(request->until, &first, &amendment.until, error)) ||
        !verb_read_ids(invocation, request->archive, request->id_file, ids, error) ||
        !plan_amend(request->archive, id_typed(request), &amendment, &changed, error))
        return false;
    if (changed == 0)
        notice("the plan had them so already, and is unchanged");
    return print_result(request, error);
}

static bool strike(void *request, GError **error)
{
    return amend(request, CHANGE_STRUCK, error);
}

static bool defer(void *request, GError **error)
{
    return amend(request, CHANGE_DEFERRED, error);
}

static bool include(void *request, GError **error)
{
    return amend(request, CHANGE_INCLUDED, error);
}

static bool cancel(void *context, GError **error)
{
    const Request *request = context;
    return plan_cancel(request->archive, id_typed(request), request->reason, error) &&
           print_result(request, error);
}

static bool confirm_clock(const Json *summary, GError **error)
{
    if (!json_is_object(json_object_get(summary, "clock_jump")) ||
        json_is_object(json_object_get(summary, "end")) || !isatty(STDIN_FILENO) ||
        !isatty(STDERR_FILENO))
        return true;
    print_plan_warnings(summary);
    notice("is it really %s now? Type yes to approve", timestamp_text(timestamp_now()).text);
    char answer[16] = "";
    return (fgets(answer, sizeof answer, stdin) &&
            g_ascii_strcasecmp(g_strstrip(answer), "yes") == 0) ||
           fail(error, FAULT_REFUSED, "the plan was not approved");
}

static bool approve(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(Json) before = summarise(request, error);
    Digest seen;
    if (!before)
        return false;
    if (!digest_parse(&seen, request->list ? request->list : json_text_of(before, "list")))
        return fail(error, FAULT_REFUSED,
                    "--list needs the 64 hex digits that 'muniment dispose show' gives");
    /* With a clock that is behind there is nothing to ask: the approval will be refused. */
    if ((clock_check(request->archive, NULL) && !confirm_clock(before, error)) ||
        !plan_approve(request->archive, id_typed(request), &seen, request->reason, error))
        return false;
    g_autoptr(Json) after = summarise(request, error);
    if (!after)
        return false;
    print_plan(after, request->invocation->json);
    if (g_str_equal(json_text_of(after, "state"), "proposed"))
        notice("another person must approve too, under a login of their own");
    return true;
}

static bool carry_out(void *context, GError **error)
{
    const Request *request = context;
    g_auto(Fd) lock = disposal_lock(request->archive, request->no_wait, error);
    if (lock < 0)
        return false;
    Progress progress = {0};
    g_autoptr(Meter) meter = meter_start(&(MeterStage){"Destroying", "packs", &progress, 1}, 1);
    DisposalReport report;
    bool done = disposal_run(request->archive, id_typed(request), &progress, &report, error);
    g_clear_pointer(&meter, meter_stop);
    g_autoptr(Json) object = done ? disposal_json(&report) : NULL;
    if (done && request->invocation->json)
        print_json(object);
    else if (done)
        print_disposal(&report);
    return done;
}

static const Verb VERBS[] = {
    {"plan", 0, 0, "class owner source dry-run", plan},
    {"list", 0, 0, "", list},
    {"show", 1, 1, "records csv only", show},
    {"strike", 1, UINT_MAX, "ids reason", strike},
    {"defer", 1, UINT_MAX, "ids reason until", defer},
    {"include", 1, UINT_MAX, "ids reason", include},
    {"cancel", 1, 1, "reason", cancel},
    {"approve", 1, 1, "list reason", approve},
    {"run", 1, 1, "no-wait", carry_out},
    {0},
};

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXT("class", &request.class_name, "NAME", "With plan: only this record class"),
        OPTION_TEXT("owner", &request.owner, "NAME", "With plan: only this business owner's"),
        OPTION_TEXT("source", &request.source, "NAME", "With plan: only this source"),
        OPTION_FLAG("dry-run", &request.dry, "With plan: show it, and record nothing"),
        OPTION_FLAG("records", &request.records, "With show: list the records"),
        OPTION_FLAG("csv", &request.csv, "List them as a table for a spreadsheet"),
        OPTION_TEXT("only", &request.only, "STANDING", "List only those that stand so, as review"),
        OPTION_TEXT("ids", &request.id_file, "FILE",
                    "The records in a list, or in a CSV's id column"),
        OPTION_TEXT("reason", &request.reason, "TEXT", "Why; it stays in the ledger for ever"),
        OPTION_TEXT("until", &request.until, "DATE",
                    "With defer: keep them to the end of this day"),
        OPTION_TEXT("list", &request.list, "HASH", "With approve: only if the list has this hash"),
        OPTION_FLAG("no-wait", &request.no_wait, "With run: refuse if an ingest is running"),
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, VERBS, error);
    if (!verb || !invocation_check_format(invocation, request.csv, error))
        return false;
    request.archive = invocation_open(invocation, error);
    return request.archive && verb->run(&request, error);
}

const Command command_dispose = {
    "dispose", "plan | list | show|approve|run|cancel PLAN | strike|defer|include PLAN [ID...]",
    "Plan, approve and run the destruction of records whose time is up\n\n"
    "  muniment dispose plan\n"
    "  muniment dispose show P57 --csv >plan.csv\n"
    "  muniment dispose defer P57 M1-42 --until 2035-06-30 --reason 'Tax audit'\n"
    "  muniment dispose approve P57\n"
    "  muniment dispose run P57\n\n"
    "Only run destroys. It checks dates and holds again, and passes over what is now kept.\n"
    "Records for review are destroyed only if included. Any amendment voids the approvals.",
    run};
