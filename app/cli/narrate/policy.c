#include "app/cli/narrate/policy.h"

#include "app/cli/output.h"
#include "retention/schedule/adoption.h"
#include "retention/schedule/occurrences.h"

void tell_policy(Story *story)
{
    PolicyAct act;
    if (!policy_act_decode(story->event, &act, NULL)) {
        g_string_append(story->words, "applied a retention policy that cannot be read");
        return;
    }
    g_autoptr(Policy) policy = policy_parse(act.text, "", NULL);
    const char *title = policy ? policy->title : NULL;
    Digest digest = digest_of(slice_of_text(act.text));
    g_string_append_printf(story->words, "%s the %sretention policy%s%s%s",
                           act.file ? "applied" : "locked", act.file && act.locked ? "locked " : "",
                           title ? " '" : "", title ? title : "", title ? "'" : "");
    tell(story, NULL, "title", title);
    tell(story, " from ", "file", act.file);
    tell_hash(story, "; its SHA-256 is ", "sha256", digest_slice(&digest));
    json_put(story->facts, "locked", json_boolean(act.locked));
    tell(story, NULL, "text", act.text);
    tell(story, "; reason: ", "reason", act.reason);
}

static void tell_change(GString *words, const OccurrenceChange *change)
{
    g_string_append_printf(words, "%s the event '%s'%s%s",
                           change->date ? (change->before ? "moved" : "recorded") : "withdrew",
                           change->name, change->key ? " for " : "",
                           change->key ? change->key : "");
    if (change->before)
        g_string_append_printf(words, "%s %s", change->date ? " from" : ", dated", change->before);
    if (change->date)
        g_string_append_printf(words, "%s %s", change->before ? " to" : ", dated", change->date);
}

void tell_occurrences(Story *story)
{
    OccurrenceAct act;
    if (!occurrence_act_decode(story->event, &act, NULL)) {
        g_string_append(story->words, "recorded events that cannot be read");
        return;
    }
    Json *events = json_array();
    OccurrenceChange change = {0};
    uint64_t corrected = 0;
    while (occurrence_change_take(&act.changes, &change)) {
        Json *event = json_object();
        json_put(event, "event", json_of_bytes(change.name));
        json_put(event, "key", json_of_bytes(change.key));
        json_put(event, "date", json_of_bytes(change.date));
        json_put(event, "before", json_of_bytes(change.before));
        json_array_append_new(events, event);
        corrected += change.before != NULL;
    }
    if (json_array_size(events) == 1)
        tell_change(story->words, &change);
    else
        g_string_append_printf(story->words, "recorded %s, with %s",
                               counted(json_array_size(events), "event", "events").text,
                               counted(corrected, "correction", "corrections").text);
    json_put(story->facts, "events", events);
    tell(story, "; read from ", "file", act.file);
    tell(story, "; reason: ", "reason", act.reason);
}
