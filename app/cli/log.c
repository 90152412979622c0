#include "app/cli/commands.h"
#include "app/cli/narrate.h"
#include "archive/catalog/custodians.h"
#include "archive/catalog/history.h"
#include "base/encoding.h"
#include "base/timestamp.h"

#include <inttypes.h>

typedef struct {
    Archive *archive;
    bool json;
    Event event;
    uint64_t unreadable;
} Log;

static bool print_entry(Log *log, uint64_t number, GError **error)
{
    const Entry *entry = &log->event.entry;
    if (!archive_entry(log->archive, number, &log->event, error))
        return false;
    g_autoptr(Json) object = json_object();
    json_put(object, "entry", json_of_count(number));
    json_put(object, "time", json_of_time(entry->time));
    json_put(object, "actor", json_of_bytes(entry->actor));
    json_put(object, "login", json_of_bytes(entry->login));
    json_put(object, "action", json_of_bytes(entry->action_name));
    g_autoptr(GError) loss = NULL;
    g_autofree char *words = archive_detail(log->archive, &log->event, &loss)
                                 ? narrate(log->archive, &log->event, object)
                                 : g_strdup_printf("%s, and its detail cannot be read: %s",
                                                   entry->action_name, loss->message);
    log->unreadable += loss != NULL;
    json_put(object, "summary", json_of_bytes(words));
    g_autofree char *actor = narrate_actor(entry);
    if (log->json)
        print_json(object);
    else
        print_line("%s  #%-5" PRIu64 " %s %s", timestamp_text(entry->time).text, number, actor,
                   words);
    return output_check(error);
}

static void add_links(NumberSet *entries, const GArray *links, uint64_t after)
{
    for (unsigned i = 0; i < links->len; i++)
        if (g_array_index(links, Link, i).entry > after)
            numberset_add(entries, g_array_index(links, Link, i).entry);
}

/* The crawl that captured a record, and all that has happened to it since. */
static NumberSet *entries_of_record(Catalog *catalog, const char *operand, GError **error)
{
    Id id;
    g_auto(Event) capture = {0};
    g_auto(Record) record = {0};
    if (!record_operand(catalog, operand, &id, error) ||
        !archive_record(catalog_archive(catalog), id, &capture, error) ||
        !catalog_record(catalog, id.entry, &record, error))
        return NULL;
    uint64_t crawl = capture.as.capture.crawl;
    g_autoptr(GArray) links = catalog_links(catalog, id.entry, error);
    g_autoptr(GArray) crawl_links = links ? catalog_links(catalog, crawl, error) : NULL;
    g_autoptr(Custodians) custodians = crawl_links ? custodians_load(catalog, error) : NULL;
    if (!custodians)
        return NULL;
    NumberSet *entries = numberset_new();
    numberset_add(entries, crawl);
    numberset_add(entries, id.entry);
    add_links(entries, links, id.entry);
    add_links(entries, crawl_links, crawl);
    custodians_mergers_of(custodians, &record, entries);
    return entries;
}

static bool print_record(Log *log, const char *operand, uint64_t last, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(log->archive, error);
    g_autoptr(NumberSet) entries = catalog ? entries_of_record(catalog, operand, error) : NULL;
    if (!entries)
        return false;
    uint64_t left = numberset_count(entries);
    for (uint64_t number = 0; numberset_next(entries, &number); number++)
        if (left-- <= last && !print_entry(log, number, error))
            return false;
    return catalog_check_current(catalog, error);
}

static bool print_all(Log *log, uint64_t last, GError **error)
{
    uint64_t size = ledger_size(log->archive->ledger);
    for (uint64_t number = size - MIN(last, size); number < size; number++)
        if (!print_entry(log, number, error))
            return false;
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *last_text = NULL;
    const GOptionEntry options[] = {OPTION_TEXT("last", &last_text, "N", "Only the last N entries"),
                                    {0}};
    uint64_t last = UINT64_MAX;
    if (!invocation_parse(invocation, options, 0, 1, error))
        return false;
    if (last_text && !decimal_parse(last_text, &last))
        return fail(error, FAULT_REFUSED, "--last cannot be '%s'; give a whole number", last_text);
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    if (!archive)
        return false;
    Log log = {.archive = archive, .json = invocation->json};
    bool done = invocation->count ? print_record(&log, invocation->operands[0], last, error)
                                  : print_all(&log, last, error);
    event_clear(&log.event);
    return done && (log.unreadable == 0 ||
                    fail(error, FAULT_DAMAGED, "%s could not be read; run 'muniment verify'",
                         counted(log.unreadable, "detail", "details").text));
}

const Command command_log = {"log", "[ID|PATH]",
                             "Tell the chain of custody of the archive, or of one record", run};
