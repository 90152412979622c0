#include "app/cli/output/drill_report.h"
#include "app/cli/recovery_key.h"
#include "app/cli/upkeep.h"
#include "app/net/commands.h"
#include "app/net/damage.h"
#include "app/net/drill_searches.h"
#include "app/net/recovery.h"
#include "archive/copies/enrolment.h"
#include "archive/create.h"
#include "archive/statement.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/path.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "base/version.h"

#include <math.h>

#define LOCK_DRILL "drill"

enum { OBJECTIVE_SECONDS = 4 * 3600, FAULTS_NAMED = 20 };

typedef struct {
    Archive *archive;
    const Supply *supply;
    const char *recovery_key; /* or NULL */
    char **queries;
    uint64_t sample, project; /* each 0 if not given */
    bool json;
    RecoveryProgress progress;
    /* What it finds. The report lasts for ever, so its faults name no document. */
    GPtrArray *faults;
    Comparison searches;
    double searchable_seconds, content_seconds;
    uint64_t register_bytes, content_bytes, content_read, offline;
} Drill;

static Keys *keys_of_copy(const Drill *drill, GError **error)
{
    const Copy *copy = drill->supply->copy;
    if (drill->recovery_key)
        return restoration_keys(copy, drill->recovery_key, error);
    g_autoptr(Keys) keys = keys_storage_alone(drill->archive->keys);
    if (keys_take_signer(keys, copy->snapshot->signer_line, head_lineage(copy->snapshot->head)))
        return g_steal_pointer(&keys);
    fault_set(error, FAULT_DAMAGED, "the copy's signing key is not this archive's");
    return NULL;
}

/* Leaves packs drawn at random, of at least the sample's size together. */
static void draw_sample(Drill *drill, GArray *files)
{
    const Snapshot *snapshot = drill->supply->copy->snapshot;
    EvidenceFile *all = (EvidenceFile *)files->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < files->len; i++) {
        unsigned other = (unsigned)g_random_int_range((int32_t)i, (int32_t)files->len);
        EvidenceFile file = all[other];
        all[other] = all[i];
        all[i] = file;
        const EvidenceFile *listed = snapshot_file(snapshot, file.path);
        uint64_t length = listed ? listed->length : 0;
        drill->content_bytes += length;
        if (!drill->sample || drill->content_read < drill->sample) {
            drill->content_read += length;
            kept++;
        }
    }
    g_array_set_size(files, kept);
}

static bool read_content(Drill *drill, Archive *restored, GPtrArray *lacking, GError **error)
{
    g_autoptr(GArray) files = restoration_content(restored, drill->supply->copy->snapshot);
    draw_sample(drill, files);
    double start = seconds_now();
    g_autoptr(Damage) damage = damage_new(restored, drill->json);
    Verification verification = {damage_take_finding, damage, &drill->progress.checking,
                                 .records_only = true};
    if (!supply_fill(drill->supply, files, restored->path, &drill->progress.content, lacking,
                     error))
        return false;
    drill->progress.content.finished = true;
    if (!verify_archive(restored, &verification, error))
        return false;
    drill->content_seconds = seconds_now() - start;
    drill->offline = verification.offline;
    g_autoptr(GError) unsound = NULL;
    if (!damage_check_none(damage, &unsound))
        g_ptr_array_add(drill->faults, g_strconcat("once restored, ", unsound->message, NULL));
    return true;
}

static bool rehearse(Drill *drill, const char *scratch, GPtrArray *lacking, GError **error)
{
    double start = seconds_now();
    g_autoptr(Keys) keys = keys_of_copy(drill, error);
    g_auto(Fd) making = keys ? archive_begin_making(scratch, error) : -1;
    g_autoptr(Archive) restored =
        making >= 0 ? restoration_fetch_register(drill->supply, scratch, keys, NULL,
                                                 &drill->progress.fetching, lacking, error)
                    : NULL;
    drill->progress.fetching.finished = true;
    g_autoptr(Catalog) catalog =
        restored ? catalog_open_writable(restored, &drill->progress.catalog, error) : NULL;
    if (!catalog || !recovery_index(restored, &drill->progress, error))
        return false;
    drill->searchable_seconds = seconds_now() - start;
    drill->register_bytes = drill->progress.fetching.bytes_total;
    g_autoptr(Archive) original = archive_copy(drill->archive);
    return drill_compare_searches(restored, original, drill->queries, &drill->searches, error) &&
           read_content(drill, restored, lacking, error);
}

/* Damage in the copy is what a drill is there to find, so it is reported and signed like the rest.
 */
static bool run_in(Drill *drill, const char *scratch, GError **error)
{
    const Copy *copy = drill->supply->copy;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Meter) meter = recovery_meter_start(&drill->progress);
    g_autoptr(GError) cause = NULL;
    if (!folder_remove(scratch, error))
        return false;
    rehearse(drill, scratch, lacking, &cause);
    if (!folder_remove(scratch, cause ? NULL : &cause) ||
        (cause && !fault_is(cause, FAULT_DAMAGED)))
        return fail_with(error, &cause);
    if (cause)
        g_ptr_array_add(drill->faults, g_strdup(cause->message));
    for (unsigned i = 0; i < MIN(lacking->len, FAULTS_NAMED); i++)
        g_ptr_array_add(drill->faults,
                        g_strconcat(lacking->pdata[i], " is damaged or missing in the copy", NULL));
    if (lacking->len > FAULTS_NAMED)
        g_ptr_array_add(drill->faults,
                        g_strdup_printf("so are %u more files", lacking->len - FAULTS_NAMED));
    if (copy->newest_size > copy->snapshot->head->checkpoint.size)
        g_ptr_array_add(drill->faults, g_strdup("the copy's newest snapshot cannot be read"));
    if (drill->searches.agreed < drill->searches.asked)
        g_ptr_array_add(drill->faults, g_strdup("searches in the copy and in the archive differ"));
    return true;
}

static void measure_archive(const Archive *archive, uint64_t *of_register, uint64_t *of_content)
{
    g_autoptr(GPtrArray) names = folder_list(archive->volumes, NULL);
    *of_register = folder_size(ledger_folder(archive->ledger));
    VolumeId volume;
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(archive->volumes, names->pdata[i], NULL);
        if (volume_name_parse(names->pdata[i], &volume))
            *(volume.kind == VOLUME_REGISTER ? of_register : of_content) += folder_size(path);
    }
}

static Json *json_of_seconds(double seconds)
{
    return json_real(ceil(seconds * 100) / 100);
}

/* Each stage is taken to grow in proportion to its bytes, and a larger archive to have the same
 * mix. */
static void put_projection(Json *claims, const Drill *drill)
{
    uint64_t of_register = 0, of_content = 0;
    measure_archive(drill->archive, &of_register, &of_content);
    uint64_t bytes = drill->project ? drill->project : of_register + of_content;
    double growth = (double)bytes / (double)(of_register + of_content);
    double searchable = drill->searchable_seconds * growth * (double)of_register /
                        (double)MAX(drill->register_bytes, 1);
    double content = drill->content_read ? drill->content_seconds * growth * (double)of_content /
                                               (double)drill->content_read
                                         : 0;
    json_put(claims, "projected_bytes", json_of_count(bytes));
    json_put(claims, "projected_searchable_seconds", json_of_seconds(searchable));
    json_put(claims, "projected_seconds", json_of_seconds(searchable + content));
    json_put(claims, "objective_seconds", json_integer(OBJECTIVE_SECONDS));
    if (searchable > OBJECTIVE_SECONDS)
        g_ptr_array_add(drill->faults, g_strdup("it would not be searchable within the objective"));
}

static Json *claims_of(const Drill *drill, int64_t started)
{
    const Head *head = drill->supply->copy->snapshot->head;
    Json *claims = json_object();
    json_put(claims, "archive", json_of_bytes(drill->archive->verifier.name));
    json_put(claims, "started", json_of_time(started));
    json_put(claims, "program", json_string(MUNIMENT_VERSION));
    json_put(claims, "host", json_of_bytes(g_get_host_name()));
    json_put(claims, "source", json_of_bytes(drill->supply->shelf->address));
    json_put(claims, "copy_entries", json_of_count(head->checkpoint.size));
    json_put(claims, "copy_root", json_of_digest(&head->checkpoint.root));
    json_put(claims, "copy_time", json_of_time(head->time));
    json_put(claims, "entries_behind",
             json_of_count(ledger_size(drill->archive->ledger) - head->checkpoint.size));
    json_put(claims, "recovery_key", json_boolean(drill->recovery_key));
    json_put(claims, "records", json_of_count(drill->searches.records));
    json_put(claims, "searches", json_of_count(drill->searches.asked));
    json_put(claims, "searches_agreed", json_of_count(drill->searches.agreed));
    json_put(claims, "register_bytes", json_of_count(drill->register_bytes));
    json_put(claims, "content_bytes", json_of_count(drill->content_bytes));
    json_put(claims, "content_bytes_read", json_of_count(drill->content_read));
    json_put(claims, "offline_volumes", json_of_count(drill->offline));
    json_put(claims, "searchable_seconds", json_of_seconds(drill->searchable_seconds));
    json_put(claims, "seconds",
             json_of_seconds(drill->searchable_seconds + drill->content_seconds));
    put_projection(claims, drill);
    json_put(claims, "faults", json_of_texts(drill->faults));
    json_put(claims, "passed", json_boolean(drill->faults->len == 0));
    return claims;
}

static bool conclude(const Drill *drill, int64_t started, Outfile *out, GError **error)
{
    g_autoptr(Json) claims = claims_of(drill, started);
    g_autofree char *statement = statement_sign(DRILL_TITLE, claims, drill->archive->keys);
    Remark remark = {statement, drill->supply->shelf->address, 0};
    if (!upkeep_record(drill->archive, ACTION_DRILLED, 0, &remark, error) ||
        (out && !(sink_write(outfile_sink(out), slice_of_text(statement), error) &&
                  outfile_sync(out, error))))
        return false;
    if (out)
        outfile_keep(out);
    json_put(claims, "statement", json_string(statement));
    if (drill->json)
        print_json(claims);
    else
        print_drill(claims);
    return drill->faults->len == 0 ||
           fail(error, FAULT_FAILED, "the drill failed: %s", (const char *)drill->faults->pdata[0]);
}

bool run_drill(Invocation *invocation, GError **error)
{
    g_auto(BucketOptions) bucket = {0};
    g_autofree char *key_file = NULL, *place = NULL, *sample = NULL, *project = NULL,
                    *report = NULL;
    g_auto(GStrv) queries = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("recovery-key", &key_file, "FILE",
                    "Open the copy with this alone, as a real restore must"),
        OPTION_TEXT("scratch", &place, "DIR", "Restore below this folder, not inside the archive"),
        OPTION_TEXT("sample", &sample, "SIZE",
                    "Fetch only so much of the content, drawn at random"),
        OPTION_TEXT("project", &project, "SIZE", "Project the time for an archive of this size"),
        OPTION_TEXTS("query", &queries, "QUERY", "Compare this search too; may be repeated"),
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &report, "Write the signed report to this new file",
         "FILE"},
        OPTIONS_BUCKET(&bucket),
        {0},
    };
    Drill drill = {0};
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        (sample && !size_parse(sample, &drill.sample, error)) ||
        (project && !size_parse(project, &drill.project, error)))
        return false;
    g_autoptr(Secret) recovery_key = key_file ? recovery_key_load(key_file, error) : NULL;
    g_autoptr(Archive) archive =
        recovery_key || !key_file ? invocation_open(invocation, error) : NULL;
    interrupt_catch_signals();
    g_auto(Fd) turn = archive && archive_writable(archive, error)
                          ? archive_lock(archive, LOCK_DRILL, LOCK_AT_ONCE, error)
                          : -1;
    g_autoptr(Supply) supply =
        turn >= 0 ? recovery_supply(archive, destination_of(invocation->operands[0], &bucket), true,
                                    error)
                  : NULL;
    g_auto(Fd) volumes = -1;
    if (!supply || !archive_share_volumes(archive, &volumes, error) ||
        !copy_check_extended(supply->copy, archive, error))
        return false;
    g_autoptr(Outfile) out = report ? outfile_create(report, error) : NULL;
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    drill = (Drill){archive,      supply,        recovery_key,     queries,
                    drill.sample, drill.project, invocation->json, .faults = faults};
    g_autofree char *scratch = g_strdup_printf("%s/drill-%s", place ? place : archive->scratch,
                                               path_name(archive->verifier.name));
    int64_t started = timestamp_now();
    return (out || !report) && run_in(&drill, scratch, error) &&
           conclude(&drill, started, out, error);
}
