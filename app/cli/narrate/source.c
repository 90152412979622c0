#include "app/cli/narrate/source.h"

#include "app/cli/output.h"
#include "base/size.h"
#include "retention/offload/offload_plans.h"

static void tell_source(Story *story, const SourceDefinition *definition)
{
    g_string_append(story->words, definition->removed
                                      ? "removed"
                                      : (story->event->entry.subject ? "changed" : "added"));
    tell(story, " the source ", "name", definition->name);
    json_put(story->facts, "removed", json_boolean(definition->removed));
    tell(story, NULL, "text", definition->text);
    tell(story, NULL, "moves", definition->moves);
    tell(story, ": ", "reason", definition->reason);
}

static void tell_offload_plan(Story *story, const OffloadPlan *plan)
{
    const Entry *entry = &story->event->entry;
    bool approval = entry->action == ACTION_OFFLOAD_APPROVED;
    const char *ending = plan->remark ? "cancelled" : "finished";
    g_autoptr(NumberSet) records = numberset_decode(plan->records, entry->number);
    g_string_append(story->words, entry->subject ? (approval ? "approved" : ending) : "made");
    tell(story, " the offload plan ", "plan",
         offload_id(entry->subject ? entry->subject : entry->number).text);
    tell(story, " for ", "source", plan->source);
    json_put(story->facts, "bytes", json_of_count(plan->bytes));
    if (records && !approval) {
        json_put(story->facts, "versions", json_of_count(numberset_count(records)));
        g_string_append_printf(story->words, ": %s, %s%s",
                               counted(numberset_count(records), "version", "versions").text,
                               size_text(plan->bytes).text, entry->subject ? " removed" : "");
    }
    tell_hash(story, NULL, "list", plan->list);
    tell(story, "; ", "reason", plan->remark);
}

static void tell_offloading(Story *story, const Offloading *offloading)
{
    const Entry *entry = &story->event->entry;
    bool back = entry->action == ACTION_PUT_BACK;
    tell_entry(story,
               back ? "put back "
                    : (entry->action == ACTION_OFFLOADED ? "removed from its source "
                                                         : "was about to offload "),
               "id", entry->subject);
    tell(story, ", version ", "version_label", offloading->label);
    tell(story, back ? ", as " : NULL, "address", offloading->address);
    tell(story, ", under the plan ", "plan",
         offloading->plan ? offload_id(offloading->plan).text : NULL);
    if (!back)
        g_string_append(story->words,
                        "; it matched the source's bytes, and was read back from the archive");
    const char *copies = offloading->copies && *offloading->copies ? offloading->copies : NULL;
    tell(story, " and from the copies ", "copies", copies);
    g_auto(GStrv) ids = g_strsplit(copies ? copies : "", " ", -1);
    Json *list = json_array();
    for (char **id = ids; *id; id++)
        json_array_append_new(list, json_of_bytes(*id));
    json_put(story->facts, "copies", list);
    tell(story, "; ", "remark", offloading->remark);
}

void tell_sourcing(Story *story, const EventMessage *as)
{
    Action action = story->event->entry.action;
    if (action == ACTION_SOURCE_DEFINED)
        tell_source(story, &as->source_definition);
    else if (action <= ACTION_OFFLOAD_FINISHED)
        tell_offload_plan(story, &as->offload_plan);
    else
        tell_offloading(story, &as->offloading);
}
