#include "app/cli/commands.h"
#include "base/interrupt.h"
#include "discovery/produce/verification.h"

static const char *text_of(const Json *object, const char *key)
{
    return json_text_of(object, key) ? json_text_of(object, key) : "?";
}

static void print_document(const Json *document)
{
    print_line("%s to %s is %s, whose record was captured at %s by %s.", text_of(document, "first"),
               text_of(document, "last"), text_of(document, "id"), text_of(document, "captured"),
               text_of(document, "actor"));
    if (json_text_of(document, "sha256"))
        print_line("The record's SHA-256 is %s.", text_of(document, "sha256"));
    else
        print_line("The record's hash is not disclosed, since some of it is withheld or redacted.");
    if (json_text_of(document, "native"))
        print_line("%s is the document, with the SHA-256 %s.", text_of(document, "native"),
                   text_of(document, "item_sha256"));
}

static void print_result(const Json *result)
{
    const Json *faults = json_object_get(result, "faults");
    for (size_t i = 0; i < json_array_size(faults); i++)
        print_line("%s", json_string_value(json_array_get(faults, i)));
    if (!json_array_size(faults))
        print_line("The %s '%s' holds: %s, %s to %s, in %s, as %s signed them at %s.",
                   text_of(result, "kind"), text_of(result, "name"),
                   counted(json_count_of(result, "documents"), "document", "documents").text,
                   text_of(result, "first"), text_of(result, "last"),
                   counted(json_count_of(result, "files"), "file", "files").text,
                   text_of(result, "archive"), text_of(result, "sealed"));
    if (!json_array_size(faults) && json_object_get(result, "document"))
        print_document(json_object_get(result, "document"));
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *key = NULL, *bates = NULL;
    const GOptionEntry options[] = {
        OPTION_PUBLIC_KEY(&key),
        OPTION_TEXT("bates", &bates, "NUMBER", "Also say what is proved of this page's document"),
        {0},
    };
    Verifier verifier;
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        !public_key_demand(invocation, &verifier, key, error))
        return false;
    interrupt_catch_signals();
    g_autoptr(Json) result = production_verify(invocation->operands[0], &verifier, bates, error);
    if (!result)
        return false;
    (invocation->json ? print_json : print_result)(result);
    size_t faults = json_array_size(json_object_get(result, "faults"));
    if (faults)
        return fail(error, FAULT_DAMAGED, "the production does not hold: %s",
                    counted(faults, "fault", "faults").text);
    return !bates || json_object_get(result, "document") ||
           fail(error, FAULT_FAILED, "it has no page %s", bates);
}

const Command command_verify_production = {
    "verify-production", "DIR --public-key KEY",
    "Check a production's files, numbers and proofs, without the archive", run};
