#include "archive/catalog/history.h"
#include "app/cli/commands.h"
#include "app/cli/labels.h"
#include "app/cli/matter_option.h"
#include "app/cli/narrate/narrate.h"
#include "app/cli/visitor.h"
#include "archive/catalog/custodians.h"
#include "archive/catalog/documents.h"
#include "archive/catalog/lineage.h"
#include "archive/destroyed.h"
#include "base/size.h"
#include "base/timestamp.h"

#include <inttypes.h>

static NumberSet *find_versions(Catalog *catalog, uint64_t record, GError **error)
{
    g_autoptr(NumberSet) found = numberset_new();
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_val(queue, record);
    for (unsigned i = 0; i < queue->len; i++) {
        record = g_array_index(queue, uint64_t, i);
        if (!numberset_has(found, record) &&
            !catalog_fate(catalog, record, &(Fate){0}, queue, error))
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
    const Labels *labels;
    const Roster *seen;
} History;

static void print_json_version(const Record *record, const Address *content, const char *custodian,
                               const Fate *fate, const Record *successor, bool offloaded,
                               Json *labels)
{
    g_autoptr(Json) object = json_object();
    json_put(object, "id", json_string(id_text(record_id(record)).text));
    json_put(object, "path", json_of_bytes(record->path));
    json_put(object, "version", json_of_count(record->version));
    json_put(object, "captured", json_of_time(record->captured));
    json_put(object, "modified", json_of_time(record->modified));
    json_put(object, "effective", json_of_time(record->effective));
    json_put(object, "label", json_of_bytes(record_property(record, PROPERTY_LABEL)));
    json_put(object, "author", json_of_bytes(record_property(record, PROPERTY_AUTHOR)));
    json_put(object, "offloaded", json_boolean(offloaded));
    json_put(object, "size", json_of_count(content->size));
    json_put(object, "sha256", json_of_digest(&content->sha256));
    json_put(object, "custodian", json_of_bytes(custodian));
    json_put(object, "state", json_string(fate_name(fate->kind)));
    json_put(object, "since", json_of_time(fate->since));
    json_put(object, "renamed_to", json_of_bytes(successor->path));
    json_put(object, "tags", json_incref(labels));
    print_json(object);
}

/* Only the public entries are left. Its path is that of the versions beside it, if any. */
static bool print_destroyed(History *history, const Entry *capture, const Fate *fate,
                            GError **error)
{
    g_auto(Event) by = {0};
    uint64_t version = 0;
    if (!archive_destruction_of(catalog_archive(history->catalog), capture, &by, error) ||
        !catalog_version(history->catalog, capture->number, &version, error))
        return false;
    IdText id = id_text((Id){capture->epoch, capture->number, 0}), plan = plan_id(by.entry.subject);
    g_autofree char *actor = narrate_actor(capture);
    g_autoptr(Json) object = json_pack(
        "{s:s s:n s:o s:o s:o s:n s:n s:n s:n s:s s:o s:s s:s s:n s:[]}", "id", id.text, "path",
        "version", json_of_count(version), "captured", json_of_time(capture->time), "captured_by",
        json_of_bytes(capture->actor), "modified", "size", "sha256", "custodian", "state",
        "destroyed", "since", json_of_time(by.entry.time), "plan", plan.text, "state_at_source",
        fate_name(fate->kind), "renamed_to", "tags");
    if (history->json)
        print_json(object);
    else
        print_line("  v%-3" PRIu64 " %-9s captured %s  by %s  destroyed %s under the plan %s",
                   version, id.text, timestamp_text(capture->time).text, actor,
                   timestamp_text(by.entry.time).text, plan.text);
    return true;
}

/* As if the versions that are hidden from the visitor had never been captured. */
static bool trim_fate(const History *history, uint64_t entry, Fate *fate, GError **error)
{
    uint64_t next = fate->kind == FATE_RENAMED ? fate->renamed_to : fate->later;
    if (!next || roster_shows(history->seen, next, 0))
        return true;
    g_autoptr(GArray) line = catalog_lineage(history->catalog, entry, error);
    uint64_t last = entry;
    for (unsigned i = 0; line && i < line->len; i++)
        if (roster_shows(history->seen, g_array_index(line, uint64_t, i), 0))
            last = g_array_index(line, uint64_t, i);
    *fate = (Fate){last == entry ? FATE_CURRENT : FATE_SUPERSEDED, .since = TIMESTAMP_UNKNOWN};
    return line;
}

static bool print_version(History *history, uint64_t entry, GError **error)
{
    g_auto(Record) record = {0};
    g_auto(Record) successor = {0};
    Fate fate;
    Address content;
    if (!roster_shows(history->seen, entry, 0))
        return true;
    if (!catalog_record(history->catalog, entry, &record, error) ||
        !catalog_fate(history->catalog, entry, &fate, NULL, error) ||
        !trim_fate(history, entry, &fate, error) ||
        !catalog_record(history->catalog, fate.renamed_to, &successor, error))
        return false;
    Archive *archive = catalog_archive(history->catalog);
    const Destroyed *destroyed = archive_destroyed(archive, error);
    if (!destroyed)
        return false;
    g_auto(Event) capture = {0};
    if (numberset_has(destroyed->records, entry))
        return archive_entry(archive, entry, &capture, error) &&
               print_destroyed(history, &capture.entry, &fate, error);
    if (!record.entry)
        return true;
    g_autoptr(Json) labels = labels_json(history->labels, record_id(&record), true);
    if (!address_parse(&content, record.content, error))
        return false;
    const char *custodian = custodians_person_of(history->custodians, &record);
    g_autoptr(GArray) links = catalog_links(history->catalog, entry, error);
    if (!links)
        return false;
    bool offloaded = links_last(links, ACTION_OFFLOADED);
    if (history->json) {
        print_json_version(&record, &content, custodian, &fate, &successor, offloaded, labels);
        return true;
    }
    if (!g_str_equal(history->last_path->str, record.path))
        print_line("%s", g_string_assign(history->last_path, record.path)->str);
    print_styled(STYLE_PLAIN, "  v%-3" PRIu64 " %-9s captured %s  %9s  sha256 %.12s  %s%s%s",
                 record.version, id_text(record_id(&record)).text,
                 timestamp_text(record.captured).text, size_text(content.size).text,
                 digest_hex(&content.sha256).text, custodian ? custodian : "",
                 custodian ? "  " : "", fate_name(fate.kind));
    if (fate.since != TIMESTAMP_UNKNOWN)
        print_styled(STYLE_PLAIN, " %.10s", timestamp_text(fate.since).text);
    print_line("%s%s", successor.entry ? " to " : "", successor.entry ? successor.path : "");
    const char *label = record_property(&record, PROPERTY_LABEL),
               *author = record_property(&record, PROPERTY_AUTHOR);
    if (label)
        print_line("       version %s of %s%s%s%s", label, timestamp_text(record.effective).text,
                   author ? " by " : "", author ? author : "", offloaded ? "; offloaded" : "");
    print_labels("       tag ", labels, record_id(&record));
    return true;
}

/* A version that was captured late has a higher number than those that follow it. */
static bool print_up_to(History *history, NumberSet *left, uint64_t entry, GError **error)
{
    g_autoptr(GArray) line = g_array_new(false, false, sizeof entry);
    while (numberset_has(left, entry)) {
        numberset_remove(left, entry);
        g_array_append_val(line, entry);
        if (!history_step(history->catalog, &entry, false, error))
            return false;
    }
    for (unsigned i = line->len; i--;)
        if (!print_version(history, g_array_index(line, uint64_t, i), error))
            return false;
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(MatterOption) option = {0};
    const GOptionEntry options[] = {OPTIONS_MATTER(&option), {0}};
    uint64_t matter = 0;
    g_autoptr(Archive) archive = invocation_parse(invocation, options, 1, 1, error)
                                     ? invocation_open(invocation, error)
                                     : NULL;
    g_autoptr(Catalog) catalog = archive ? catalog_open(archive, error) : NULL;
    g_auto(Event) capture = {0};
    Id id;
    bool erased = false;
    if (!catalog || !record_operand(catalog, invocation->operands[0], &id, error) ||
        !archive_record_if_kept(archive, id, &capture, &erased, error) ||
        !matter_option_number(&option, catalog, &matter, error))
        return false;
    g_autoptr(NumberSet) versions = find_versions(catalog, id.entry, error);
    g_autoptr(Custodians) custodians = versions ? custodians_load(catalog, error) : NULL;
    g_auto(Labels) labels = {0};
    if (!custodians || !labels_load(&labels, catalog, matter, versions, error))
        return false;
    g_autoptr(GString) last_path = g_string_new(NULL);
    History history = {catalog, custodians, invocation->json, last_path, .labels = &labels};
    if (!visitor_roster(&history.seen, error))
        return false;
    for (uint64_t entry = 0; numberset_next(versions, &entry); entry++)
        if (!print_up_to(&history, versions, entry, error))
            return false;
    return archive_check_kept(archive, &capture.entry, error) &&
           catalog_check_current(catalog, error);
}

const Command command_history = {"history", "ID|PATH",
                                 "List a document's versions, through its renames", run};
