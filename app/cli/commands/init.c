#include "app/cli/commands.h"
#include "app/cli/passphrase.h"
#include "app/cli/recovery_key.h"
#include "archive/cap.h"
#include "archive/create.h"
#include "base/size.h"

static void report(const Invocation *invocation, const Keys *keys, uint64_t cap,
                   const char *recovery, const char *key_file)
{
    const char *path = invocation->operands[0];
    g_autofree char *public = verifier_text(keys_verifier(keys));
    if (invocation->json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "path", json_of_bytes(path));
        json_put(object, "cap", json_of_count(cap));
        json_put(object, "public_key", json_string(public));
        json_put(object, "recovery_key", json_of_bytes(key_file ? NULL : recovery));
        print_json(object);
        return;
    }
    print_line("Made an archive in %s, with a cap of %s.", path, size_text(cap).text);
    print_line("Its public key, for whoever is to check it:");
    print_line("  %s", public);
    recovery_key_print(recovery, key_file);
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *cap_text = NULL;
    g_autofree char *key_file = NULL;
    gboolean ask = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("cap", &cap_text, "SIZE", "The most for each volume and database file (30GB)"),
        OPTION_TEXT("recovery-key", &key_file, "FILE",
                    "Write the recovery key here, not on screen"),
        OPTION_FLAG("passphrase", &ask, "Ask for a passphrase to put the keys under"),
        {0},
    };
    uint64_t cap = CAP_USUAL;
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        (cap_text && !cap_parse(cap_text, &cap, error)))
        return false;
    const char *path = invocation->operands[0];
    if (!archive_can_create(path, error) || !recovery_key_check_place(key_file, path, error))
        return false;
    bool locked = ask || passphrase_has_file();
    g_autoptr(Secret) passphrase = locked ? passphrase_choose(error) : NULL;
    if (locked && !passphrase)
        return false;

    /* The key is safe before there is an archive that needs it. */
    g_autoptr(Keys) keys = keys_generate();
    g_autoptr(Secret) recovery = NULL;
    g_autofree char *wrapped = keys_recovery_line(keys, &recovery);
    g_autoptr(Outfile) out = key_file ? recovery_key_write(key_file, recovery, error) : NULL;
    if ((key_file && !out) ||
        !archive_create(path, &(Founding){keys, wrapped, passphrase, cap}, error))
        return false;
    if (out)
        outfile_keep(out);
    report(invocation, keys, cap, recovery, key_file);
    return true;
}

const Command command_init = {"init", "DIR", "Make an archive", run};
