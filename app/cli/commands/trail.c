#include "app/cli/commands.h"
#include "app/cli/narrate/trail_telling.h"
#include "archive/destroyed.h"

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Viewed) viewed = {0};
    gboolean versions = false, all_matters = false;
    const GOptionEntry options[] = {
        OPTION_FLAG("versions", &versions, "Of every version, through renames"),
        OPTIONS_MATTER(&viewed.asked.matter),
        OPTION_ALL_MATTERS(&all_matters),
        {0},
    };
    g_auto(Event) capture = {0};
    bool erased = false;
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        !viewed_find(&viewed, invocation, error) ||
        !archive_record_if_kept(viewed.archive, viewed.id, &capture, &erased, error) ||
        (viewed.id.item && !erased && !viewed_describe(&viewed, error)))
        return false;
    g_auto(Trail) trail = {0};
    g_auto(Journal) journal = {viewed.archive, invocation->json, .all_matters = all_matters};
    return trail_find(&trail, &viewed, versions, error) &&
           trail_tell(&trail, &viewed, &journal, error);
}

const Command command_trail = {
    "trail", "ID|PATH",
    "Tell all that has happened to one item\n\n"
    "Beyond what 'muniment log' tells of its record, this has the holds that have kept it, its\n"
    "productions, and the moves of its volume.",
    run};
