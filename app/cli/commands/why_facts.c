#include "app/cli/commands/why_facts.h"

#include "app/cli/labels.h"
#include "app/cli/visitor.h"
#include "archive/destroyed.h"
#include "retention/destruction/certificate_act.h"
#include "retention/destruction/certificate_file.h"
#include "retention/plans/judgement.h"
#include "retention/plans/plan_list.h"
#include "retention/schedule/reasoning.h"

/* One record, being looked into. */
typedef struct {
    Searcher *searcher;
    uint64_t record;
    Question question;
    Calendar *calendar; /* in the policy's zone */
} Case;

static Json *json_of_day(bool known, Day day)
{
    return known ? json_string(day_text(day).text) : json_null();
}

static void put_end(Json *object, const Case *in, TermState state, int64_t due)
{
    bool known = due != TIMESTAMP_UNKNOWN;
    json_put(object, "state", json_string(term_state_name(state)));
    json_put(object, "last_day",
             json_of_day(known, known ? calendar_day(in->calendar, due - 1) : 0));
    json_put(object, "due", json_of_time(due));
}

static Json *json_of_period(const PeriodReason *reason)
{
    Json *object = json_object();
    json_put(object, "period", json_of_bytes(reason->period->text));
    json_put(object, "trigger", json_string(trigger_name(reason->period->trigger)));
    json_put(object, "event", json_of_bytes(reason->period->event));
    json_put(object, "note", json_of_bytes(reason->note));
    json_put(object, "start", json_of_day(reason->started, reason->start));
    json_put(object, "cutoff", json_of_day(reason->started, reason->cutoff));
    json_put(object, "last_day", json_of_day(reason->started, reason->last));
    return object;
}

static Json *json_of_class(const Case *in, const ClassReason *reason)
{
    Json *object = json_object(), *periods = json_array();
    json_put(object, "class", json_of_bytes(reason->class->name));
    json_put(object, "authority", json_of_bytes(reason->class->authority));
    json_put(object, "rule", json_of_bytes(reason->rule->name));
    json_put(object, "rule_line", json_of_count(reason->rule->line));
    json_put(object, "fit", json_string(fit_text(reason->fit)));
    json_put(object, "cutoff",
             reason->class->cutoff == CUTOFF_NONE
                 ? json_null()
                 : json_string(cutoff_name(reason->class->cutoff)));
    json_put(object, "then", json_string(class_then_name(reason->class)));
    put_end(object, in, reason->state, reason->due);
    for (unsigned i = 0; i < reason->periods->len; i++)
        json_array_append_new(periods,
                              json_of_period(&g_array_index(reason->periods, PeriodReason, i)));
    json_put(object, "periods", periods);
    return object;
}

static void put_reasoning(Json *facts, const Case *in, const Schedule *schedule,
                          const Reasoning *reasoning)
{
    const Policy *policy = schedule_policy(schedule);
    const Term *term = &reasoning->term;
    uint64_t entry = schedule_entry(schedule);
    json_put(facts, "policy",
             json_pack("{sososssb}", "title", json_of_bytes(policy->title), "entry",
                       entry ? json_of_count(entry) : json_null(), "zone", policy->zone_name,
                       "locked", schedule_is_locked(schedule)));
    json_put(facts, "class", json_of_bytes(term->class_name));
    json_put(facts, "authority", json_of_bytes(term->authority));
    put_end(facts, in, term->state, term->due);
    json_put(facts, "then_review", json_boolean(term->then_review));
    json_put(facts, "at_source", json_boolean(term->at_source));
    Json *classes = json_array();
    for (unsigned i = 0; i < reasoning->classes->len; i++)
        json_array_append_new(
            classes, json_of_class(in, &g_array_index(reasoning->classes, ClassReason, i)));
    json_put(facts, "classes", classes);
}

static Json *json_of_holds(const Case *in, const Coverage *coverage)
{
    Json *list = json_array();
    g_autoptr(GArray) grips = coverage_grips(coverage, in->record);
    for (unsigned i = 0; i < grips->len; i++) {
        const Grip *grip = &g_array_index(grips, Grip, i);
        if (visitor_is_partial() && !(grip->hold->matter && visitor_knows(grip->hold->matter)))
            continue;
        Json *object = json_object();
        json_put(object, "name", json_of_bytes(grip->hold->name));
        json_put(object, "matter", json_of_bytes(grip->hold->matter_name));
        json_put(object, "reason", json_of_bytes(grip->hold->reason));
        json_put_stamp(object, "placed", &grip->hold->placed);
        json_put(object, "reach", json_string(tie_name(grip->tie)));
        json_put(object, "how", json_string(tie_words(grip->tie)));
        json_array_append_new(list, object);
    }
    return list;
}

static void put_amendments(Json *facts, const Case *in, const Plan *plan)
{
    for (unsigned i = 0; i < plan->amendments->len; i++) {
        const PlanDeed *deed = plan->amendments->pdata[i];
        bool defers = plan_deed_changes(deed, CHANGE_DEFERRED);
        if (!(defers || plan_deed_changes(deed, CHANGE_STRUCK)) ||
            !plan_deed_lot_of(deed, in->record))
            continue;
        Json *object = json_object();
        json_put(object, "plan", json_string(plan_id(plan_entry(plan)).text));
        json_put(object, "reason", json_of_bytes(deed->is.reason));
        json_put_stamp(object, "decided", &deed->stamp);
        if (defers) {
            bool last = deed == plans_deferral(in->question.plans, plan->erasure, in->record);
            json_put(object, "until", json_of_time(deed->is.until));
            json_put(object, "in_force", json_boolean(last && in->question.now <= deed->is.until));
        }
        json_array_append_new(json_object_get(facts, defers ? "deferrals" : "strikes"), object);
    }
}

/* How a run would judge it now: for a request, or with NULL for expiry. */
static Judgement *judge(const Case *in, const Erasure *erasure, Standing *standing, GError **error)
{
    Question question = in->question;
    question.erasure = erasure;
    Judgement *judgement = judgement_make(in->searcher, &question, error);
    const Verdict *verdict = judgement ? judgement_of(judgement, in->record) : NULL;
    *standing = verdict ? verdict->standing : STANDING_RETAINED;
    return judgement;
}

static bool put_plans(Json *facts, const Case *in, const Erasure *erasure, Standing standing,
                      GError **error)
{
    g_autoptr(GPtrArray) listing = plans_listing(in->question.plans, in->record);
    for (unsigned i = 0; i < listing->len; i++) {
        const Plan *plan = listing->pdata[i];
        if (plan->erasure != erasure)
            continue;
        g_autoptr(PlanList) list =
            plan_list_of(catalog_archive(searcher_catalog(in->searcher)), plan, error);
        if (!list)
            return false;
        Json *object = json_object();
        json_put(object, "plan", json_string(plan_id(plan_entry(plan)).text));
        json_put(object, "request", json_of_bytes(erasure ? erasure->made->is.name : NULL));
        json_put_stamp(object, "made", &plan->made->stamp);
        json_put(object, "approvals", json_of_count(list->approvals->len));
        json_put(object, "approvals_needed", json_of_count(list->needed));
        json_put(object, "would_destroy", json_boolean(standing < STANDING_DEFERRED));
        json_array_append_new(json_object_get(facts, "plans"), object);
    }
    return true;
}

static bool put_erasures(Json *facts, const Case *in, const Term *term, GError **error)
{
    g_autoptr(GPtrArray) erasures = plans_erasures_of(in->question.plans, in->record);
    for (unsigned i = 0; i < erasures->len; i++) {
        const Erasure *erasure = erasures->pdata[i];
        Standing standing;
        g_autoptr(Judgement) judgement = judge(in, erasure, &standing, error);
        if (!judgement || !put_plans(facts, in, erasure, standing, error))
            return false;
        bool by_class = standing == STANDING_LOCKED || standing == STANDING_RETAINED;
        Json *object = json_object();
        json_put(object, "name", json_of_bytes(erasure->made->is.name));
        json_put(object, "ground", json_of_bytes(erasure->made->is.ground));
        json_put(object, "reason", json_of_bytes(erasure->made->is.reason));
        json_put_stamp(object, "made", &erasure->made->stamp);
        json_put(object, "standing", json_string(standing_name(standing)));
        json_put(object, "kept_by", json_of_bytes(by_class ? term->ground : NULL));
        json_put(object, "authority", json_of_bytes(by_class ? term->ground_authority : NULL));
        json_array_append_new(json_object_get(facts, "erasures"), object);
    }
    return true;
}

bool why_put_kept(Json *facts, Searcher *searcher, uint64_t record, GError **error)
{
    g_autoptr(NumberSet) alone = numberset_new();
    numberset_add(alone, record);
    g_autoptr(Plans) plans = plans_load(searcher_catalog(searcher), error);
    Case in = {searcher, record,
               .question = {.plans = plans, .among = alone, .now = timestamp_now()}};
    Standing standing;
    g_autoptr(Judgement) judgement = plans ? judge(&in, NULL, &standing, error) : NULL;
    g_autoptr(Reasoning) reasoning =
        judgement ? schedule_explain(judgement->schedule, record, in.question.now, error) : NULL;
    if (!reasoning)
        return false;
    const Policy *policy = schedule_policy(judgement->schedule);
    g_autoptr(Calendar) calendar = calendar_new(policy->zone, policy->fiscal_month);
    in.calendar = calendar;
    put_reasoning(facts, &in, judgement->schedule, reasoning);
    bool ended = reasoning->term.state == TERM_DUE || reasoning->term.state == TERM_REVIEW;
    json_put(facts, "needed", json_boolean(ended && standing == STANDING_RETAINED));
    json_put(facts, "holds", json_of_holds(&in, judgement->coverage));
    json_object_update_new(
        facts, json_pack("{s[]s[]s[]s[]}", "deferrals", "strikes", "erasures", "plans"));
    /* A plan or a request would tell of the holds that it passes over, and of other people. */
    if (visitor_is_partial())
        return true;
    for (unsigned i = 0; i < plans->plans->len; i++)
        put_amendments(facts, &in, plans->plans->pdata[i]);
    return put_plans(facts, &in, NULL, standing, error) &&
           put_erasures(facts, &in, &reasoning->term, error);
}

/* `*group` gets the one of a certificate's `groups` that lists the record, if any does. */
static bool find_group(const Json *groups, const Entry *destroyed, uint64_t record,
                       const Json **group, GError **error)
{
    for (size_t i = 0; !*group && i < json_array_size(groups); i++) {
        const Json *each = json_array_get(groups, i);
        g_autoptr(NumberSet) records =
            certificate_set_of_json(json_object_get(each, "ids"), destroyed->number, error);
        if (!records)
            return false;
        *group = numberset_has(records, record) ? each : NULL;
    }
    return true;
}

static void put_copy(Json *facts, const char *key, const Json *from, const char *name)
{
    Json *value = json_object_get(from, name);
    json_put(facts, key, value ? json_incref(value) : json_null());
}

bool why_put_destroyed(Json *facts, Archive *archive, const Entry *capture, GError **error)
{
    g_auto(Event) by = {0};
    if (!archive_destruction_of(archive, capture, &by, error))
        return false;
    g_autoptr(Json) certified = certificate_act_read(archive, &by.entry, error);
    const Json *class = NULL, *source = NULL;
    if (!certified ||
        !find_group(json_object_get(certified, "classes"), &by.entry, capture->number, &class,
                    error) ||
        !find_group(json_object_get(certified, "at_source"), &by.entry, capture->number, &source,
                    error))
        return false;
    const Head *head = ledger_head(archive->ledger);
    g_auto(Event) newest = {0};
    if (head->unfinished && !archive_entry(archive, head->destroyed, &newest, error))
        return false;
    json_put(facts, "state", json_string("destroyed"));
    json_put(facts, "destroyed", json_of_time(by.entry.time));
    json_put(facts, "unfinished", json_boolean(newest.entry.subject == by.entry.subject));
    json_put(facts, "operator", certificate_json_of_operator(&by.entry));
    json_put(facts, "plan", json_string(plan_id(by.entry.subject).text));
    put_copy(facts, "ground", certified, "ground");
    put_copy(facts, "reason", certified, "reason");
    put_copy(facts, "class", class, "name");
    put_copy(facts, "authority", class, "authority");
    put_copy(facts, "approvals", certified, "approvals");
    json_put(facts, "at_source", json_boolean(source));
    put_copy(facts, "source", source, "source");
    return true;
}
