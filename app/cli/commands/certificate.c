#include "app/cli/commands.h"
#include "app/cli/labels.h"
#include "app/cli/outfile.h"
#include "app/cli/output/certificate_pdf.h"
#include "app/cli/output/certificate_words.h"
#include "app/cli/output/draft.h"
#include "base/notice.h"
#include "retention/destruction/certificate_file.h"
#include "retention/plans/plans.h"

/* `*file` stays NULL without a `path`. */
static bool write_file(Outfile **file, const char *path, Slice bytes, GError **error)
{
    if (!path)
        return true;
    *file = outfile_create(path, error);
    return *file && sink_write(outfile_sink(*file), bytes, error) && outfile_sync(*file, error);
}

static bool write_files(const Json *certificate, const Keys *keys, const char *json_path,
                        const char *pdf_path, bool letter, GError **error)
{
    g_autoptr(GString) pdf = pdf_path ? certificate_pdf(certificate, keys, letter, error) : NULL;
    g_autofree char *text = json_path ? json_text(certificate, true) : NULL;
    g_autofree char *lines = text ? g_strconcat(text, "\n", NULL) : NULL;
    g_autoptr(Outfile) json_file = NULL;
    g_autoptr(Outfile) pdf_file = NULL;
    if ((pdf_path && !(pdf && write_file(&pdf_file, pdf_path, slice_of_buffer(pdf), error))) ||
        !write_file(&json_file, json_path, slice_of_text(lines), error))
        return false;
    if (pdf_file)
        outfile_keep(pdf_file);
    if (json_file)
        outfile_keep(json_file);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *json_path = NULL, *pdf_path = NULL, *paper = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("pdf", &pdf_path, "FILE", "Write it to this new file as a PDF"),
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &json_path, "Write it to this new file as JSON",
         "FILE"},
        OPTION_PAPER(&paper),
        {0},
    };
    uint64_t plan = 0;
    if (!invocation_parse(invocation, options, 1, 1, error))
        return false;
    if (!plan_id_parse(invocation->operands[0], &plan))
        return fail(error, FAULT_REFUSED, "'%s' is not a plan's id, such as P57",
                    invocation->operands[0]);
    bool letter = false;
    if (!paper_parse(paper, &letter, error))
        return false;
    if (json_path && g_str_has_suffix(json_path, ".pdf"))
        return fail(error, FAULT_REFUSED, "--out writes JSON; for a PDF give --pdf %s", json_path);
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    g_autoptr(Json) certificate = archive ? certificate_issue(archive, plan, error) : NULL;
    if (!certificate ||
        !write_files(certificate, archive->keys, json_path, pdf_path, letter, error))
        return false;

    bool summary = !invocation->json && !json_path && !pdf_path;
    if (invocation->json)
        print_json(certificate);
    if (summary) {
        print_certificate(certificate);
        print_line("This is a summary. --pdf FILE and --out FILE write the signed certificate.");
    } else if (!json_text_of(certificate, "finished")) {
        notice("%s", CERTIFICATE_UNFINISHED);
    }
    return true;
}

const Command command_certificate = {
    "certificate", "PLAN [--pdf FILE] [--out FILE]",
    "Write the signed certificate of what a plan destroyed\n\n"
    "'muniment check-certificate' checks either form with the public key alone.",
    run};
