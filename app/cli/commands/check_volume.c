#include "app/cli/commands.h"
#include "app/cli/meter.h"
#include "app/cli/recovery_key.h"
#include "archive/media/details.h"
#include "archive/media/medium.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/size.h"

typedef struct {
    bool json;
    Verifier verifier;
    Secret *recovery_key; /* or NULL */
    const char *out;      /* likewise */
    /* Of the volume in hand. */
    MediumCheck *check;
    Store *store;
    Json *written;
    uint64_t records, elsewhere;
} Inspection;

/* A record may be on a medium only for the items inside it, or lie across several. */
static bool lies_here(const Inspection *inspection, Slice bytes)
{
    Address address = {0};
    bool here = address_parse(&address, bytes, NULL);
    for (Extent extent; address_take_extent(&address.extents, &extent);)
        here &= volume_id_equal(extent.volume, inspection->check->sealed.volume);
    return here;
}

/* The name starts with the id, so that it is unique and can never lead out of the folder. */
static bool write_record(const Inspection *inspection, const Event *event, const char *id,
                         GError **error)
{
    const Capture *capture = &event->as.capture;
    const char *own = path_name(capture->path);
    g_autofree char *name = g_strconcat(id, strlen(own) < 200 ? "-" : NULL, own, NULL);
    g_autofree char *path = g_build_filename(inspection->out, name, NULL);
    g_autoptr(Outfile) file = outfile_create(path, error);
    if (!file || !store_read(inspection->store, capture->content, outfile_sink(file), error))
        return false;
    outfile_keep(file);
    if (inspection->json)
        json_array_append_new(
            inspection->written,
            json_pack("{ss so so so}", "id", id, "path", json_of_bytes(capture->path), "custodian",
                      json_of_bytes(capture->custodian), "file", json_of_bytes(path)));
    else
        print_line("%-9s %s", id, capture->path);
    return true;
}

static bool read_record(void *context, const Event *event, GError **error)
{
    Inspection *inspection = context;
    if (event->entry.action != ACTION_CAPTURED)
        return true;
    if (!lies_here(inspection, event->as.capture.content)) {
        inspection->elsewhere++;
        return true;
    }
    IdText id = id_text((Id){event->entry.epoch, event->entry.number, 0});
    g_autoptr(GError) cause = NULL;
    if (inspection->out ? write_record(inspection, event, id.text, &cause)
                        : store_check(inspection->store, event->as.capture.content, &cause))
        inspection->records++;
    else if (store_fault_is_loss(cause))
        g_ptr_array_add(
            inspection->check->faults,
            g_strdup_printf("%s  %s: %s", id.text, event->as.capture.path, cause->message));
    else
        return fail_with(error, &cause);
    return true;
}

static bool read_records(Inspection *inspection, const char *folder, GError **error)
{
    const char *line = json_text_of(inspection->check->claims, "recovery");
    g_autoptr(Keys) keys = keys_from_recovery_line(&inspection->verifier, line ? line : "",
                                                   inspection->recovery_key, error);
    if (!keys || (inspection->out && !folder_make_durably(inspection->out, error)))
        return false;
    g_autofree char *parent = g_path_get_dirname(folder),
                    *path = g_build_filename(folder, MEDIUM_DETAILS, NULL);
    inspection->store = store_new(parent, keys);
    g_autoptr(GError) cause = NULL;
    details_read(path, keys, read_record, inspection, &cause);
    g_clear_pointer(&inspection->store, store_free);
    if (store_fault_is_loss(cause))
        g_ptr_array_add(inspection->check->faults, g_strconcat(path, ": ", cause->message, NULL));
    return !cause || store_fault_is_loss(cause) || fail_with(error, &cause);
}

static void report(const Inspection *inspection, const char *folder)
{
    const MediumCheck *check = inspection->check;
    const char *label = json_text_of(check->claims, "medium"),
               *exported = json_text_of(check->claims, "exported");
    if (inspection->json) {
        g_autoptr(Json) row = json_object();
        json_put(row, "volume", json_of_bytes(path_name(folder)));
        json_put(row, "sound", json_boolean(check->faults->len == 0));
        json_put(row, "label", json_of_bytes(label));
        json_put(row, "exported", json_of_bytes(exported));
        json_put(row, "packs", json_of_count(check->packs));
        json_put(row, "bytes", json_of_count(check->bytes));
        json_put(row, "records_read", json_of_count(inspection->records));
        json_put(row, "records_elsewhere", json_of_count(inspection->elsewhere));
        json_put(row, "written", json_incref(inspection->written));
        json_put(row, "faults", json_of_texts(check->faults));
        print_json(row);
        return;
    }
    for (unsigned i = 0; i < check->faults->len; i++)
        print_line("DAMAGED   %s", (const char *)check->faults->pdata[i]);
    if (check->faults->len == 0)
        print_line(
            "Sound: %s, %s (%s), is as the ledger of %s sealed it. It was exported to %s at %s.",
            path_name(folder), counted(check->packs, "pack", "packs").text,
            size_text(check->bytes).text, inspection->verifier.name, label, exported);
    if (inspection->recovery_key)
        print_line("%s %s whole.", counted(inspection->records, "record", "records").text,
                   inspection->out ? "written out" : "read back");
    if (inspection->elsewhere)
        print_line("Only in part on this volume, and so passed over: %s.",
                   counted(inspection->elsewhere, "record", "records").text);
}

static bool inspect(Inspection inspection, const char *folder, unsigned *unsound, GError **error)
{
    g_auto(MediumCheck) check = {0};
    g_autoptr(Json) written = json_array();
    inspection.check = &check;
    inspection.written = written;
    Progress progress = {0};
    g_autoptr(Meter) meter = meter_start(&(MeterStage){"Reading", NULL, &progress, 1}, 1);
    if (!medium_check(folder, &inspection.verifier, &progress, &check, error) ||
        (check.claims && inspection.recovery_key && !read_records(&inspection, folder, error)))
        return false;
    g_clear_pointer(&meter, meter_stop);
    report(&inspection, folder);
    *unsound += check.faults->len > 0;
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *key = NULL, *recovery_file = NULL, *out = NULL;
    const GOptionEntry options[] = {
        OPTION_PUBLIC_KEY(&key),
        OPTION_TEXT("recovery-key", &recovery_file, "FILE", "Also read each record back"),
        OPTION_TEXT("out", &out, "DIR", "And write them into this folder"),
        {0},
    };
    Inspection inspection = {0};
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        !public_key_demand(invocation, &inspection.verifier, key, error))
        return false;
    if (out && !recovery_file)
        return invocation_refuse(invocation, error, "--out needs --recovery-key");
    g_autoptr(Secret) recovery_key = recovery_file ? recovery_key_load(recovery_file, error) : NULL;
    g_autoptr(GPtrArray) folders =
        recovery_key || !recovery_file ? medium_find_volumes(invocation->operands[0], error) : NULL;
    inspection = (Inspection){invocation->json, inspection.verifier, recovery_key, .out = out};
    interrupt_catch_signals();
    unsigned unsound = 0;
    for (unsigned i = 0; folders && i < folders->len; i++)
        if (!inspect(inspection, folders->pdata[i], &unsound, error))
            return false;
    return folders && (!unsound || fail(error, FAULT_DAMAGED, "%s not sound",
                                        counted(unsound, "volume is", "volumes are").text));
}

const Command command_check_volume = {"check-volume", "DIR --public-key KEY",
                                      "Check the volumes on a medium, without the archive", run};
