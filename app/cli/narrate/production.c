#include "app/cli/narrate/production.h"

#include "app/cli/output.h"
#include "base/wire.h"
#include "discovery/produce/redactions.h"
#include "discovery/search/productions.h"

#include <inttypes.h>

static void tell_grant(Story *story, const BatesGrant *grant)
{
    uint64_t pages = 0, count = 0, number = 0;
    for (Slice rest = grant->documents; varint_take(&rest, &number); count++)
        pages += count % 4 == 2 ? number : 0;
    tell(story, "gave the production ", "production", grant->name);
    tell(story, " the numbers ", "first",
         bates_text(grant->stem, grant->digits, grant->first).text);
    tell(story, " to ", "last",
         bates_text(grant->stem, grant->digits, grant->first + pages - 1).text);
    json_put(story->facts, "documents", json_of_count(count / 4));
    g_string_append_printf(story->words, ", for %s",
                           counted(count / 4, "document", "documents").text);
}

static void tell_end(Story *story, const ProductionEnd *end)
{
    const char *deed = end->overlay ? "made an overlay for" : "finished";
    g_string_append_printf(story->words, "%s the production of entry %" PRIu64,
                           end->abandoned ? "abandoned" : deed, story->event->entry.subject);
    json_put(story->facts, "overlay", json_of_count(end->overlay));
    json_put(story->facts, "accepted", json_of_count(end->accepted));
    tell_hash(story, "; its list of files has the SHA-256 ", "sums_sha256", end->sums);
    tell(story, ": ", "reason", end->abandoned);
    if (end->accepted)
        g_string_append_printf(story->words, "; let %s of its own check pass",
                               counted(end->accepted, "finding", "findings").text);
}

/* The pattern may be the very words, so only 'redact list' shows it. */
static void tell_redaction(Story *story, const RedactionDetail *redaction)
{
    const Entry *entry = &story->event->entry;
    tell(story, redaction->lifts ? "removed the redaction " : "set the redaction ", "redaction",
         redaction_id(redaction->lifts ? redaction->lifts : entry->number).text);
    json_put(story->facts, "removed", json_boolean(redaction->lifts));
    json_put(story->facts, "item", json_of_count(redaction->item));
    tell_entry(story, " in ", "id", entry->subject);
    tell(story, ": ", "reason", redaction->reason);
}

static void tell_clawback(Story *story, const ClawbackDetail *clawback)
{
    uint64_t count = idset_count(clawback->ids);
    json_put(story->facts, "items", json_of_count(count));
    json_put(story->facts, "lifted", json_boolean(clawback->lifted));
    g_string_append_printf(story->words, "%s %s",
                           clawback->lifted ? "lifted the clawback of" : "clawed back",
                           counted(count, "item", "items").text);
    tell(story, ": ", "reason", clawback->reason);
}

void tell_producing(Story *story, const EventMessage *as)
{
    Action action = story->event->entry.action;
    if (action == ACTION_PRODUCTION_NUMBERED)
        tell_grant(story, &as->bates_grant);
    else if (action == ACTION_PRODUCTION_FINISHED)
        tell_end(story, &as->production_end);
    else if (action == ACTION_REDACTED)
        tell_redaction(story, &as->redaction);
    else
        tell_clawback(story, &as->clawback);
}
