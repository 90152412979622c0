#include "app/cli/commands.h"
#include "app/cli/labels.h"
#include "app/cli/output/plan_rows.h"
#include "app/cli/verb.h"
#include "archive/destroyed.h"
#include "base/notice.h"
#include "base/size.h"
#include "retention/plans/erasure.h"
#include "retention/plans/plan_change.h"

typedef struct {
    const Invocation *invocation;
    char *reason, *custodian, *query, *id_file, *within, *syntax, *zone, *only;
    gboolean mistake, families, containers, dry, csv;
    Archive *archive;
    Searcher *searcher;
    Plans *plans;
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->plans, plans_free);
    g_clear_pointer(&request->searcher, searcher_free);
    g_clear_pointer(&request->archive, archive_free);
    char *texts[] = {request->reason, request->custodian, request->query, request->id_file,
                     request->within, request->syntax,    request->zone,  request->only};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool check_choice(const Request *request, bool by_ids, GError **error)
{
    const Invocation *invocation = request->invocation;
    if (by_ids == (request->custodian || request->query))
        return invocation_refuse(invocation, error,
                                 "give ids or --ids; or else --custodian, --query or both");
    return request->query ||
           !(request->within || request->syntax || request->zone || request->families) ||
           invocation_refuse(invocation, error, "a search's options need --query");
}

static bool make(void *context, GError **error)
{
    const Request *request = context;
    const Invocation *invocation = request->invocation;
    bool by_ids = invocation->count > 2 || request->id_file;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(Id));
    Inquiry inquiry = {request->query, request->syntax, request->zone, .within = request->within,
                       .families = request->families != 0};
    ErasureOrder order = {invocation->operands[1], request->reason, request->mistake,
                          .scope = {by_ids ? ids : NULL, request->custodian,
                                    request->query ? &inquiry : NULL, request->containers}};
    g_autoptr(PlanDeed) draft =
        check_choice(request, by_ids, error) &&
                verb_read_ids(invocation, request->archive, request->id_file, ids, error)
            ? erasure_draft(request->searcher, request->plans, &order, error)
            : NULL;
    if (!draft)
        return false;
    g_autoptr(Erasure) erasure = erasure_new(draft);
    g_autoptr(Judgement) judgement =
        erasure_judge(request->searcher, request->plans, erasure, error);
    if (!judgement || (!request->dry && !erasure_commit(request->archive, draft, error)))
        return false;
    if (judgement->verdicts->len == 0)
        notice("the request reaches no record");
    return propose_and_print(request->searcher, request->plans, erasure, judgement, request->dry,
                             invocation->json, error);
}

static const Erasure *find(const Request *request, GError **error)
{
    return plans_find_erasure(request->plans, request->invocation->operands[1], error);
}

static bool plan(void *context, GError **error)
{
    const Request *request = context;
    const Erasure *erasure = find(request, error);
    g_autoptr(Judgement) judgement =
        erasure ? erasure_judge(request->searcher, request->plans, erasure, error) : NULL;
    return judgement && propose_and_print(request->searcher, request->plans, erasure, judgement,
                                          request->dry, request->invocation->json, error);
}

static Json *request_json(const Request *request, const Erasure *erasure, GError **error)
{
    const Destroyed *destroyed = archive_destroyed(request->archive, error);
    if (!destroyed)
        return NULL;
    g_autoptr(NumberSet) reached = plan_deed_records(erasure->made),
                         left = erasure_records(erasure);
    uint64_t all = numberset_count(reached);
    numberset_subtract(reached, destroyed->records);
    numberset_subtract(left, destroyed->records);
    const char *state = numberset_count(left) ? "open" : "done";
    Json *object = json_object(), *plans = json_array();
    json_put(object, "name", json_of_bytes(erasure->made->is.name));
    json_put(object, "ground", json_string(erasure->made->is.ground));
    json_put(object, "reason", json_of_bytes(erasure->made->is.reason));
    json_put_stamp(object, "made", &erasure->made->stamp);
    json_put(object, "state", json_string(erasure->withdrawn ? "withdrawn" : state));
    json_put(object, "erased", json_of_count(all - numberset_count(reached)));
    json_put(object, "outstanding", json_of_count(erasure->withdrawn ? 0 : numberset_count(left)));
    json_put(object, "not_taken",
             json_of_count(numberset_count(reached) - json_count_of(object, "outstanding")));
    for (unsigned i = 0; i < erasure->plans->len; i++)
        json_array_append_new(plans,
                              json_string(plan_id(plan_entry(erasure->plans->pdata[i])).text));
    json_put(object, "plans", plans);
    return object;
}

static void print_request(const Json *object)
{
    print_line("%s (%s), made by %s at %s, is %s: %s erased, %s outstanding, %s not taken",
               json_text_of(object, "name"), json_text_of(object, "ground"),
               json_text_of(object, "made_by"), json_text_of(object, "made_at"),
               json_text_of(object, "state"), count_text(json_count_of(object, "erased")).text,
               count_text(json_count_of(object, "outstanding")).text,
               count_text(json_count_of(object, "not_taken")).text);
}

static bool list(void *context, GError **error)
{
    const Request *request = context;
    for (unsigned i = 0; i < request->plans->erasures->len; i++) {
        g_autoptr(Json) object = request_json(request, request->plans->erasures->pdata[i], error);
        if (!object)
            return false;
        (request->invocation->json ? print_json : print_request)(object);
    }
    if (request->plans->erasures->len == 0)
        notice("there is no request");
    return true;
}

static bool show(void *context, GError **error)
{
    const Request *request = context;
    const Erasure *erasure = rows_check_only(request->only, error) ? find(request, error) : NULL;
    g_autoptr(Judgement) judgement =
        erasure ? erasure_judge(request->searcher, request->plans, erasure, error) : NULL;
    g_autoptr(Json) object = judgement ? request_json(request, erasure, error) : NULL;
    if (!object)
        return false;
    json_put(object, "warnings", json_of_texts(judgement->warnings));
    print_plan_warnings(object);
    g_autoptr(NumberSet) records = plan_deed_records(erasure->made);
    Rows rows = {
        request->searcher, request->plans, erasure, judgement, request->csv ? ROWS_CSV : ROWS_TEXT,
        request->only};
    if (request->invocation->json) {
        Json *array = judged_rows_json(&rows, records, error);
        if (!array)
            return false;
        json_put(object, "records", array);
        print_json(object);
        return true;
    }
    if (!request->csv) {
        print_request(object);
        print_line("Reason: %s", erasure->made->is.reason);
    }
    for (unsigned i = 0; !request->csv && i < erasure->plans->len; i++) {
        const Plan *one = erasure->plans->pdata[i];
        print_line("Plan %s: %s", plan_id(plan_entry(one)).text,
                   one->end ? one->end->is.change : "open");
    }
    return print_judged_rows(&rows, records, error);
}

static bool withdraw(void *context, GError **error)
{
    Request *request = context;
    if (!erasure_withdraw(request->archive, request->invocation->operands[1], request->reason,
                          error))
        return false;
    plans_free(request->plans);
    request->plans = plans_read(request->archive, error);
    const Erasure *erasure = request->plans ? find(request, error) : NULL;
    g_autoptr(Json) object = erasure ? request_json(request, erasure, error) : NULL;
    if (object)
        (request->invocation->json ? print_json : print_request)(object);
    return object;
}

static const Verb VERBS[] = {
    {"request", 1, UINT_MAX,
     "reason mistake custodian query ids within syntax zone families containers dry-run", make},
    {"list", 0, 0, "", list},
    {"show", 1, 1, "csv only", show},
    {"plan", 1, 1, "dry-run", plan},
    {"withdraw", 1, 1, "reason", withdraw},
    {0},
};

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &request.reason, "TEXT", "Why; it stays in the ledger for ever"),
        OPTION_FLAG("mistake", &request.mistake, "They should never have been captured"),
        OPTION_TEXT("custodian", &request.custodian, "NAME", "This custodian's records"),
        OPTION_TEXT("query", &request.query, "QUERY", "The records that this search finds"),
        OPTION_TEXT("ids", &request.id_file, "FILE",
                    "The records in a list, or in a CSV's id column"),
        OPTION_TEXT("within", &request.within, "QUERY", "Search only what this query finds"),
        OPTION_TEXT("syntax", &request.syntax, "NAME", "The syntax of queries: dtsearch or kql"),
        OPTION_TEXT("zone", &request.zone, "ZONE", "The zone of dates, such as Europe/London"),
        OPTION_FLAG("families", &request.families, "Take a mail whose attachment is a hit"),
        OPTION_FLAG("containers", &request.containers,
                    "Take any record with a hit inside, even a whole mailbox"),
        OPTION_FLAG("dry-run", &request.dry, "Show the plan, and record nothing"),
        OPTION_FLAG("csv", &request.csv, "With show: print a table for a spreadsheet"),
        OPTION_TEXT("only", &request.only, "STANDING", "With show: only those that stand so"),
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, VERBS, error);
    if (!verb || !invocation_check_format(invocation, request.csv, error))
        return false;
    request.archive = invocation_open(invocation, error);
    request.searcher = request.archive ? searcher_open(request.archive, error) : NULL;
    request.plans = request.searcher ? plans_load(searcher_catalog(request.searcher), error) : NULL;
    return request.plans && verb->run(&request, error);
}

const Command command_erase = {
    "erase", "request NAME [ID|PATH...] | list | show|plan|withdraw NAME",
    "Plan the erasure of a person's data, or of a mistaken capture\n\n"
    "  muniment erase request DSR-17 --custodian 'Dana Ruiz' --reason 'GDPR Art. 17'\n"
    "  muniment erase request IT-9 --mistake --query 'path:private' --reason 'Wrong folder'\n"
    "  muniment erase show DSR-17\n\n"
    "A request makes a plan of all versions, which 'muniment dispose' approves and runs.\n"
    "Its name and reason stay in the ledger for ever, so keep personal data out of them.",
    run};
