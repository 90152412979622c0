#include "app/cli/commands.h"
#include "app/cli/narrate/narrate.h"
#include "archive/proof.h"
#include "base/file.h"
#include "base/size.h"
#include "base/text.h"
#include "base/timestamp.h"

#include <fcntl.h>

enum { PROOF_MOST = 10 * 1000 * 1000, CHUNK = 256 * 1024 };

/* To the end, so that a pipe from 'muniment get' serves too. */
static bool hash_file(const char *path, Digest *digest, GError **error)
{
    g_auto(Fd) file = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(Hasher) hasher = hasher_new(HASH_SHA256);
    g_autofree uint8_t *buffer = g_malloc(CHUNK);
    ssize_t count = -1;
    while (file >= 0 && (count = TEMP_FAILURE_RETRY(read(file, buffer, CHUNK))) > 0)
        hasher_add(hasher, slice_of(buffer, (size_t)count));
    if (count < 0) {
        fault_set_errno(error, "cannot read %s", path);
        return fail_as(error, FAULT_REFUSED, "give the document to --file; ");
    }
    *digest = hasher_digest(hasher);
    return true;
}

/* Of the item, or else of the record. */
static const Digest *hash_of(const Proven *proven)
{
    return proven->item.number ? &proven->item.sha256 : &proven->sha256;
}

static void report_collector(const Proven *proven)
{
    g_autoptr(Json) there = proven_collector_json(proven);
    g_autofree char *actor = narrate_actor(&proven->original->event.entry);
    print_line("The collector's proof holds too: it was captured there as %s, at %s by %s.",
               json_text_of(there, "id"), json_text_of(there, "captured"), actor);
    print_line("The collector's key is %s.", json_text_of(there, "public_key"));
}

static void report(const Invocation *invocation, const Verifier *verifier, const Proven *proven,
                   const char *document)
{
    const Entry *entry = &proven->event.entry;
    IdText id = id_text((Id){entry->epoch, entry->number, 0});
    IdText item = id_text((Id){entry->epoch, entry->number, proven->item.number});
    g_autoptr(Json) object = json_object();
    g_autofree char *story = proven->has_detail ? narrate(NULL, &proven->event, object) : NULL;
    if (invocation->json) {
        json_put(object, "id", json_string(item.text));
        json_put(object, "origin", json_of_bytes(verifier->name));
        json_put(object, "entries", json_of_count(proven->checkpoint.size));
        json_put(object, "sha256", json_of_digest(hash_of(proven)));
        if (proven->item.number) {
            json_put(object, "record", json_string(id.text));
            json_put(object, "record_sha256", json_of_digest(&proven->sha256));
            json_put(object, "attached", json_boolean(proven->item.attached));
        }
        json_put(object, "captured", json_of_time(entry->time));
        json_put(object, "actor", json_of_bytes(entry->actor));
        json_put(object, "collector", proven_collector_json(proven));
        json_put(object, "file", json_of_bytes(document));
        print_json(object);
        return;
    }
    g_autofree char *actor = narrate_actor(entry);
    print_line("The proof holds: record %s is in the ledger %s, as signed at %s.", id.text,
               verifier->name, counted(proven->checkpoint.size, "entry", "entries").text);
    print_line("It was %s at %s by %s.",
               entry->instalment ? "taken in from a collector" : "captured",
               timestamp_text(entry->time).text, actor);
    if (proven->original)
        report_collector(proven);
    print_line("Its SHA-256 is %s.", digest_hex(&proven->sha256).text);
    if (story)
        print_line("The ledger says: %s.", story);
    if (proven->item.number)
        print_line("The archive has signed that %s %s, and has the SHA-256 %s.", item.text,
                   proven->item.attached ? "is a copy that a person attached to it"
                                         : "was taken out of it",
                   digest_hex(hash_of(proven)).text);
    if (document)
        print_line("%s has exactly those bytes.", document);
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *key = NULL;
    g_autofree char *document = NULL;
    const GOptionEntry options[] = {
        OPTION_PUBLIC_KEY(&key),
        OPTION_TEXT("file", &document, "FILE", "Also check that this file is what it proves"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 1, error))
        return false;
    if (!key)
        return invocation_refuse(invocation, error,
                                 "a proof shows nothing without a key you trust");
    const char *path = invocation->operands[0];
    Verifier verifier;
    Digest found;
    g_autofree char *text = text_load(path, PROOF_MOST, error);
    if (!text || !public_key_load(&verifier, key, error) ||
        (document && !hash_file(document, &found, error)))
        return false;
    g_auto(Proven) proven = {0};
    if (!proof_check(text, &verifier, &proven, error)) {
        g_prefix_error(error,
                       fault_is(*error, FAULT_DAMAGED) ? "%s does not hold: " : "%s: ", path);
        return false;
    }
    if (document && !digest_equal(&found, hash_of(&proven)))
        return fail(error, FAULT_DAMAGED, "%s is not the %s: its SHA-256 is %s, not %s", document,
                    proven.item.number ? "item" : "record", digest_hex(&found).text,
                    digest_hex(hash_of(&proven)).text);
    report(invocation, &verifier, &proven, document);
    return true;
}

const Command command_check_proof = {"check-proof", "PROOF --public-key KEY",
                                     "Check a proof, without the archive", run};
