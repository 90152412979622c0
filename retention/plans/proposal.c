#include "retention/plans/proposal.h"

#include "archive/destroyed.h"
#include "base/fault.h"
#include "discovery/review/desk.h"
#include "retention/plans/plan_list.h"

static int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : g_strcmp0(a, b);
}

static int compare_lots(const void *first, const void *second)
{
    const Verdict *a = *(const Verdict *const *)first, *b = *(const Verdict *const *)second;
    int order = (int)a->standing - (int)b->standing;
    order = order ? order : compare_text(a->basis->class_name, b->basis->class_name);
    return order ? order : compare_text(a->basis->owner, b->basis->owner);
}

/* Gives where the next lot starts. */
static unsigned append_lot(GString *lots, const GPtrArray *sorted, unsigned first)
{
    const Verdict *like = sorted->pdata[first];
    Lot lot = {like->standing, like->basis->class_name, like->basis->owner, .approvals = 1};
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) present = g_array_new(false, false, sizeof(uint64_t));
    unsigned at = first;
    for (; at < sorted->len && compare_lots(&like, &sorted->pdata[at]) == 0; at++) {
        const Verdict *verdict = sorted->pdata[at];
        lot.bytes += verdict->size;
        lot.approvals = MAX(lot.approvals, verdict->basis->approvals);
        uint64_t record = verdict->record;
        g_array_append_val(records, record);
        if (verdict->at_source)
            g_array_append_val(present, record);
    }
    g_autoptr(GString) all = g_string_new(NULL), at_source = g_string_new(NULL);
    runs_encode(records, all);
    runs_encode(present, at_source);
    lot.records = slice_of_buffer(all);
    lot.at_source = slice_of_buffer(at_source);
    lot_append(lots, &lot);
    return at;
}

PlanDeed *proposal_draft(Archive *archive, const Judgement *judgement, const PlanDeed *request,
                         const NumberSet *left_out, GError **error)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_autoptr(NumberSet) due = numberset_new();
    for (unsigned i = 0; i < judgement->verdicts->len; i++) {
        Verdict *verdict = &g_array_index(judgement->verdicts, Verdict, i);
        if (left_out && numberset_has(left_out, verdict->record))
            continue;
        g_ptr_array_add(sorted, verdict);
        if (verdict->standing == STANDING_DUE)
            numberset_add(due, verdict->record);
    }
    /* The sort is stable, so each lot's records ascend. */
    g_ptr_array_sort(sorted, compare_lots);
    g_autoptr(GString) lots = g_string_new(NULL);
    for (unsigned at = 0; at < sorted->len;)
        at = append_lot(lots, sorted, at);
    Digest list;
    if (!listed_hash(archive, due, &list, error))
        return NULL;
    PlanAct act = PLAN_ACT(.lots = slice_of_buffer(lots), .records = numberset_count(due));
    act.ground = request ? request->is.ground : GROUND_EXPIRY;
    act.list = digest_slice(&list);
    act.policy = schedule_entry(judgement->schedule);
    act.uncovered = request ? 0 : judgement->uncovered;
    act.warnings = judgement->warnings->len;
    act.narrowed = judgement->narrowed;
    return plan_deed_draft(request ? request->stamp.entry : 0, &act);
}

static bool check_not_withdrawn(Catalog *catalog, uint64_t request, GError **error)
{
    g_autoptr(Plans) plans = plans_load(catalog, error);
    for (unsigned i = 0; plans && i < plans->erasures->len; i++) {
        const Erasure *erasure = plans->erasures->pdata[i];
        if (erasure->made->stamp.entry == request && erasure->withdrawn)
            return fail(error, FAULT_REFUSED, "the request '%s' was withdrawn at %s",
                        erasure->made->is.name,
                        timestamp_text(erasure->withdrawn->stamp.time).text);
    }
    return plans;
}

bool proposal_commit(Archive *archive, const PlanDeed *draft, IdText *id, GError **error)
{
    g_autoptr(Desk) desk = desk_open(archive, NULL, error);
    uint64_t entry = 0;
    bool done =
        desk && (!draft->subject || check_not_withdrawn(desk->catalog, draft->subject, error)) &&
        plan_act_add(desk->writer, ACTION_DISPOSAL_PLANNED, draft->subject, &draft->is, error) &&
        writer_commit(desk->writer, &entry, error);
    *id = plan_id(entry);
    return done;
}
