#include "app/net/restore_report.h"

#include "app/cli/output.h"
#include "app/cli/output/drill_report.h"
#include "app/cli/passphrase.h"
#include "archive/copies/shelf.h"
#include "archive/key_files.h"
#include "archive/media/offline.h"
#include "base/fault.h"
#include "base/http.h"
#include "base/timestamp.h"
#include "ingest/sources/registry.h"
#include "retention/holds/hold.h"

#include <inttypes.h>

static void add_logins(GPtrArray *secrets, const GPtrArray *outposts, const char *kind)
{
    for (unsigned i = 0; i < outposts->len; i++) {
        const Destination *is = &((const Outpost *)outposts->pdata[i])->is;
        if (shelf_is_bucket(is->address))
            g_ptr_array_add(secrets,
                            g_strdup_printf("the S3 credentials%s%s for the %s at %s",
                                            is->profile ? " of the profile " : "",
                                            is->profile ? is->profile : "", kind, is->address));
        else if (http_is_url(is->address))
            g_ptr_array_add(secrets, g_strdup_printf("any login in ~/.netrc for the %s at %s", kind,
                                                     is->address));
    }
}

static void add_source_secrets(GPtrArray *secrets, const Source *source)
{
    for (unsigned i = 0; i < source->logins->len; i++) {
        const Login *login = &g_array_index(source->logins, Login, i);
        const char *needs[][2] = {
            {"password", login->password},
            {"keytab", login->keytab},
            {"certificate", login->certificate},
            {"key", login->key},
            {"key password", login->key_password},
            {"proxy password", i ? NULL : source->proxy_password},
        };
        for (size_t k = 0; k < G_N_ELEMENTS(needs); k++)
            if (needs[k][1])
                g_ptr_array_add(secrets, g_strdup_printf("the %s of the source %s: %s", needs[k][0],
                                                         source->name, needs[k][1]));
    }
}

static char *note_asked(GError **error)
{
    fault_set(error, FAULT_REFUSED, "it is under one");
    return NULL;
}

/* No copy holds any of these. */
static GPtrArray *list_secrets(Catalog *catalog)
{
    Archive *archive = catalog_archive(catalog);
    GPtrArray *secrets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Keys) open_to_all =
        key_files_storage(archive->key_folder, &archive->verifier, note_asked, NULL);
    if (open_to_all)
        g_ptr_array_add(
            secrets,
            g_strdup("a passphrase for the keys, which now have none: 'muniment key passphrase'"));
    g_autoptr(Whereabouts) all = whereabouts_load(archive, true, NULL);
    if (all) {
        add_logins(secrets, all->copies, "copy");
        add_logins(secrets, all->witnesses, "witness");
    }
    g_autoptr(GPtrArray) sources = sources_load(catalog, NULL);
    for (unsigned i = 0; sources && i < sources->len; i++)
        add_source_secrets(secrets, sources->pdata[i]);
    g_auto(Event) stamp = {0};
    if (archive_last_act(archive, ACTION_TIME_STAMPED, &stamp, NULL) && stamp.entry.number)
        g_ptr_array_add(secrets,
                        g_strdup_printf("any login in ~/.netrc for the time stamps from %s",
                                        stamp.as.time_stamp.authority));
    g_ptr_array_add(
        secrets,
        g_strdup("the passwords of encrypted documents, if crawls were given --password-file"));
    return secrets;
}

static GPtrArray *list_offline(Archive *archive)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const GArray *sealed = ledger_head(archive->ledger)->inventory.sealed;
    g_autoptr(Whereabouts) all = whereabouts_load(archive, true, NULL);
    for (unsigned i = 0; i < sealed->len; i++)
        if (g_array_index(sealed, SealedVolume, i).detached)
            g_ptr_array_add(lines,
                            whereabouts_volume_text(all, &g_array_index(sealed, SealedVolume, i)));
    return lines;
}

static void print_list(const char *heading, const GPtrArray *lines)
{
    if (lines->len)
        print_line("%s", heading);
    for (unsigned i = 0; i < lines->len; i++)
        print_line("  %s", (const char *)lines->pdata[i]);
}

bool report_restore(Archive *archive, RestoreTimes times, const Damage *damage, bool json,
                    GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    g_autoptr(Holds) holds = catalog ? holds_load(catalog, error) : NULL;
    const Head *head = ledger_head(archive->ledger);
    g_auto(Event) last = {0};
    if (!holds || !archive_entry(archive, head->restored - 1, &last, error))
        return false;
    uint64_t in_force = 0, records = catalog_totals(catalog)->records;
    for (unsigned i = 0; i < holds->all->len; i++)
        in_force += hold_is_in_force(holds->all->pdata[i]);
    g_autoptr(GPtrArray) secrets = list_secrets(catalog), offline = list_offline(archive);
    if (json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "path", json_of_bytes(archive->path));
        json_put(object, "origin", json_of_bytes(archive->verifier.name));
        json_put(object, "epoch", json_of_count(head->epoch));
        json_put(object, "copy_entries", json_of_count(head->restored));
        json_put(object, "copy_time", json_of_time(last.entry.time));
        json_put(object, "records", json_of_count(records));
        json_put(object, "holds", json_of_count(in_force));
        json_put(object, "searchable_seconds", json_real(times.searchable));
        json_put(object, "seconds", json_real(times.whole));
        json_put(object, "offline", json_of_texts(offline));
        json_put(object, "secrets", json_of_texts(secrets));
        damage_put(object, damage);
        print_json(object);
    } else {
        print_line("Restored %s in %s, as it was at %s: %s and %s.", archive->verifier.name,
                   archive->path, timestamp_text(last.entry.time).text,
                   counted(records, "record", "records").text,
                   counted(in_force, "hold", "holds").text);
        print_line(
            "It was searchable after %s, and verified after %s. New ids start with M%" PRIu64 "-.",
            duration_text(times.searchable).text, duration_text(times.whole).text, head->epoch);
        print_list(
            "Still offline; 'muniment volume attach' takes each from its medium or from a copy:",
            offline);
        print_list("Secrets to enter again:", secrets);
        print_line("Nothing is destroyed until a person has checked the holds: 'muniment "
                   "confirm-restore'.");
    }
    return damage_check_none(damage, error) ||
           fail_as(
               error, FAULT_DAMAGED,
               "all else is restored, and 'muniment repair' with another copy mends the rest: ");
}
