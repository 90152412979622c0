#include "archive/copies/repair.h"
#include "app/cli/output/disposal_output.h"
#include "app/cli/passphrase.h"
#include "app/cli/pipeline_meter.h"
#include "app/cli/upkeep.h"
#include "app/net/commands.h"
#include "app/net/recovery.h"
#include "base/file.h"
#include "discovery/reading/selection.h"
#include "discovery/search/searcher.h"
#include "discovery/worker/reading.h"

enum { NAMED_MOST = 1000 }; /* in the ledger */

static bool has_register(const GPtrArray *paths)
{
    for (unsigned i = 0; i < paths->len; i++)
        if (g_str_has_prefix(paths->pdata[i], "volumes/register-"))
            return true;
    return false;
}

/* An array of ItemKey: those that were indexed, or read, while their bytes were lost. NULL if the
 * index is not whole. */
static GArray *find_marked(Archive *archive)
{
    g_autoptr(Searcher) searcher = searcher_open(archive, NULL);
    return searcher && !searcher_shortfall(searcher)
               ? selection_find(searcher, &(Selection){.reason = REASON_DAMAGED}, NULL)
               : NULL;
}

/* Damage that was never met has left no mark, and then nothing needs doing. */
static bool catch_up(Archive *archive, const Repair *repair, bool *rebuilt, GError **error)
{
    PipelineProgress progress = {0};
    Pipeline pipeline = {archive, .progress = &progress};
    g_autoptr(Meter) meter = pipeline_meter_start(&progress);
    g_autoptr(GArray) marked = find_marked(archive);
    *rebuilt = !marked || (marked->len && has_register(repair->mended));
    if (*rebuilt) {
        if (!pipeline_rebuild(&pipeline, error))
            return false;
        g_clear_pointer(&marked, g_array_unref);
        marked = find_marked(archive);
    }
    return !marked || marked->len == 0 ||
           (pipeline_prepare(&pipeline, error) &&
            pipeline_run(&pipeline, NULL, false, NULL, error) &&
            pipeline_reread(&pipeline, g_steal_pointer(&marked), CAUSE_REPROCESS, true, error));
}

static bool record(Archive *archive, const Repair *repair, const Supply *supply, GError **error)
{
    g_autoptr(GString) paths = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(repair->mended->len, NAMED_MOST); i++)
        g_string_append_printf(paths, "%s\n", (const char *)repair->mended->pdata[i]);
    return upkeep_record(archive, ACTION_REPAIRED, 0,
                         &(Remark){paths->str, supply->shelf->address, repair->mended->len}, error);
}

static void report(const Repair *repair, bool rebuilt, bool json)
{
    if (json) {
        g_autoptr(Json) object = json_pack("{so so sb}", "mended", json_of_texts(repair->mended),
                                           "lost", json_of_texts(repair->lost), "rebuilt", rebuilt);
        print_json(object);
        return;
    }
    for (unsigned i = 0; i < repair->mended->len; i++)
        print_line("MENDED    %s", (const char *)repair->mended->pdata[i]);
    for (unsigned i = 0; i < repair->lost->len; i++)
        print_line("DAMAGED   %s", (const char *)repair->lost->pdata[i]);
    if (rebuilt)
        print_line("The index was made again.");
    if (repair->lost->len == 0)
        print_line("%s; every file is as it was signed.",
                   repair->mended->len ? "Done" : "Nothing needed mending");
}

/* What the ledger records of a bucket helps, if the archive is well enough to say. */
static Supply *open_supply(const Invocation *invocation, const BucketOptions *bucket,
                           GError **error)
{
    const char *address = invocation->operands[0];
    g_autoptr(Archive) archive =
        shelf_is_bucket(address) ? invocation_open(invocation, NULL) : NULL;
    return recovery_supply(archive, destination_of(address, bucket), false, error);
}

bool run_repair(Invocation *invocation, GError **error)
{
    g_auto(BucketOptions) bucket = {0};
    const GOptionEntry options[] = {OPTIONS_BUCKET(&bucket), {0}};
    g_autofree char *path = invocation_parse(invocation, options, 1, 1, error)
                                ? invocation_find_archive(invocation, error)
                                : NULL;
    g_autoptr(Supply) supply = path ? open_supply(invocation, &bucket, error) : NULL;
    g_auto(Repair) repair = {0};
    g_autoptr(Archive) archive =
        supply ? repair_open(path, supply, passphrase_ask, &repair, error) : NULL;
    g_auto(Fd) lock = archive ? disposal_lock(archive, false, error) : -1;
    Progress progress = {0};
    g_autoptr(Meter) meter = meter_start(&(MeterStage){"Checking", "files", &progress, 1}, 1);
    if (lock < 0 || !repair_files(archive, supply, &progress, &repair, error))
        return false;
    g_clear_pointer(&meter, meter_stop);
    bool rebuilt = false;
    g_autoptr(GError) cause = NULL;
    if (repair.mended->len && catch_up(archive, &repair, &rebuilt, &cause) &&
        record(archive, &repair, supply, &cause))
        repair_conclude(&repair);
    report(&repair, rebuilt && !cause, invocation->json);
    if (repair.lost->len)
        return fail(error, FAULT_DAMAGED,
                    "%s has no sound form of %s; try another copy, and see 'muniment verify'",
                    supply->shelf->address, counted(repair.lost->len, "file", "files").text);
    return !cause || fail_with(error, &cause);
}
