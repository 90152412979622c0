#include "app/cli/commands.h"

static bool run(Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive = invocation_parse(invocation, NULL, 0, 0, error)
                                     ? invocation_open_public(invocation, NULL, error)
                                     : NULL;
    if (!archive)
        return false;
    const Head *head = ledger_head(archive->ledger);
    g_autofree char *note = head_checkpoint(head, &archive->verifier);
    if (!invocation->json) {
        print_raw(note);
        return true;
    }
    g_autoptr(Json) object = json_object();
    json_put(object, "origin", json_of_bytes(archive->verifier.name));
    json_put(object, "entries", json_of_count(head->checkpoint.size));
    json_put(object, "root", json_of_digest(&head->checkpoint.root));
    json_put(object, "checkpoint", json_of_bytes(note));
    print_json(object);
    return true;
}

const Command command_checkpoint = {
    "checkpoint", "",
    "Print the newest signed checkpoint, to be kept somewhere else\n\n"
    "With it, 'muniment verify --checkpoint FILE' shows that the ledger has only grown since.",
    run};
