#include "app/cli/commands.h"
#include "app/cli/upkeep.h"
#include "app/cli/verb.h"
#include "archive/copies/copy_state.h"
#include "base/path.h"
#include "base/timestamp.h"
#include "retention/plans/plan_change.h"

typedef struct {
    const Invocation *invocation;
    Archive *archive;
    const Whereabouts *all;
    const char *reason;
} Request;

static void print_copy(const Request *request, const Outpost *copy)
{
    g_auto(CopyState) state = copy_state_load(request->archive, copy);
    uint64_t size = ledger_size(request->archive->ledger), behind = size - MIN(state.entries, size);
    bool stale = copy_is_stale(copy, ledger_head(request->archive->ledger));
    if (request->invocation->json) {
        g_autoptr(Json) row = json_object();
        json_put(row, "id", json_of_bytes(copy->is.id));
        json_put(row, "address", json_of_bytes(copy->is.address));
        json_put(row, "endpoint", json_of_bytes(copy->is.endpoint));
        json_put(row, "lock", json_of_bytes(copy->is.lock));
        json_put(row, "added", json_of_time(copy->added_at));
        json_put(row, "updated", json_of_time(state.updated));
        json_put(row, "entries_behind", state.entries ? json_of_count(behind) : json_null());
        json_put(row, "holds_destroyed", json_boolean(stale));
        json_put(row, "locked_until", json_of_time(stale ? state.locked_until : TIMESTAMP_UNKNOWN));
        json_put(row, "trouble", json_of_bytes(state.trouble));
        print_json(row);
        return;
    }
    print_line("%s  %s%s%s", copy->is.id, copy->is.address, copy->is.lock ? ", locked for " : "",
               copy->is.lock ? copy->is.lock : "");
    if (state.entries)
        print_line("    Updated at %s; %s%s.", timestamp_text(state.updated).text,
                   behind ? counted(behind, "entry", "entries").text : "up to date",
                   behind ? " behind" : "");
    else
        print_line("    No finished run is known.");
    bool locked = state.locked_until != TIMESTAMP_UNKNOWN;
    if (stale)
        print_line("    It may still hold destroyed records%s%s.",
                   locked ? ", which are locked until " : "",
                   locked ? timestamp_text(state.locked_until).text : "");
    if (state.trouble)
        print_line("    The last run said: %s", state.trouble);
}

static bool list(void *context, G_GNUC_UNUSED GError **error)
{
    const Request *request = context;
    for (unsigned i = 0; i < request->all->copies->len; i++)
        print_copy(request, request->all->copies->pdata[i]);
    if (!request->invocation->json && request->all->copies->len == 0)
        print_line("The archive has no copy; 'muniment replicate DEST' makes one.");
    return true;
}

static bool forget(void *context, GError **error)
{
    const Request *request = context;
    const char *named = request->invocation->operands[1];
    g_autofree char *folder = path_resolve(named);
    const Outpost *found = NULL;
    for (unsigned i = 0; i < request->all->copies->len; i++) {
        const Outpost *copy = request->all->copies->pdata[i];
        if (g_strcmp0(copy->is.id, named) != 0 && !g_str_equal(copy->is.address, named) &&
            !g_str_equal(copy->is.address, folder))
            continue;
        if (found)
            return fail(error, FAULT_REFUSED, "several copies have been at %s; give the id of one",
                        named);
        found = copy;
    }
    if (!found)
        return fail(error, FAULT_REFUSED, "there is no copy %s; 'muniment copies list' has them",
                    named);
    Destination ended = found->is;
    ended.removed = 1;
    ended.reason = request->reason;
    if (!plan_reason_check(request->reason, error) ||
        !upkeep_record(request->archive, ACTION_COPY_CHANGED, found->entry, &ended, error))
        return false;
    g_autoptr(Json) object = json_pack("{so}", "id", json_of_bytes(ended.id));
    if (request->invocation->json)
        print_json(object);
    else
        print_line("The copy %s is no longer tracked. Nothing at %s was removed.", ended.id,
                   ended.address);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *reason = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &reason, "TEXT", "What became of the copy"),
        {0},
    };
    static const Verb verbs[] = {{"list", 0, 0, "", list}, {"forget", 1, 1, "reason", forget}, {0}};
    const Verb *verb = verb_parse(invocation, options, verbs, error);
    g_autoptr(Archive) archive = verb ? invocation_open(invocation, error) : NULL;
    g_autoptr(Whereabouts) all = archive ? whereabouts_load(archive, true, error) : NULL;
    return all && verb->run(&(Request){invocation, archive, all, reason}, error);
}

const Command command_copies = {"copies", "list | forget COPY",
                                "Show how far each copy is, or record that one is gone\n\n"
                                "Forget a copy only once it is erased: certificates of destruction "
                                "then no longer name it.",
                                run};
