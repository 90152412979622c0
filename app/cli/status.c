#include "app/cli/commands.h"
#include "app/cli/verify_state.h"
#include "archive/catalog/history.h"
#include "base/file.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/search/searcher.h"

#include <sys/stat.h>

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

static void add_volumes(Status *status, const Archive *archive, VolumeKind kind)
{
    const Inventory *inventory = &ledger_head(archive->ledger)->inventory;
    g_autoptr(GPtrArray) names = folder_list(archive->volumes, NULL);
    uint64_t count = 0, sealed = 0, bytes = 0;
    for (unsigned i = 0; names && i < names->len; i++) {
        VolumeId volume;
        if (!volume_name_parse(names->pdata[i], &volume) || volume.kind != kind)
            continue;
        g_autofree char *path = volume_path(archive->volumes, volume);
        count++;
        sealed += inventory_sealed(inventory, volume) != NULL;
        bytes += folder_size(path);
    }
    bool content = kind == VOLUME_CONTENT;
    add_count(status, content ? "content_volumes" : "register_volumes", count);
    add_line(status, content ? "Content" : "Register", "%s in %s, %s sealed",
             size_text(add_count(status, content ? "content_bytes" : "register_bytes", bytes)).text,
             counted(count, "volume", "volumes").text, count_text(sealed).text);
}

static void add_index_files(Status *status, const Archive *archive)
{
    g_autoptr(GPtrArray) names = folder_list(archive->index, NULL);
    uint64_t count = 0, largest = 0;
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(archive->index, names->pdata[i], NULL);
        struct stat file;
        if (g_str_has_suffix(path, ".db") && stat(path, &file) == 0) {
            count++;
            largest = MAX(largest, (uint64_t)file.st_size);
        }
    }
    add_line(status, "Index", "%s in %s, the largest %s",
             size_text(add_count(status, "index_bytes", folder_size(archive->index))).text,
             counted(add_count(status, "databases", count), "database", "databases").text,
             size_text(add_count(status, "largest_database_bytes", largest)).text);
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
    json_put(object, "searchable", json_boolean(complete));
    g_autofree char *ledger = g_build_filename(archive->path, "ledger", NULL);
    add_line(
        &status, "Ledger", "%s in %s",
        size_text(add_count(&status, "ledger_bytes", folder_size(ledger))).text,
        counted(add_count(&status, "entries", ledger_size(archive->ledger)), "entry", "entries")
            .text);
    add_volumes(&status, archive, VOLUME_CONTENT);
    add_volumes(&status, archive, VOLUME_REGISTER);
    add_index_files(&status, archive);
    add_line(&status, "Cap", "%s for each volume and database",
             size_text(add_count(&status, "cap", ledger_head(archive->ledger)->cap)).text);
    add_verification(&status, archive);
    if (invocation->json)
        print_json(object);
    for (unsigned i = 0; !invocation->json && i < lines->len; i++)
        print_line("%s", (const char *)lines->pdata[i]);
    return complete;
}

const Command command_status = {"status", "", "Show sizes, counts and the last verification", run};
