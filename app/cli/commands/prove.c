#include "app/cli/commands.h"
#include "app/cli/outfile.h"
#include "app/cli/proof_bundle.h"
#include "app/cli/visitor.h"

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Viewed) viewed = {0};
    g_autofree char *output = NULL;
    gboolean details = false;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write to this new file, not to standard output", "FILE"},
        OPTION_FLAG("details", &details, "Also disclose and prove its path, custodian and dates"),
        OPTIONS_MATTER(&viewed.asked.matter),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 1, error))
        return false;
    /* The details say who else may read it. */
    if (details && !visitor_knows(0) && !visitor_check_whole("prove a record's details", error))
        return false;
    g_autofree char *proof = viewed_open_by_id(&viewed, invocation, error)
                                 ? viewed_proof(&viewed, details, error)
                                 : NULL;
    g_autoptr(Outfile) out = proof ? outfile_create(output, error) : NULL;
    return out && sink_write(outfile_sink(out), slice_of_text(proof), error) &&
           outfile_finish(out, error);
}

const Command command_prove = {"prove", "ID",
                               "Write a small proof that an item is in the ledger\n\n"
                               "'muniment check-proof' checks it with the public key alone.",
                               run};
