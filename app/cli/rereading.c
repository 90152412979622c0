#include "app/cli/rereading.h"

#include "base/size.h"
#include "discovery/items.h"

bool rereading_begin(PipelineCommand *command, const Invocation *invocation, GError **error)
{
    return pipeline_command_open(command, invocation, error) &&
           pipeline_command_start(command, error) &&
           pipeline_run(&command->pipeline, NULL, false, NULL, error);
}

bool rereading_operand(Catalog *catalog, const char *text, Id *id, Outline **outline,
                       GError **error)
{
    if (!record_operand(catalog, text, id, error) || !item_locate(catalog, *id, outline, error))
        return false;
    const OutlineItem *item = &(*outline)->items[id->item];
    Id parent = {id->epoch, id->entry, item->parent};
    return !item->superseded || fail(error, FAULT_REFUSED,
                                     "%s is superseded; 'muniment show %s' lists what is there now",
                                     id_text(*id).text, id_text(parent).text);
}

bool rereading_report(PipelineCommand *command, const Invocation *invocation, GError **error)
{
    pipeline_command_stop_meter(command);
    PipelineOutcome outcome;
    if (!pipeline_outcome(&command->pipeline, &outcome, error))
        return false;
    uint64_t read = command->progress.rereading.done + command->progress.ocr.done;
    if (invocation->json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "read", json_of_count(read));
        json_put(object, "changed", json_of_count(outcome.described));
        json_put(object, "exceptions", json_of_count(outcome.exceptions));
        print_json(object);
        return true;
    }
    print_line("Read %s again; %s new or changed.", counted(read, "item", "items").text,
               counted(outcome.described, "is", "are").text);
    if (outcome.exceptions)
        print_line(
            "%s not wholly searchable; 'muniment exceptions' says why.",
            counted(outcome.exceptions, "item in the archive is", "items in the archive are").text);
    return true;
}
