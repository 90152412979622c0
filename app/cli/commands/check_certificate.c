#include "app/cli/commands.h"
#include "app/cli/output/certificate_words.h"
#include "base/file.h"
#include "base/text.h"
#include "retention/destruction/certificate_file.h"
#include "retention/destruction/pdf_seal.h"

/* Enough for some ten million records. */
enum { CERTIFICATE_MOST = 1000 * 1000 * 1000 };

static Json *check_file(const GString *bytes, const char *path, const Verifier *verifier, bool pdf,
                        GError **error)
{
    Slice text = {0};
    g_autofree char *decoded = pdf ? NULL : text_decode(bytes, path, error);
    if (decoded)
        text = slice_of_text(decoded);
    else if (!pdf)
        return NULL;
    Json *certificate = !pdf || pdf_seal_open(slice_of_buffer(bytes), verifier, &text, error)
                            ? certificate_check(text, verifier, error)
                            : NULL;
    if (!certificate)
        g_prefix_error(error,
                       fault_is(*error, FAULT_DAMAGED) ? "%s does not hold: " : "%s: ", path);
    return certificate;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *key = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("public-key", &key, "KEY", "The archive's public key, or a file that holds it"),
        {0},
    };
    Verifier verifier;
    if (!invocation_parse(invocation, options, 1, 1, error))
        return false;
    if (!key)
        return invocation_refuse(invocation, error,
                                 "a certificate shows nothing without a key you trust");
    if (!public_key_load(&verifier, key, error))
        return false;
    const char *path = invocation->operands[0];
    g_autoptr(GString) bytes = file_load(path, CERTIFICATE_MOST, error);
    if (!bytes)
        return fail_as(error, FAULT_REFUSED, "%s", "");
    bool pdf = pdf_seal_is_pdf(slice_of_buffer(bytes));
    g_autoptr(Json) certificate = check_file(bytes, path, &verifier, pdf, error);
    if (!certificate)
        return false;
    if (invocation->json) {
        json_object_del(certificate, "proofs");
        json_object_del(certificate, "signature");
        json_object_del(certificate, "format");
        json_put(certificate, "form", json_string(pdf ? "pdf" : "json"));
        print_json(certificate);
        return true;
    }
    print_line("The certificate holds: %s is as it was signed, and its records are exactly those "
               "that the ledger's entries destroyed.",
               pdf ? "every byte of the PDF" : "all that it states");
    print_certificate(certificate);
    return true;
}

const Command command_check_certificate = {
    "check-certificate", "FILE --public-key KEY",
    "Check a certificate of destruction, without the archive\n\n"
    "FILE is its PDF or its JSON. A PDF that another program has saved again fails; the JSON that "
    "is attached to it can still be checked.",
    run};
