#include "app/cli/commands.h"
#include "app/cli/output/disposal_output.h"
#include "app/cli/verb.h"
#include "archive/destroyed.h"
#include "base/file.h"
#include "base/notice.h"
#include "base/size.h"
#include "retention/routine.h"

static Json *routine_json(const Routine *routine)
{
    Json *object = json_object(), *runs = json_array();
    Json *waiting = json_array(), *erasures = json_array();
    for (unsigned i = 0; i < routine->runs->len; i++)
        json_array_append_new(runs,
                              disposal_json(&g_array_index(routine->runs, DisposalReport, i)));
    for (unsigned i = 0; i < routine->waiting->len; i++) {
        const WaitingPlan *plan = &g_array_index(routine->waiting, WaitingPlan, i);
        Json *one = json_object();
        json_put(one, "plan", json_string(plan_id(plan->plan).text));
        json_put(one, "due", json_of_count(plan->records));
        json_put(one, "review", json_of_count(plan->review));
        json_put(one, "approvals", json_of_count(plan->approvals));
        json_put(one, "approvals_needed", json_of_count(plan->needed));
        json_array_append_new(waiting, one);
    }
    for (unsigned i = 0; i < routine->erasures->len; i++) {
        const OpenErasure *erasure = &g_array_index(routine->erasures, OpenErasure, i);
        Json *one = json_object();
        json_put(one, "name", json_of_bytes(erasure->name));
        json_put(one, "due", json_of_count(erasure->due));
        json_put(one, "kept", json_of_count(erasure->kept));
        json_array_append_new(erasures, one);
    }
    json_put(object, "person_needed", json_boolean(routine_needs_person(routine)));
    json_put(object, "due", json_of_count(routine->due));
    json_put(object, "held", json_of_count(routine->held));
    json_put(object, "review", json_of_count(routine->review));
    json_put(object, "deferred", json_of_count(routine->deferred));
    json_put(object, "uncovered", json_of_count(routine->uncovered));
    json_put(object, "resumed", json_boolean(routine->resumed));
    json_put(object, "runs", runs);
    json_put(object, "proposed", json_of_texts(routine->proposed));
    json_put(object, "waiting", waiting);
    json_put(object, "erasures", erasures);
    json_put(object, "warnings", json_of_texts(routine->warnings));
    json_put(object, "troubles", json_of_texts(routine->troubles));
    return object;
}

static void print_done(const Routine *routine)
{
    if (routine->resumed)
        print_line("Finished a destruction that had been cut short.");
    for (unsigned i = 0; i < routine->runs->len; i++)
        print_disposal(&g_array_index(routine->runs, DisposalReport, i));
    for (unsigned i = 0; i < routine->proposed->len; i++)
        print_line("Proposed the plan %s.", (const char *)routine->proposed->pdata[i]);
}

static void print_state(const Routine *routine)
{
    print_line("Records whose time is up: %s due, %s for review, %s held, %s deferred. Covered by "
               "no rule: %s.",
               count_text(routine->due).text, count_text(routine->review).text,
               count_text(routine->held).text, count_text(routine->deferred).text,
               count_text(routine->uncovered).text);
    for (unsigned i = 0; i < routine->erasures->len; i++) {
        const OpenErasure *erasure = &g_array_index(routine->erasures, OpenErasure, i);
        print_line("The request '%s' is open: %s to erase, %s kept for now.", erasure->name,
                   counted(erasure->due, "record", "records").text, count_text(erasure->kept).text);
    }
    for (unsigned i = 0; i < routine->waiting->len; i++) {
        const WaitingPlan *plan = &g_array_index(routine->waiting, WaitingPlan, i);
        print_line("The plan %s waits %s: %s listed, %s for review, %u of %s.",
                   plan_id(plan->plan).text,
                   plan->approvals < plan->needed ? "for approval" : "to be run",
                   counted(plan->records, "record", "records").text, count_text(plan->review).text,
                   plan->approvals, counted(plan->needed, "approval", "approvals").text);
    }
}

static bool run(Invocation *invocation, GError **error)
{
    gboolean run_approved = false, no_wait = false;
    const GOptionEntry options[] = {
        OPTION_FLAG("run-approved", &run_approved, "Also run the plans that are approved"),
        OPTION_FLAG("no-wait", &no_wait, "Refuse if an ingest is running"),
        {0},
    };
    static const Verb verbs[] = {{"run", 0, 0, "run-approved no-wait", NULL}, {0}};
    g_autoptr(Archive) archive =
        verb_parse(invocation, options, verbs, error) ? invocation_open(invocation, error) : NULL;
    g_auto(Fd) lock = archive ? disposal_lock(archive, no_wait, error) : -1;
    if (lock < 0)
        return false;
    g_auto(Routine) routine = {0};
    bool done = routine_run(archive, run_approved, &routine, error);
    if (!invocation->json)
        print_done(&routine);
    if (!done)
        return false;
    g_autoptr(Json) object = routine_json(&routine);
    if (invocation->json)
        print_json(object);
    else
        print_state(&routine);
    print_flush();
    for (unsigned i = 0; i < routine.warnings->len; i++)
        notice("%s", (const char *)routine.warnings->pdata[i]);
    for (unsigned i = 0; i < routine.troubles->len; i++)
        notice("%s", (const char *)routine.troubles->pdata[i]);
    return !routine_needs_person(&routine) ||
           fail(error, FAULT_FAILED, "a person is needed; 'muniment dispose list' shows the plans");
}

const Command command_retention = {
    "retention", "run",
    "The scheduled job: propose what is due, and report\n\n"
    "It is safe to repeat and never approves. Its status is 1 when a person is needed.",
    run};
