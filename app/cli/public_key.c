#include "app/cli/commands.h"

static bool run(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, NULL, 0, 0, error))
        return false;
    g_autoptr(Archive) archive = invocation_open_public(invocation, NULL, error);
    if (!archive)
        return false;
    g_autofree char *key = verifier_text(&archive->verifier);
    g_autoptr(Json) object = json_pack("{s:o}", "public_key", json_of_bytes(key));
    if (invocation->json)
        print_json(object);
    else
        print_line("%s", key);
    return true;
}

const Command command_public_key = {
    "public-key", "", "Print the key that checkpoints and proofs are checked with", run};
