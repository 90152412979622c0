#include "app/cli/narrate/plan.h"

#include "app/cli/output.h"
#include "archive/destroyed.h"
#include "retention/plans/plan_act.h"

static void tell_records(Story *story, const char *before, const PlanAct *act)
{
    json_put(story->facts, "records", json_of_count(act->records));
    g_string_append_printf(story->words, "%s%s", before,
                           counted(act->records, "record", "records").text);
}

static bool is_about_request(const Story *story)
{
    g_auto(Event) subject = {0};
    return story->archive &&
           archive_entry(story->archive, story->event->entry.subject, &subject, NULL) &&
           subject.entry.action == ACTION_ERASURE_REQUESTED;
}

static void tell_change(Story *story, const PlanAct *act)
{
    IdText plan = plan_id(story->event->entry.subject);
    tell(story, NULL, "change", act->change);
    if (g_str_equal(act->change, CHANGE_RUN)) {
        tell(story, "ran the plan ", "plan", plan.text);
        tell_records(story, ", destroying ", act);
    } else if (!g_str_equal(act->change, CHANGE_CANCELLED)) {
        g_string_append(story->words, act->change);
        tell_records(story, " ", act);
        tell(story, " in the plan ", "plan", plan.text);
        tell_time(story, " until ", "until", act->until);
    } else if (is_about_request(story)) {
        tell_entry(story, "withdrew the erasure request of entry ", "request",
                   story->event->entry.subject);
    } else {
        tell(story, "cancelled the plan ", "plan", plan.text);
    }
}

void tell_plan_act(Story *story)
{
    const Entry *entry = &story->event->entry;
    PlanAct act;
    if (!plan_act_decode(story->event, &act, NULL)) {
        g_string_append_printf(story->words, "%s, with a malformed detail", entry->action_name);
        return;
    }
    if (act.sequel) {
        g_string_append(story->words, "went on with the list of the entry before");
        return;
    }
    if (entry->action == ACTION_DISPOSAL_PLANNED) {
        tell(story, "made the plan ", "plan", plan_id(entry->number).text);
        tell_records(story, " to destroy ", &act);
        tell(story, " on the ground of ", "ground", act.ground);
    } else if (entry->action == ACTION_ERASURE_REQUESTED) {
        tell(story, "made the request ", "name", act.name);
        tell_records(story, " to destroy ", &act);
        tell(story, " on the ground of ", "ground", act.ground);
    } else if (entry->action == ACTION_PLAN_APPROVED) {
        tell(story, "approved the plan ", "plan", plan_id(entry->subject).text);
        tell_records(story, " of ", &act);
        tell(story, ", declaring: ", "meaning", act.meaning);
    } else {
        tell_change(story, &act);
    }
    tell_hash(story, "; the list's SHA-256 is ", "list", act.list);
    tell(story, ": ", "reason", act.reason);
}
