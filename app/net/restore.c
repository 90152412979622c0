#include "app/cli/output/drill_report.h"
#include "app/cli/passphrase.h"
#include "app/cli/recovery_key.h"
#include "app/cli/verify_state.h"
#include "app/net/commands.h"
#include "app/net/damage.h"
#include "app/net/recovery.h"
#include "app/net/restore_report.h"
#include "app/pipeline.h"
#include "archive/create.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/path.h"
#include "base/size.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "discovery/dictionaries.h"

#include <inttypes.h>

typedef struct {
    const char *path;
    const Supply *supply;
    Keys *keys;
    const char *checkpoint, *passphrase;
    uint64_t epoch;
    RecoveryProgress progress;
    GPtrArray *lacking;
} Restore;

/* Without it, the next 'config apply' would drop the dictionaries. */
static bool write_configuration(Archive *archive, GError **error)
{
    g_auto(Event) event = {0};
    Settings settings;
    g_autoptr(GError) cause = NULL;
    if (!settings_load(archive, &event, &settings, &cause))
        return store_fault_is_loss(cause) || fail_with(error, &cause);
    const Configuration *configuration = &event.as.configuration;
    g_autofree char *usual = settings_format(&settings), *path = settings_path(archive->path);
    return file_replace(path,
                        slice_of_text(configuration->settings ? configuration->settings : usual),
                        error) &&
           dictionaries_write(archive, configuration, error);
}

static Archive *begin(Restore *restore, Fd *lock, GError **error)
{
    g_auto(Fd) making = archive_begin_making(restore->path, error);
    g_autoptr(Archive) archive =
        making >= 0 ? restoration_fetch_register(restore->supply, restore->path, restore->keys,
                                                 restore->checkpoint, &restore->progress.fetching,
                                                 restore->lacking, error)
                    : NULL;
    restore->progress.fetching.finished = true;
    if (!archive || !write_configuration(archive, error) ||
        (*lock = archive_lock(archive, LOCK_INGEST, LOCK_AT_ONCE, error)) < 0)
        return NULL;
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, &restore->progress.catalog, error);
    return catalog && restoration_open_epoch(catalog, restore->supply->copy->snapshot,
                                             restore->epoch, restore->passphrase, error)
               ? g_steal_pointer(&archive)
               : NULL;
}

static Archive *resume(Restore *restore, Fd *lock, GError **error)
{
    g_autoptr(Archive) archive = archive_open(restore->path, NULL, error);
    g_autoptr(Keys) storage = keys_storage_alone(restore->keys);
    if (!archive || !archive_unlock_with(archive, storage, error) ||
        (*lock = archive_lock(archive, LOCK_INGEST, LOCK_AT_ONCE, error)) < 0 ||
        !folder_sync(archive->path, error) ||
        (restore->checkpoint &&
         !verify_checkpoint(archive, restore->checkpoint, &(uint64_t){0}, error)))
        return NULL;
    notice("carrying on with the restore that was begun in %s", restore->path);
    return g_steal_pointer(&archive);
}

/* Records that the copy caught between their capture and their reading are read now. */
static bool finish_reading(Archive *archive, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    if (!catalog || catalog_totals(catalog)->extracted >= catalog_totals(catalog)->records)
        return catalog;
    PipelineProgress unseen = {0};
    Pipeline pipeline = {archive, .progress = &unseen};
    return pipeline_prepare(&pipeline, error) && pipeline_run(&pipeline, NULL, false, NULL, error);
}

static bool fetch_content(Restore *restore, Archive *archive, GError **error)
{
    g_autoptr(GArray) content = restoration_content(archive, restore->supply->copy->snapshot);
    bool done = supply_fill(restore->supply, content, archive->path, &restore->progress.content,
                            restore->lacking, error);
    restore->progress.content.finished = true;
    return done;
}

/* A restore that is carried on does not know what its first part lacked, and so reads the packs
 * too. */
static bool check(Restore *restore, Archive *archive, bool resumed, Damage *damage, GError **error)
{
    const Copy *copy = restore->supply->copy;
    if (copy->newest_size > copy->snapshot->head->checkpoint.size) {
        g_autofree char *message = g_strdup_printf(
            "the copy's snapshot of %" PRIu64 " entries cannot be read, so an earlier one was used",
            copy->newest_size);
        damage_add_fault(damage, message);
    }
    for (unsigned i = 0; i < restore->lacking->len; i++) {
        g_autofree char *message =
            g_strconcat(restore->lacking->pdata[i], " is damaged or missing in the copy", NULL);
        damage_add_fault(damage, message);
    }
    Verification verification = {damage_take_finding, damage, &restore->progress.checking,
                                 .records_only = !resumed};
    if (!ledger_refresh(archive->ledger, error) || !verify_archive(archive, &verification, error))
        return false;
    verify_state_save_last(archive, timestamp_now(), damage_is_none(damage));
    return true;
}

static bool carry_out(Restore *restore, bool json, GError **error)
{
    double start = seconds_now();
    bool resumed = restoration_is_under_way(restore->path) && !archive_is_unfinished(restore->path);
    g_autoptr(Meter) meter = recovery_meter_start(&restore->progress);
    g_auto(Fd) lock = -1;
    g_autoptr(Archive) archive = (resumed ? resume : begin)(restore, &lock, error);
    if (!archive || !recovery_index(archive, &restore->progress, error))
        return false;
    RestoreTimes times = {seconds_now() - start, 0};
    notice("searches and holds work now, after %s; the content follows",
           duration_text(times.searchable).text);
    g_autoptr(Damage) damage = damage_new(archive, json);
    if (!fetch_content(restore, archive, error))
        return false;
    /* Only then does a pack that is not there count as lost. */
    bool whole = restore->lacking->len == 0;
    if ((!whole && !restoration_end(archive, error)) || !finish_reading(archive, error) ||
        !check(restore, archive, resumed, damage, error) ||
        (whole && !restoration_end(archive, error)))
        return false;
    g_clear_pointer(&meter, meter_stop);
    times.whole = seconds_now() - start;
    return report_restore(archive, times, damage, json, error);
}

static bool check_request(const Restore *restore, GError **error)
{
    const Snapshot *snapshot = restore->supply->copy->snapshot;
    g_autofree char *folder = path_resolve(restore->path);
    if (path_is_within(folder, restore->supply->shelf->address))
        return fail(error, FAULT_REFUSED, "%s is inside the copy; choose a folder outside it",
                    restore->path);
    if (restore->epoch && restore->epoch <= snapshot->head->epoch)
        return fail(error, FAULT_REFUSED,
                    "the copy is of epoch %" PRIu64 ", so --epoch must be higher",
                    snapshot->head->epoch);
    return restoration_check_place(restore->path, &snapshot->founder, error) &&
           (!restore->checkpoint || restoration_check_reach(snapshot, restore->checkpoint, error));
}

bool run_restore(Invocation *invocation, GError **error)
{
    g_auto(BucketOptions) bucket = {0};
    g_autofree char *key_file = NULL, *checkpoint_file = NULL, *epoch = NULL;
    gboolean ask = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("recovery-key", &key_file, "FILE", "The recovery key that 'init' handed out"),
        OPTION_TEXT("checkpoint", &checkpoint_file, "FILE",
                    "Restore only if the copy's ledger extends this"),
        OPTION_FLAG("passphrase", &ask, "Ask for a passphrase to put the keys under"),
        OPTION_TEXT("epoch", &epoch, "N",
                    "The new epoch, if an earlier restore has used the next one"),
        OPTIONS_BUCKET(&bucket),
        {0},
    };
    Restore restore = {0};
    if (!invocation_parse(invocation, options, 2, 2, error) ||
        !option_number("epoch", epoch, 2, &restore.epoch, error))
        return false;
    if (!key_file)
        return invocation_refuse(invocation, error, "a copy opens only with its recovery key");
    g_autoptr(Secret) recovery_key = recovery_key_load(key_file, error);
    g_autofree char *checkpoint =
        recovery_key && checkpoint_file ? text_load(checkpoint_file, 1000 * 1000, error) : NULL;
    g_autoptr(Supply) supply =
        recovery_key && (checkpoint || !checkpoint_file)
            ? recovery_supply(NULL, destination_of(invocation->operands[0], &bucket), true, error)
            : NULL;
    g_autoptr(Keys) keys = supply ? restoration_keys(supply->copy, recovery_key, error) : NULL;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new_with_free_func(g_free);
    restore = (Restore){invocation->operands[1], supply, keys, checkpoint, NULL, restore.epoch,
                        .lacking = lacking};
    if (!keys || !check_request(&restore, error))
        return false;
    bool locked = ask || passphrase_has_file();
    g_autoptr(Secret) passphrase = locked ? passphrase_choose(error) : NULL;
    restore.passphrase = passphrase;
    interrupt_catch_signals();
    return (passphrase || !locked) && carry_out(&restore, invocation->json, error);
}
