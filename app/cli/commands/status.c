#include "app/cli/commands.h"
#include "app/cli/output/drill_report.h"
#include "app/cli/output/space_output.h"
#include "app/cli/verify_state.h"
#include "archive/catalog/history.h"
#include "archive/statement.h"
#include "archive/whereabouts.h"
#include "base/file.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/cluster/examination.h"
#include "discovery/premises_of.h"
#include "discovery/search/searcher.h"
#include "retention/space/refit.h"

/* Gathers the lines for people and the fields for scripts side by side. */
typedef struct {
    Json *object;
    GPtrArray *lines;
} Status;

static void G_GNUC_PRINTF(3, 4) add_line(Status *status, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(status->lines, g_strdup_printf("%-15s %s", label, text));
}

static uint64_t add_count(Status *status, const char *key, uint64_t count)
{
    json_put(status->object, key, json_of_count(count));
    return count;
}

static bool add_last_crawl(Status *status, Catalog *catalog, GError **error)
{
    Archive *archive = catalog_archive(catalog);
    g_autoptr(GArray) crawls = catalog_links(catalog, 0, error);
    if (!crawls || !ledger_refresh(archive->ledger, error))
        return false;
    uint64_t last = links_last(crawls, ACTION_CRAWL_STARTED);
    g_auto(Event) start = {0};
    if (last && !archive_entry(archive, last, &start, error))
        return false;
    json_put(status->object, "last_crawl",
             json_of_time(last ? start.entry.time : TIMESTAMP_UNKNOWN));
    add_line(status, "Crawls", "%s%s%s", count_text(add_count(status, "crawls", crawls->len)).text,
             last ? ", the last at " : "", last ? timestamp_text(start.entry.time).text : "");
    return true;
}

static bool add_holdings(Status *status, Archive *archive, GError **error)
{
    g_autoptr(Searcher) searcher = searcher_open(archive, error);
    if (!searcher)
        return false;
    uint64_t items = itemset_count(index_current(searcher_index(searcher)));
    uint64_t exceptions = index_exceptions(searcher_index(searcher));
    const Totals *totals = catalog_totals(searcher_catalog(searcher));
    add_line(status, "Documents", "%s in %s, %s as captured",
             count_text(add_count(status, "documents", totals->documents)).text,
             counted(add_count(status, "records", totals->records), "version", "versions").text,
             size_text(add_count(status, "captured_bytes", totals->bytes)).text);
    add_line(status, "Items", "%s indexed, of which %s not wholly searchable",
             count_text(add_count(status, "items", items)).text,
             count_text(add_count(status, "exceptions", exceptions)).text);
    uint64_t pending = totals->records - MIN(totals->extracted, totals->records);
    if (add_count(status, "pending", pending))
        add_line(status, "Waiting", "%s not yet read", counted(pending, "record", "records").text);
    json_put(status->object, "needs_rebuild", json_boolean(searcher_words_wait(searcher)));
    if (searcher_words_wait(searcher))
        add_line(status, "Warning", "%s", searcher_words_wait(searcher));
    return add_last_crawl(status, searcher_catalog(searcher), error) &&
           (!searcher_shortfall(searcher) ||
            fail(error, FAULT_FAILED, "%s", searcher_shortfall(searcher)));
}

/* False if it keeps searches from being complete. */
static bool add_cluster(Status *status, Archive *archive, GError **error)
{
    g_autoptr(Premises) premises = premises_of(archive);
    Json *report = cluster_examine(premises, error);
    const Json *troubles = json_object_get(report, "troubles");
    json_put(status->object, "cluster", report ? report : json_null());
    if (json_text_of(report, "index"))
        add_line(status, "Postings", "in the cluster's index %s", json_text_of(report, "index"));
    for (size_t i = 0; i < json_array_size(troubles); i++)
        add_line(status, "Warning", "%s", json_text_of(json_array_get(troubles, i), "reason"));
    return report &&
           (json_is_true(json_object_get(report, "searchable")) ||
            fail(error, FAULT_FAILED, "%s", json_text_of(json_array_get(troubles, 0), "reason")));
}

static void add_volumes(Status *status, const GArray *all, VolumeKind kind, uint64_t cap)
{
    g_autoptr(GArray) volumes = g_array_new(false, false, sizeof(Container));
    uint64_t sealed = 0, bytes = 0;
    for (unsigned i = 0; i < all->len; i++) {
        const Container *volume = &g_array_index(all, Container, i);
        if (volume->kind != kind)
            continue;
        g_array_append_vals(volumes, volume, 1);
        sealed += volume->sealed;
        bytes += volume->size;
    }
    bool content = kind == VOLUME_CONTENT;
    add_count(status, content ? "content_volumes" : "register_volumes", volumes->len);
    add_line(status, content ? "Content" : "Register", "%s in %s, %s sealed",
             size_text(add_count(status, content ? "content_bytes" : "register_bytes", bytes)).text,
             counted(volumes->len, "volume", "volumes").text, count_text(sealed).text);
    containers_lines(volumes, cap, true, status->lines);
}

static void add_index_files(Status *status, const Archive *archive, uint64_t cap)
{
    g_autoptr(GArray) files = space_databases(archive);
    uint64_t largest = 0;
    for (unsigned i = 0; i < files->len; i++)
        largest = MAX(largest, g_array_index(files, Container, i).size);
    add_line(status, "Index", "%s in %s, the largest %s",
             size_text(add_count(status, "index_bytes", folder_size(archive->index))).text,
             counted(add_count(status, "databases", files->len), "database", "databases").text,
             size_text(add_count(status, "largest_database_bytes", largest)).text);
    json_put(status->object, "database_files", containers_json(files, cap, false));
    containers_lines(files, cap, false, status->lines);
}

static void add_sizes(Status *status, const Archive *archive)
{
    uint64_t cap = ledger_head(archive->ledger)->cap;
    g_autoptr(GArray) volumes = space_volumes(archive);
    json_put(status->object, "volumes", containers_json(volumes, cap, true));
    add_volumes(status, volumes, VOLUME_CONTENT, cap);
    add_volumes(status, volumes, VOLUME_REGISTER, cap);
    const GArray *sealed = ledger_head(archive->ledger)->inventory.sealed;
    uint64_t offline = 0;
    for (unsigned i = 0; i < sealed->len; i++)
        offline += g_array_index(sealed, SealedVolume, i).detached != 0;
    if (add_count(status, "offline_volumes", offline))
        add_line(status, "Media", "%s offline; see 'muniment volume list'",
                 counted(offline, "volume is", "volumes are").text);
    add_index_files(status, archive, cap);
    add_line(status, "Cap", "%s for each volume and database",
             size_text(add_count(status, "cap", cap)).text);
    json_put(status->object, "refitting", json_boolean(refit_is_unfinished(archive)));
    if (refit_is_unfinished(archive))
        add_line(status, "Warning", REFIT_ADVICE);
}

/* `growth` is NULL if the index cannot tell. */
static void add_growth(Status *status, const Growth *growth)
{
    bool known = growth && growth->known;
    Json *object = json_object();
    json_put(object, "days", growth ? json_of_count((uint64_t)(growth->days + 0.5)) : json_null());
    json_put(object, "bytes_a_day", known ? json_of_count((uint64_t)growth->bytes) : json_null());
    json_put(object, "records_a_day", known ? json_real(growth->records) : json_null());
    json_put(status->object, "growth", object);
    if (known)
        add_line(status, "Growth", "about %s and %.*f records a day, over %.0f days",
                 size_text((uint64_t)growth->bytes).text, growth->records < 10, growth->records,
                 growth->days);
    else if (growth)
        add_line(status, "Growth", "not yet known: it takes crawls that span %d days",
                 GROWTH_DAYS_LEAST);
    else
        add_line(status, "Growth", "not known without a whole index");
}

static Json *add_disk(Status *status, const Disk *disk, bool only, bool growth_known)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s free of %s", size_text(disk->free).text, size_text(disk->size).text);
    Json *object = json_object(), *folders = json_array();
    for (size_t i = 0; disk->folders[i]; i++) {
        json_array_append_new(folders, json_string(disk->folders[i]));
        if (!only)
            g_string_append_printf(text, " %s %s/", i ? "and" : "for", disk->folders[i]);
    }
    if (disk->full != TIMESTAMP_UNKNOWN)
        g_string_append_printf(text, "; at this rate full on %.10s",
                               timestamp_text(disk->full).text);
    else if (growth_known && disk->size)
        g_string_append_printf(text, "; at this rate not full within %d years", FULL_YEARS_MOST);
    add_line(status, "Disk", "%s", text->str);
    json_put(object, "folders", folders);
    json_put(object, "bytes", json_of_count(disk->size));
    json_put(object, "free_bytes", json_of_count(disk->free));
    json_put(object, "bytes_a_day",
             growth_known ? json_of_count((uint64_t)disk->bytes_a_day) : json_null());
    json_put(object, "full", json_of_time(disk->full));
    return object;
}

static void add_outlook(Status *status, Archive *archive)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, NULL);
    Growth growth;
    bool told =
        catalog && catalog_check_current(catalog, NULL) && growth_estimate(catalog, &growth, NULL);
    if (!told)
        growth = (Growth){0};
    add_growth(status, told ? &growth : NULL);
    g_autoptr(GArray) disks = space_disks(archive, &growth);
    Json *array = json_array();
    for (unsigned i = 0; i < disks->len; i++)
        json_array_append_new(
            array, add_disk(status, &g_array_index(disks, Disk, i), disks->len == 1, growth.known));
    json_put(status->object, "disks", array);
}

static void add_verification(Status *status, const Archive *archive)
{
    g_autoptr(Json) last = verify_state_last(archive);
    const char *time = NULL;
    int sound = false;
    json_int_t entries = 0;
    if (!last || json_unpack(last, "{s:s s:b s:I}", "time", &time, "sound", &sound, "entries",
                             &entries) < 0) {
        json_put(status->object, "last_verification", json_null());
        add_line(status, "Last verified", "never; run 'muniment verify'");
        return;
    }
    json_put(status->object, "last_verification", json_incref(last));
    add_line(status, "Last verified", "%s, at %s: %s", time,
             counted((uint64_t)entries, "entry", "entries").text, sound ? "sound" : "DAMAGED");
}

static void add_drill(Status *status, Archive *archive)
{
    g_auto(Event) last = {0};
    bool known = archive->keys && archive_last_act(archive, ACTION_DRILLED, &last, NULL);
    g_autoptr(Json) claims =
        known && last.entry.number ? statement_claims(DRILL_TITLE, last.as.remark.text) : NULL;
    bool passed = json_is_true(json_object_get(claims, "passed"));
    json_put(status->object, "last_drill",
             claims ? json_pack("{so sb}", "time", json_of_time(last.entry.time), "passed", passed)
                    : json_null());
    if (claims)
        add_line(status, "Last drill", "%s: %s", timestamp_text(last.entry.time).text,
                 passed ? "passed" : "FAILED");
}

static void add_disposal(Status *status, const Archive *archive)
{
    bool unfinished = ledger_head(archive->ledger)->unfinished;
    json_put(status->object, "unfinished_disposal", json_boolean(unfinished));
    if (unfinished)
        add_line(status, "Disposal", "not finished: traces of the destroyed records are left");
}

static bool check_finished(const Archive *archive, GError **error)
{
    if (ledger_head(archive->ledger)->unfinished)
        return fail(error, FAULT_FAILED,
                    "a disposal is running or was cut short, so traces of its records are left; "
                    "'muniment retention run' removes them");
    return !refit_is_unfinished(archive) || fail(error, FAULT_FAILED, REFIT_ADVICE);
}

static bool run(Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive =
        invocation_parse(invocation, NULL, 0, 0, error) ? invocation_open(invocation, error) : NULL;
    if (!archive)
        return false;
    g_autoptr(Json) object = json_object();
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    Status status = {object, lines};
    json_put(object, "path", json_of_bytes(archive->path));
    json_put(object, "origin", json_of_bytes(archive->verifier.name));
    add_line(&status, "Archive", "%s (%s)", archive->path, archive->verifier.name);

    /* What the evidence alone can tell is shown even if the index is lost. */
    bool complete = add_holdings(&status, archive, error);
    complete = add_cluster(&status, archive, complete ? error : NULL) && complete;
    json_put(object, "searchable", json_boolean(complete));
    g_autofree char *ledger = g_build_filename(archive->path, "ledger", NULL);
    add_line(
        &status, "Ledger", "%s in %s",
        size_text(add_count(&status, "ledger_bytes", folder_size(ledger))).text,
        counted(add_count(&status, "entries", ledger_size(archive->ledger)), "entry", "entries")
            .text);
    add_sizes(&status, archive);
    add_outlook(&status, archive);
    add_verification(&status, archive);
    add_drill(&status, archive);
    add_disposal(&status, archive);
    if (invocation->json)
        print_json(object);
    for (unsigned i = 0; !invocation->json && i < lines->len; i++)
        print_line("%s", (const char *)lines->pdata[i]);
    return complete && check_finished(archive, error);
}

const Command command_status = {"status", "",
                                "Show sizes, counts, growth and the last verification", run};
