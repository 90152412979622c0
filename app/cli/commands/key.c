#include "app/cli/commands.h"
#include "app/cli/passphrase.h"
#include "app/cli/recovery_key.h"
#include "app/cli/upkeep.h"
#include "app/cli/verb.h"
#include "archive/rekey.h"
#include "base/timestamp.h"
#include "discovery/review/desk.h"

#include <inttypes.h>

typedef struct {
    const Invocation *invocation;
    char *reason, *recovery_file, *new_file, *out;
    gboolean none;
} Request;

static void request_clear(Request *request)
{
    g_free(request->reason);
    g_free(request->recovery_file);
    g_free(request->new_file);
    g_free(request->out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool print_key(Archive *archive, size_t place, bool json, GError **error)
{
    Slice lineage = head_lineage(ledger_head(archive->ledger));
    Verifier key = lineage_key(lineage, &archive->verifier, place);
    g_autofree char *text = verifier_text(&key);
    g_auto(Event) since = {0};
    if (!archive_entry(archive, lineage_since(lineage, place), &since, error))
        return false;
    bool current = place + 1 == lineage_count(lineage);
    const char *cause =
        !place ? "founding" : (since.entry.action == ACTION_RESTORED ? "restore" : "rotation");
    g_autoptr(Json) row =
        json_pack("{so so so ss sb}", "public_key", json_of_bytes(text), "entry",
                  json_of_count(since.entry.number), "since", json_of_time(since.entry.time),
                  "cause", cause, "current", current);
    if (json)
        print_json(row);
    else
        print_line("%s  %-8s  %-7s  %s", timestamp_text(since.entry.time).text, cause,
                   current ? "signs" : "retired", text);
    return true;
}

static bool list(void *context, GError **error)
{
    const Invocation *invocation = ((Request *)context)->invocation;
    g_autoptr(Archive) archive = invocation_open_public(invocation, NULL, error);
    for (size_t place = 0;
         archive && place < lineage_count(head_lineage(ledger_head(archive->ledger))); place++)
        if (!print_key(archive, place, invocation->json, error))
            return false;
    return archive;
}

static bool rotate(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(Archive) archive = invocation_open(request->invocation, error);
    g_autoptr(Upkeep) upkeep = archive ? upkeep_begin(archive, error) : NULL;
    if (!upkeep || !rekey_signer(upkeep->catalog, request->reason, error))
        return false;
    if (!request->invocation->json)
        print_line(
            "A new key signs from now on. The archive's public key stays the same, and checks "
            "both old and new signatures.");
    return print_key(archive, lineage_count(keys_lineage(archive->keys)) - 1,
                     request->invocation->json, error);
}

static Archive *open_by_recovery_key(const Request *request, GError **error)
{
    g_autoptr(Secret) text = recovery_key_load(request->recovery_file, error);
    g_autoptr(Archive) archive =
        text ? invocation_open_public(request->invocation, NULL, error) : NULL;
    g_autofree char *line = archive ? archive_recovery_line(archive, NULL, error) : NULL;
    g_autoptr(Keys) keys =
        line ? keys_from_recovery_line(&archive->verifier, line, text, error) : NULL;
    return keys && archive_unlock_with(archive, keys, error) ? g_steal_pointer(&archive) : NULL;
}

static bool change_passphrase(void *context, GError **error)
{
    const Request *request = context;
    if (request->none && request->new_file)
        return invocation_refuse(request->invocation, error,
                                 "give --none or a new passphrase, not both");
    g_autoptr(Archive) archive = request->recovery_file
                                     ? open_by_recovery_key(request, error)
                                     : invocation_open(request->invocation, error);
    g_autoptr(Secret) passphrase =
        archive && !request->none ? passphrase_choose_from(request->new_file, error) : NULL;
    g_autoptr(Upkeep) upkeep =
        archive && (passphrase || request->none) ? upkeep_begin(archive, error) : NULL;
    if (!upkeep || !rekey_passphrase(upkeep->catalog, passphrase, request->reason, error))
        return false;
    g_autoptr(Json) object = json_pack("{sb}", "passphrase", !request->none);
    if (request->invocation->json)
        print_json(object);
    else
        print_line(request->none ? "The keys are now under no passphrase."
                                 : "The keys are now under the new passphrase.");
    return true;
}

static bool change_recovery(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(Archive) archive = invocation_open(request->invocation, error);
    g_autoptr(Upkeep) upkeep =
        archive && recovery_key_check_place(request->out, archive->path, error)
            ? upkeep_begin(archive, error)
            : NULL;
    if (!upkeep)
        return false;
    g_autoptr(Secret) recovery = NULL;
    g_autofree char *line = keys_recovery_line(archive->keys, &recovery);
    g_autoptr(Outfile) out =
        request->out ? recovery_key_write(request->out, recovery, error) : NULL;
    if (request->out && !out)
        return false;
    if (out)
        outfile_keep(out);
    if (!rekey_recovery(upkeep->catalog, line, request->reason, error))
        return fail_as(error, FAULT_FAILED,
                       "either recovery key may now be in force, so change it once more: ");
    g_autoptr(Json) object =
        json_pack("{so}", "recovery_key", json_of_bytes(out ? NULL : recovery));
    if (request->invocation->json) {
        print_json(object);
        return true;
    }
    print_line("The archive has a new recovery key.");
    recovery_key_print(recovery, request->out);
    print_line(
        "Keep the old one too, until each copy is replicated and each medium exported again.");
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &request.reason, "TEXT", "Why; it stays in the ledger, unencrypted"),
        OPTION_TEXT("new-passphrase-file", &request.new_file, "FILE",
                    "The new passphrase; else it is asked for"),
        OPTION_FLAG("none", &request.none, "Keep the keys under no passphrase"),
        OPTION_TEXT("recovery-key", &request.recovery_file, "FILE",
                    "Use this in place of a forgotten passphrase"),
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &request.out,
         "Write the new recovery key here, not on screen", "FILE"},
        {0},
    };
    static const Verb verbs[] = {
        {"list", 0, 0, "", list},
        {"rotate", 0, 0, "reason", rotate},
        {"passphrase", 0, 0, "reason new-passphrase-file none recovery-key", change_passphrase},
        {"recovery", 0, 0, "reason out", change_recovery},
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, verbs, error);
    return verb && remark_check(request.reason, "a reason", error) && verb->run(&request, error);
}

const Command command_key = {
    "key", "list | rotate | passphrase | recovery",
    "Rotate the signing key, or change the passphrase or the recovery key\n\n"
    "No evidence is rewritten, and all that was signed before stays valid.",
    run};
