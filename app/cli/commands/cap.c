#include "archive/cap.h"
#include "app/cli/commands.h"
#include "app/cli/output/space_output.h"
#include "app/cli/pipeline_meter.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/size.h"
#include "retention/space/refit.h"

enum { REASON_MOST = 1000 };

static bool check_databases(const Archive *archive, const GArray *databases, GError **error)
{
    if (refit_is_unfinished(archive))
        return fail(error, FAULT_FAILED, REFIT_ADVICE);
    for (unsigned i = 0; i < databases->len; i++) {
        const Container *file = &g_array_index(databases, Container, i);
        if (file->size > ledger_head(archive->ledger)->cap)
            return fail(error, FAULT_FAILED,
                        "index/%s is above the cap; if giving 'muniment cap' the size again leaves "
                        "it so, it holds one ledger entry too large for this cap: raise the cap",
                        file->name);
    }
    return true;
}

/* `before` is 0 if no change was asked for. */
static bool report(const Archive *archive, uint64_t before, bool json, GError **error)
{
    uint64_t cap = ledger_head(archive->ledger)->cap;
    g_autoptr(GArray) volumes = space_volumes(archive);
    g_autoptr(GArray) databases = space_databases(archive);
    if (json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "cap", json_of_count(cap));
        json_put(object, "before", before ? json_of_count(before) : json_null());
        json_put(object, "refitting", json_boolean(refit_is_unfinished(archive)));
        json_put(object, "volumes", containers_json(volumes, cap, true));
        json_put(object, "database_files", containers_json(databases, cap, false));
        print_json(object);
        return check_databases(archive, databases, error);
    }
    if (before && before != cap)
        print_line("Changed the cap from %s to %s.", size_text(before).text, size_text(cap).text);
    else
        print_line("The cap is %s%s for each volume and database file.", before ? "already " : "",
                   size_text(cap).text);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    containers_lines(volumes, cap, true, lines);
    containers_lines(databases, cap, false, lines);
    for (unsigned i = 0; i < lines->len; i++)
        print_line("%s", (const char *)lines->pdata[i]);
    return check_databases(archive, databases, error);
}

static bool record(const Pipeline *pipeline, uint64_t cap, const char *reason, uint64_t *before,
                   GError **error)
{
    Archive *archive = pipeline->archive;
    g_autoptr(Catalog) catalog =
        catalog_open_writable(archive, &pipeline->progress->catalog, error);
    if (!catalog)
        return false;
    *before = ledger_head(archive->ledger)->cap;
    return refit_begin(archive, error) &&
           (cap == *before || cap_change(catalog, cap, reason, error));
}

static bool change(Archive *archive, uint64_t cap, const char *reason, LockWait wait,
                   uint64_t *before, GError **error)
{
    if (!archive_writable(archive, error))
        return false;
    interrupt_catch_signals();
    g_auto(Fd) lock = archive_lock(archive, LOCK_INGEST, wait, error);
    if (lock < 0)
        return false;
    PipelineProgress progress = {0};
    Pipeline pipeline = {archive, .progress = &progress};
    g_autoptr(Meter) meter = pipeline_meter_start(&progress);
    return record(&pipeline, cap, reason, before, error) && pipeline_refit(&pipeline, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *reason = NULL;
    gboolean no_wait = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &reason, "TEXT", "Why; it stays in the ledger, unencrypted"),
        OPTION_FLAG("no-wait", &no_wait, "Refuse if an ingest is running"),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, 2, error))
        return false;

    /* The shell parts "10 GB" in two. */
    g_autofree char *size = invocation->count ? g_strjoinv(" ", invocation->operands) : NULL;
    uint64_t cap = 0, before = 0;
    if (reason && !size)
        return invocation_refuse(invocation, error, "--reason goes with a new size");
    if (reason && strlen(reason) > REASON_MOST)
        return fail(error, FAULT_REFUSED, "the reason is longer than %d bytes; shorten it",
                    REASON_MOST);
    if (size && !cap_parse(size, &cap, error))
        return false;
    g_autoptr(Archive) archive =
        size ? invocation_open(invocation, error) : invocation_open_public(invocation, NULL, error);
    return archive &&
           (!size ||
            change(archive, cap, reason, no_wait ? LOCK_AT_ONCE : LOCK_PATIENT, &before, error)) &&
           report(archive, before, invocation->json, error);
}

const Command command_cap = {"cap", "[SIZE]",
                             "Show or change the most for each volume and database file\n\n"
                             "  muniment cap 10GB --reason 'to fit the new tapes'\n\n"
                             "Index files above it are made again, and open volumes above it are "
                             "sealed. Nothing is deleted.",
                             run};
