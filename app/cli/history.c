#include "archive/catalog/history.h"
#include "app/cli/commands.h"
#include "archive/catalog/custodians.h"
#include "base/size.h"
#include "base/timestamp.h"

#include <inttypes.h>

/* What became of a record at its source. */
typedef struct {
    const char *state;
    int64_t since;
    uint64_t successor; /* if renamed */
} Fate;

/* Reads a record's fate, and adds to `related` its other versions and the paths it went between. */
static bool trace(Catalog *catalog, uint64_t record, Fate *fate, GArray *related, GError **error)
{
    *fate = (Fate){"current", TIMESTAMP_UNKNOWN, 0};
    g_autoptr(GArray) links = catalog_links(catalog, record, error);
    g_auto(Event) event = {0};
    for (unsigned i = 0; links && i < links->len; i++) {
        Link link = g_array_index(links, Link, i);
        const Entry *entry = &event.entry;
        if (link.entry >= ledger_size(catalog_archive(catalog)->ledger))
            break;
        if (!archive_entry(catalog_archive(catalog), link.entry, &event, error) ||
            (link.action == ACTION_RENAMED &&
             !archive_detail(catalog_archive(catalog), &event, error)))
            return false;
        if (link.action == ACTION_CAPTURED) {
            g_array_append_val(related, link.entry);
            if (link.entry > record && !fate->successor)
                *fate = (Fate){"superseded", entry->time, 0};
        } else if (link.action == ACTION_RENAMED) {
            uint64_t ends[] = {entry->subject, event.as.observation.successor};
            g_array_append_vals(related, ends, 2);
            if (entry->subject == record)
                *fate = (Fate){"renamed", entry->time, ends[1]};
        } else if (link.action == ACTION_VANISHED) {
            *fate = (Fate){"vanished", entry->time, 0};
        } else if (link.action == ACTION_RETURNED) {
            *fate = (Fate){"current", TIMESTAMP_UNKNOWN, 0};
        }
    }
    return links;
}

static NumberSet *find_versions(Catalog *catalog, uint64_t record, GError **error)
{
    g_autoptr(NumberSet) found = numberset_new();
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_val(queue, record);
    for (unsigned i = 0; i < queue->len; i++) {
        record = g_array_index(queue, uint64_t, i);
        if (!numberset_has(found, record) && !trace(catalog, record, &(Fate){0}, queue, error))
            return NULL;
        numberset_add(found, record);
    }
    return g_steal_pointer(&found);
}

typedef struct {
    Catalog *catalog;
    const Custodians *custodians;
    bool json;
    GString *last_path;
} History;

static void print_json_version(const Record *record, const Address *content, const char *custodian,
                               const Fate *fate, const Record *successor)
{
    g_autoptr(Json) object = json_object();
    json_put(object, "id", json_string(id_text(record_id(record)).text));
    json_put(object, "path", json_of_bytes(record->path));
    json_put(object, "version", json_of_count(record->version));
    json_put(object, "captured", json_of_time(record->captured));
    json_put(object, "modified", json_of_time(record->modified));
    json_put(object, "size", json_of_count(content->size));
    json_put(object, "sha256", json_of_digest(&content->sha256));
    json_put(object, "custodian", json_of_bytes(custodian));
    json_put(object, "state", json_string(fate->state));
    json_put(object, "since", json_of_time(fate->since));
    json_put(object, "renamed_to", json_of_bytes(successor->path));
    print_json(object);
}

static bool print_version(History *history, uint64_t entry, GError **error)
{
    g_auto(Record) record = {0};
    g_auto(Record) successor = {0};
    g_autoptr(GArray) related = g_array_new(false, false, sizeof(uint64_t));
    Fate fate;
    Address content;
    if (!catalog_record(history->catalog, entry, &record, error) ||
        !trace(history->catalog, entry, &fate, related, error) ||
        !catalog_record(history->catalog, fate.successor, &successor, error))
        return false;
    if (!record.entry)
        return true;
    if (!address_parse(&content, record.content, error))
        return false;
    const char *custodian = custodians_of(history->custodians, &record);
    if (history->json) {
        print_json_version(&record, &content, custodian, &fate, &successor);
        return true;
    }
    if (!g_str_equal(history->last_path->str, record.path))
        print_line("%s", g_string_assign(history->last_path, record.path)->str);
    print_styled(STYLE_PLAIN, "  v%-3" PRIu64 " %-9s captured %s  %9s  sha256 %.12s  %s%s%s",
                 record.version, id_text(record_id(&record)).text,
                 timestamp_text(record.captured).text, size_text(content.size).text,
                 digest_hex(&content.sha256).text, custodian ? custodian : "",
                 custodian ? "  " : "", fate.state);
    if (fate.since != TIMESTAMP_UNKNOWN)
        print_styled(STYLE_PLAIN, " %.10s", timestamp_text(fate.since).text);
    print_line("%s%s", successor.entry ? " to " : "", successor.entry ? successor.path : "");
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive =
        invocation_parse(invocation, NULL, 1, 1, error) ? invocation_open(invocation, error) : NULL;
    g_autoptr(Catalog) catalog = archive ? catalog_open(archive, error) : NULL;
    g_auto(Event) capture = {0};
    Id id;
    if (!catalog || !record_operand(catalog, invocation->operands[0], &id, error) ||
        !archive_record(archive, id, &capture, error))
        return false;
    g_autoptr(NumberSet) versions = find_versions(catalog, id.entry, error);
    g_autoptr(Custodians) custodians = versions ? custodians_load(catalog, error) : NULL;
    if (!custodians)
        return false;
    g_autoptr(GString) last_path = g_string_new(NULL);
    History history = {catalog, custodians, invocation->json, last_path};
    for (uint64_t entry = 0; numberset_next(versions, &entry); entry++)
        if (!print_version(&history, entry, error))
            return false;
    return catalog_check_current(catalog, error);
}

const Command command_history = {"history", "ID|PATH",
                                 "List a document's versions, through its renames", run};
