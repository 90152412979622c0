#include "app/cli/commands.h"
#include "app/cli/hit_json.h"

static bool on_exception(void *context, const Hit *hit, GError **error)
{
    const Invocation *invocation = context;
    const Item *item = hit->item;
    if (invocation->json) {
        g_autoptr(Json) object = hit_json(hit);
        print_json(object);
    } else {
        print_line("%-10s  %-11s  %s%s%s: %s", id_text(hit->id).text, item->reason,
                   hit->record->path, item->number ? " > " : "", item->number ? item->name : "",
                   item->message ? item->message : item->type);
    }
    return output_check(error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive =
        invocation_parse(invocation, NULL, 0, 0, error) ? invocation_open(invocation, error) : NULL;
    g_autoptr(Searcher) searcher = archive ? searcher_open(archive, error) : NULL;
    if (!searcher || !searcher_each_exception(searcher, on_exception, invocation, error))
        return false;
    return !searcher_shortfall(searcher) ||
           fail(error, FAULT_FAILED, "these may not be all: %s", searcher_shortfall(searcher));
}

const Command command_exceptions = {"exceptions", "",
                                    "List the items that are not wholly searchable, and why", run};
