/* The attachment that holds a rights-managed message (MS-OXORMMS). Only a server can open it. */
#include "discovery/extract/extractor.h"

static Match match_rpmsg(const Input *input)
{
    return slice_starts(input->head, "\x76\xe8\x04\x60\xc4\x11\xe3\x86") ? MATCH_EXACT : MATCH_NONE;
}

static bool extract_rpmsg(G_GNUC_UNUSED const Input *input, Output *output,
                          G_GNUC_UNUSED GError **error)
{
    output_reason(output, REASON_ENCRYPTED, "it is protected by rights management");
    return true;
}

const Extractor extractor_rpmsg = {
    .name = "rpmsg",
    .version = 1,
    .type = "application/x-microsoft-rpmsg-message",
    .quick = true,
    .match = match_rpmsg,
    .extract = extract_rpmsg,
};
