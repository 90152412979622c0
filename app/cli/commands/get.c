#include "app/cli/commands.h"
#include "app/cli/outfile.h"
#include "app/cli/proof_bundle.h"
#include "archive/media/offline.h"

static bool check_online(Archive *archive, Id id, Slice address, GError **error)
{
    g_autoptr(NumberSet) volumes = numberset_new();
    if (!offline_note(archive, address, volumes))
        return true;
    g_autofree char *text = offline_text(archive, volumes);
    return fail(error, FAULT_OFFLINE,
                "%s is offline; 'muniment volume attach' must first bring back %s",
                id_text(id).text, text);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Viewed) viewed = {0};
    g_autofree char *output = NULL, *zip = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write to this new file, which is removed if the bytes fail their check", "FILE"},
        OPTION_TEXT("with-proof", &zip, "FILE",
                    "Write a zip file of it and its proof; with -, to standard output"),
        OPTIONS_MATTER(&viewed.asked.matter),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 1, error))
        return false;
    if (output && zip)
        return invocation_refuse(invocation, error, "give --output or --with-proof, not both");
    if (!viewed_open_by_id(&viewed, invocation, error) ||
        !check_online(viewed.archive, viewed.id, viewed.item.content, error))
        return false;
    g_autoptr(Outfile) out = outfile_create(zip && !g_str_equal(zip, "-") ? zip : output, error);
    if (!out)
        return false;
    Sink sink = outfile_sink(out);
    return ((zip ? proof_bundle_write(&viewed, sink, error)
                 : store_read(viewed.archive->store, viewed.item.content, sink, error)) &&
            outfile_finish(out, error)) ||
           fail_as(error, FAULT_FAILED, "%s was not delivered whole: ", id_text(viewed.id).text);
}

const Command command_get = {"get", "ID",
                             "Give back an item's exact bytes, checked against their hash", run};
