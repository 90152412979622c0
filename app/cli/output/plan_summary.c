#include "app/cli/output/plan_summary.h"

#include "app/cli/labels.h"
#include "app/cli/output.h"
#include "archive/destroyed.h"
#include "archive/media/offline.h"
#include "retention/plans/clock.h"
#include "retention/plans/proposal.h"

const char *plan_state(const Plan *plan, const PlanList *list)
{
    if (plan->end)
        return plan->end->is.change;
    return plan_list_approved(list) ? "approved" : "proposed";
}

/* Null where a part of a lot is meant and some of that has been destroyed. */
static Json *size_json(Catalog *catalog, const Lot *lot, const NumberSet *part, GError **error)
{
    if (runs_count(lot->records, part) == runs_count(lot->records, NULL))
        return json_of_count(lot->bytes);
    uint64_t bytes = 0;
    g_auto(Record) record = {0};
    for (Runs runs = {.rest = lot->records}; runs_next(&runs);) {
        if (!numberset_has(part, runs.record))
            continue;
        if (!catalog_record(catalog, runs.record, &record, error))
            return NULL;
        if (!record.entry)
            return json_null();
        bytes += address_size(record.content);
    }
    return json_of_count(bytes);
}

static bool add_group(Json *groups, Catalog *catalog, const Lot *lot, const char *standing,
                      const NumberSet *part, GError **error)
{
    uint64_t records = runs_count(lot->records, part);
    Json *bytes = records ? size_json(catalog, lot, part, error) : NULL;
    if (!bytes)
        return records == 0;
    Json *group = json_object();
    json_put(group, "standing", json_string(standing));
    json_put(group, "class", json_of_bytes(lot->class_name));
    json_put(group, "owner", json_of_bytes(lot->owner));
    json_put(group, "records", json_of_count(records));
    json_put(group, "bytes", bytes);
    json_put(group, "at_source", json_of_count(runs_count(lot->at_source, part)));
    json_array_append_new(groups, group);
    return true;
}

static Json *groups_json(const PlanView *view, GError **error)
{
    const PlanList *list = view->list;
    g_autoptr(NumberSet) untouched = plan_deed_records(view->plan->made);
    numberset_subtract(untouched, list->included);
    numberset_subtract(untouched, list->struck);
    numberset_subtract(untouched, list->deferred);
    g_autoptr(Json) groups = json_array();
    const GArray *lots = view->plan->made->lots;
    for (unsigned i = 0; i < lots->len; i++) {
        const Lot *lot = &g_array_index(lots, Lot, i);
        bool due = lot->standing == STANDING_DUE;
        if (!add_group(groups, view->catalog, lot, standing_name(lot->standing),
                       due ? list->records : untouched, error) ||
            (!due &&
             !add_group(groups, view->catalog, lot, CHANGE_INCLUDED, list->included, error)))
            return NULL;
    }
    return g_steal_pointer(&groups);
}

static uint64_t total(const Json *groups, const char *standing, const char *key)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (g_str_equal(json_text_of(json_array_get(groups, i), "standing"), standing))
            sum += json_count_of(json_array_get(groups, i), key);
    return sum;
}

static void put_counts(Json *object, const PlanView *view, const Json *groups)
{
    for (Standing standing = 0; standing <= STANDING_STRUCK; standing++) {
        uint64_t count = total(groups, standing_name(standing), "records");
        if (standing == STANDING_DUE)
            count = numberset_count(view->list->records);
        count += standing == STANDING_DEFERRED ? numberset_count(view->list->deferred) : 0;
        count += standing == STANDING_STRUCK ? numberset_count(view->list->struck) : 0;
        count += standing == STANDING_UNCOVERED ? view->plan->made->is.uncovered : 0;
        json_put(object, standing_name(standing), json_of_count(count));
    }
    static const char *const keys[] = {"bytes", "at_source"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_put(
            object, keys[i],
            json_of_count(total(groups, "due", keys[i]) + total(groups, CHANGE_INCLUDED, keys[i])));
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (json_is_null(json_object_get(json_array_get(groups, i), "bytes")))
            json_put(object, "bytes", json_null());
}

static Json *deed_json(const PlanDeed *deed, const char *key)
{
    Json *object = json_object();
    json_put(object, "entry", json_of_count(deed->stamp.entry));
    json_put_stamp(object, key, &deed->stamp);
    json_put(object, "records", json_of_count(deed->is.records));
    json_put(object, "reason", json_of_bytes(deed->is.reason));
    return object;
}

static void put_history(Json *object, const Plan *plan, const PlanList *list)
{
    Json *amendments = json_array(), *approvals = json_array();
    for (unsigned i = 0; i < plan->amendments->len; i++) {
        const PlanDeed *deed = plan->amendments->pdata[i];
        Json *amendment = deed_json(deed, "made");
        json_put(amendment, "change", json_string(deed->is.change));
        json_put(amendment, "until", json_of_time(deed->is.until));
        json_array_append_new(amendments, amendment);
    }
    for (unsigned i = 0; i < list->approvals->len; i++) {
        const PlanDeed *deed = list->approvals->pdata[i];
        Json *approval = deed_json(deed, "approved");
        json_put(approval, "meaning", json_of_bytes(deed->is.meaning));
        json_array_append_new(approvals, approval);
    }
    json_put(object, "amendments", amendments);
    json_put(object, "approvals", approvals);
    json_put(object, "approvals_needed", json_of_count(list->needed));
    Json *end = plan->end ? deed_json(plan->end, "ended") : json_null();
    if (plan_deed_changes(plan->end, CHANGE_RUN)) {
        json_put(end, "held", json_of_count(plan_deed_count(plan->end, STANDING_HELD)));
        json_put(end, "not_due", json_of_count(plan_deed_count(plan->end, STANDING_RETAINED)));
    }
    json_put(object, "end", end);
}

/* What a run would pass over today. */
static uint64_t count_kept_since(const PlanView *view)
{
    uint64_t count = 0;
    for (uint64_t record = 0; numberset_next(view->list->records, &record); record++) {
        const Verdict *verdict = judgement_of(view->judgement, record);
        count += !verdict || !plan_list_takes(view->list, record, verdict->standing);
    }
    return count;
}

/* A strike binds one plan only. */
static bool warn_of_rivals(Json *warnings, const PlanView *view, GError **error)
{
    if (view->plan->end || numberset_count(view->list->struck) == 0)
        return true;
    for (unsigned i = 0; i < view->plans->plans->len; i++) {
        const Plan *other = view->plans->plans->pdata[i];
        if (other->end)
            continue;
        g_autoptr(PlanList) list = plan_list_of(catalog_archive(view->catalog), other, error);
        if (!list)
            return false;
        numberset_intersect(list->records, view->list->struck);
        uint64_t count = numberset_count(list->records);
        if (count)
            json_array_append_new(
                warnings, json_sprintf("the open plan %s still lists %s struck from this one",
                                       plan_id(plan_entry(other)).text,
                                       counted(count, "record", "records").text));
    }
    return true;
}

static bool put_warnings(Json *object, const PlanView *view, GError **error)
{
    ClockJump jump;
    if (!clock_jump_for(catalog_archive(view->catalog), view->plans, view->plan, &jump, error))
        return false;
    Json *warnings = json_array(), *gap = jump.count ? json_object() : json_null();
    if (jump.count) {
        g_autofree char *text = clock_jump_text(&jump);
        json_put(gap, "from", json_of_time(jump.from));
        json_put(gap, "to", json_of_time(jump.to));
        json_put(gap, "days", json_integer(clock_jump_days(&jump)));
        json_array_append_new(warnings, json_string(text));
    }
    g_autoptr(GError) behind = NULL;
    if (!view->plan->end && !clock_check(catalog_archive(view->catalog), &behind))
        json_array_append_new(warnings, json_string(behind->message));
    for (unsigned i = 0; view->judgement && i < view->judgement->warnings->len; i++)
        json_array_append_new(warnings, json_of_bytes(view->judgement->warnings->pdata[i]));
    json_put(object, "clock_jump", gap);
    json_put(object, "warnings", warnings);
    return warn_of_rivals(warnings, view, error);
}

/* Sets `media`, and `pending` to how many records wait for them; or of a plan that was run, waited.
 */
static bool put_media(Json *object, const PlanView *view, GError **error)
{
    Archive *archive = catalog_archive(view->catalog);
    g_autoptr(NumberSet) pending = numberset_new();
    if (view->plan->end)
        plan_deed_collect(view->plan->end, STANDING_PENDING, pending);
    g_autoptr(GArray) errands =
        offline_errands(archive, view->plan->end ? pending : view->list->records, error);
    g_autoptr(Whereabouts) all =
        errands && errands->len ? whereabouts_load(archive, true, NULL) : NULL;
    Json *media = json_array();
    for (unsigned i = 0; errands && i < errands->len; i++) {
        const Errand *errand = &g_array_index(errands, Errand, i);
        g_autofree char *text = whereabouts_volume_text(all, &errand->sealed);
        numberset_unite(pending, errand->records);
        json_array_append_new(media, json_pack("{ss so so}", "volume",
                                               volume_name(errand->sealed.volume).text, "records",
                                               json_of_count(numberset_count(errand->records)),
                                               "where", json_of_bytes(text)));
    }
    json_put(object, "media", media);
    json_put(object, "pending", json_of_count(numberset_count(pending)));
    return errands;
}

Json *plan_summary(const PlanView *view, GError **error)
{
    const Plan *plan = view->plan;
    g_autoptr(Json) object = json_object(), groups = groups_json(view, error);
    if (!groups)
        return NULL;
    bool real = plan_entry(plan) != 0;
    json_put(object, "plan", json_of_bytes(real ? plan_id(plan_entry(plan)).text : NULL));
    json_put(object, "ground", json_string(plan->made->is.ground));
    json_put(object, "request", json_of_bytes(plan->erasure ? plan->erasure->made->is.name : NULL));
    json_put(object, "state", json_string(real ? plan_state(plan, view->list) : "draft"));
    if (real)
        json_put_stamp(object, "made", &plan->made->stamp);
    json_put(object, "narrowed", json_boolean(plan->made->is.narrowed));
    json_put(object, "policy_entry", json_of_count(plan->made->is.policy));
    put_counts(object, view, groups);
    json_put(object, "kept_since",
             view->judgement ? json_of_count(count_kept_since(view)) : json_null());
    json_put(object, "list", json_of_digest(&view->list->hash));
    json_put(object, "groups", g_steal_pointer(&groups));
    put_history(object, plan, view->list);
    return put_media(object, view, error) && put_warnings(object, view, error)
               ? g_steal_pointer(&object)
               : NULL;
}

static bool print_view(PlanView view, bool json, GError **error)
{
    g_autoptr(PlanList) list = plan_list_of(catalog_archive(view.catalog), view.plan, error);
    view.list = list;
    g_autoptr(Json) summary = list ? plan_summary(&view, error) : NULL;
    if (summary)
        print_plan(summary, json);
    return summary;
}

bool propose_and_print(Searcher *searcher, const Plans *plans, const Erasure *erasure,
                       const Judgement *judgement, bool dry, bool json, GError **error)
{
    Catalog *catalog = searcher_catalog(searcher);
    Archive *archive = catalog_archive(catalog);
    g_autoptr(PlanDeed) draft =
        proposal_draft(archive, judgement, erasure ? erasure->made : NULL, NULL, error);
    if (draft && dry) {
        g_autoptr(Plan) plan = plan_new(draft, erasure);
        return print_view((PlanView){catalog, plans, plan, NULL, judgement}, json, error);
    }
    IdText id;
    g_autoptr(Plans) after =
        draft && proposal_commit(archive, draft, &id, error) ? plans_read(archive, error) : NULL;
    const Plan *plan = after ? plans_find(after, id.text, error) : NULL;
    return plan && print_view((PlanView){catalog, after, plan, NULL, judgement}, json, error);
}
