#include "app/cli/commands.h"
#include "ingest/collect/pouch.h"

static bool print_receiving(const Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    if (!archive)
        return false;
    ReceivingKey key = receiving_key_of(archive->keys);
    g_autofree char *text = receiving_key_text(&key);
    g_autoptr(Json) object = json_pack("{ss}", "receiving_key", text);
    if (invocation->json)
        print_json(object);
    else
        print_line("%s", text);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    gboolean current = false, receiving = false;
    const GOptionEntry options[] = {
        OPTION_FLAG("current", &current,
                    "The key that signs now, which accepts no retired key's word"),
        OPTION_FLAG("receiving", &receiving, "The key that collectors seal their pouches to"),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, 0, error))
        return false;
    if (receiving)
        return current
                   ? invocation_refuse(invocation, error, "give --current or --receiving, not both")
                   : print_receiving(invocation, error);
    g_autoptr(Archive) archive = invocation_open_public(invocation, NULL, error);
    if (!archive)
        return false;
    Verifier signer =
        lineage_signer(head_lineage(ledger_head(archive->ledger)), &archive->verifier);
    g_autofree char *key = verifier_text(current ? &signer : &archive->verifier);
    g_autoptr(Json) object = json_pack("{s:o}", "public_key", json_of_bytes(key));
    if (invocation->json)
        print_json(object);
    else
        print_line("%s", key);
    return true;
}

const Command command_public_key = {
    "public-key", "", "Print the key that checkpoints and proofs are checked with", run};
