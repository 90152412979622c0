#include "app/cli/commands.h"
#include "app/cli/crawl_log.h"
#include "app/cli/narrate/destruction.h"
#include "app/cli/narrate/narrate.h"
#include "archive/catalog/history.h"
#include "archive/destroyed.h"
#include "base/name.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "base/url.h"

#define ERASED "(a path that a disposal has erased)"

static bool print_crawl(Catalog *catalog, uint64_t number, bool json, GError **error)
{
    g_auto(Crawl) crawl = {0};
    if (!crawl_read(&crawl, catalog, number, error))
        return false;
    const Entry *start = &crawl.start.entry, *end = &crawl.end.entry;
    g_autoptr(Json) object = json_object();
    json_put(object, "address", json_null());
    g_free((crawl.start_erased ? narrate_erased : narrate)(NULL, &crawl.start, object));
    json_put(object, "started", json_of_time(entry_occurred(start)));
    json_put(object, "ended", json_of_time(end->number ? entry_occurred(end) : TIMESTAMP_UNKNOWN));
    json_put(object, "outcome", json_string(crawl.end_erased ? "erased" : "unfinished"));
    g_autofree char *ending =
        end->number && !crawl.end_erased ? narrate(NULL, &crawl.end, object) : NULL;
    double seconds =
        ending ? (double)(entry_occurred(end) - entry_occurred(start)) / G_USEC_PER_SEC : 0;
    double rate = seconds > 0 ? (double)json_count_of(object, "seen") / seconds : 0;
    json_put(object, "per_second", seconds > 0 ? json_real(rate) : json_null());
    g_autofree char *speed = seconds >= 1 ? g_strdup_printf("; %.1f a second", rate) : g_strdup("");
    const char *outcome =
        crawl.end_erased ? "ended; a disposal has erased how" : "unfinished: running, or killed";
    const char *mode = json_text_of(object, "mode");
    if (json)
        print_json(object);
    else
        print_line("%-9s %s  %s  %s%s%s%s", id_text((Id){start->epoch, number, 0}).text,
                   timestamp_text(entry_occurred(start)).text,
                   crawl.start_erased ? ERASED : crawl.start.as.crawl_start.address,
                   mode ? mode : "", mode ? ", " : "", ending ? strchr(ending, ',') + 2 : outcome,
                   speed);
    return output_check(error);
}

static bool print_member(Archive *archive, uint64_t number, bool json, GError **error)
{
    g_auto(Event) event = {0};
    bool erased = false;
    if (!archive_event_if_kept(archive, number, &event, &erased, error))
        return false;
    bool record = event.entry.action == ACTION_CAPTURED;
    IdText id = id_text((Id){event.entry.epoch, number, 0});
    const char *path = erased ? NULL : (record ? event.as.capture.path : event.as.omission.path);
    const char *reason = erased || record ? NULL : event.as.omission.reason;
    g_autoptr(Json) object = json_object();
    json_put(object, "id", json_of_bytes(record ? id.text : NULL));
    json_put(object, "path", json_of_bytes(path));
    json_put(object, "reason", json_of_bytes(reason));
    if (erased)
        json_put(object, "erased", json_true());
    if (json)
        print_json(object);
    else if (record)
        print_line("%-9s %s", id.text, erased ? "(since destroyed)" : path);
    else if (erased)
        print_line(ERASED);
    else
        print_line("%s: %s", path, reason);
    return output_check(error);
}

static bool list_set(Catalog *catalog, uint64_t number, CrawlSet which, bool json, GError **error)
{
    g_auto(Crawl) crawl = {0};
    if (!crawl_read(&crawl, catalog, number, error))
        return false;
    if (!crawl.end.entry.number)
        return fail(error, FAULT_FAILED,
                    "that crawl is running or was killed, so it has no lists; 'muniment log' shows "
                    "what it did");
    if (crawl.end_erased)
        return archive_check_kept(catalog_archive(catalog), &crawl.end.entry, error);
    g_autoptr(NumberSet) set = crawl_end_set(&crawl.end, which, error);
    for (uint64_t member = 0; set && numberset_next(set, &member); member++)
        if (!print_member(catalog_archive(catalog), member, json, error))
            return false;
    return set;
}

static bool find_crawl(Archive *archive, const GArray *crawls, const char *operand,
                       uint64_t *number, GError **error)
{
    *number = links_last(crawls, ACTION_CRAWL_STARTED);
    if (!operand)
        return *number ||
               fail(error, FAULT_REFUSED, "there has been no crawl; run 'muniment ingest'");
    Id id;
    g_auto(Event) event = {0};
    bool exists =
        id_parse(&id, operand, NULL) && !id.item && id.entry < ledger_size(archive->ledger);
    if (exists && !archive_entry(archive, id.entry, &event, error))
        return false;
    *number = id.entry;
    return (exists && event.entry.action == ACTION_CRAWL_STARTED &&
            event.entry.epoch == id.epoch) ||
           fail(error, FAULT_REFUSED, "there is no crawl %s; 'muniment crawls' lists them",
                operand);
}

typedef struct {
    char *list, *source, *since, *document;
    gboolean hosts, errors;
} Options;

static void options_clear(Options *options)
{
    g_free(options->list);
    g_free(options->source);
    g_free(options->since);
    g_free(options->document);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool narrow(Catalog *catalog, const Options *options, GArray *crawls, GError **error)
{
    int64_t since = INT64_MIN;
    if (options->since && !timestamp_parse(options->since, &since, &(int64_t){0}, error))
        return false;
    g_autofree char *wanted = options->source ? name_folded(options->source) : NULL;
    g_auto(Event) start = {0};
    unsigned kept = 0, named = 0;
    for (unsigned i = 0; i < crawls->len; i++) {
        Link link = g_array_index(crawls, Link, i);
        bool erased = !wanted || link.entry >= ledger_size(catalog_archive(catalog)->ledger);
        if (!erased &&
            !archive_event_if_kept(catalog_archive(catalog), link.entry, &start, &erased, error))
            return false;
        g_autofree char *own = erased ? NULL : name_folded(start.as.crawl_start.source);
        named += g_strcmp0(own, wanted) == 0;
        if (link.time >= since && g_strcmp0(own, wanted) == 0)
            g_array_index(crawls, Link, kept++) = link;
    }
    g_array_set_size(crawls, kept);
    return !wanted || named ||
           fail(error, FAULT_REFUSED, "no crawl was of the source '%s'", options->source);
}

static bool print_view(Catalog *catalog, const Options *options, const NumberSet *crawls, bool json,
                       GError **error)
{
    if (options->hosts || options->errors)
        return (options->hosts ? print_hosts : print_errors)(catalog, crawls, json, error);
    if (options->document) {
        g_autofree char *path =
            url_has_scheme(options->document) && !strstr(options->document, "%20")
                ? g_strdup(options->document)
                : place_resolve(options->document);
        return print_document(catalog, crawls, path, json, error);
    }
    for (uint64_t number = 0; numberset_next(crawls, &number); number++)
        if (!print_crawl(catalog, number, json, error))
            return false;
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        OPTION_TEXT(
            "list", &options.list, "WHICH",
            "What the crawl, or else the last, counted as stored, unchanged, excluded or failed"),
        OPTION_TEXT("source", &options.source, "NAME", "Only the crawls of this source"),
        OPTION_TEXT("since", &options.since, "TIME", "Only those that began then or later"),
        OPTION_FLAG("hosts", &options.hosts, "Sum up their requests, rates and errors by server"),
        OPTION_FLAG("errors", &options.errors, "Group their failures by cause"),
        OPTION_TEXT("document", &options.document, "PATH",
                    "What each did about this path or address"),
        {0},
    };
    if (!invocation_parse(invocation, entries, 0, 1, error))
        return false;
    if ((options.list != NULL) + options.hosts + options.errors + (options.document != NULL) > 1)
        return invocation_refuse(invocation, error,
                                 "give only one of --list, --hosts, --errors and --document");
    CrawlSet which = 0;
    while (options.list && which < CRAWL_SETS && !g_str_equal(options.list, crawl_set_name(which)))
        which++;
    if (which == CRAWL_SETS)
        return fail(error, FAULT_REFUSED,
                    "--list cannot be '%s'; give stored, unchanged, excluded or failed",
                    options.list);
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    g_autoptr(Catalog) catalog = archive ? catalog_open(archive, error) : NULL;
    g_autoptr(GArray) crawls = catalog ? catalog_links(catalog, 0, error) : NULL;
    uint64_t number = 0;
    if (!crawls || !ledger_refresh(archive->ledger, error) ||
        !narrow(catalog, &options, crawls, error) ||
        ((options.list || invocation->count) &&
         !find_crawl(archive, crawls, invocation->count ? invocation->operands[0] : NULL, &number,
                     error)))
        return false;
    if (options.list)
        return list_set(catalog, number, which, invocation->json, error);
    g_autoptr(NumberSet) chosen = numberset_new();
    for (unsigned i = 0; i < (number ? 1 : crawls->len); i++)
        numberset_add(chosen, number ? number : g_array_index(crawls, Link, i).entry);
    return print_view(catalog, &options, chosen, invocation->json, error);
}

const Command command_crawls = {
    "crawls", "[ID]", "The crawl log: by crawl, source, server, cause of failure or document", run};
