#include "app/cli/narrate/export_trail.h"

#include "app/cli/narrate/destruction.h"
#include "app/cli/narrate/narrate.h"
#include "app/cli/visitor.h"
#include "archive/catalog/acts.h"
#include "archive/catalog/custodians.h"
#include "archive/catalog/history.h"
#include "archive/catalog/lineage.h"
#include "archive/destroyed.h"
#include "base/encoding.h"
#include "base/fault.h"
#include "discovery/search/idset.h"

#include <inttypes.h>

enum { REMEMBERED_MOST = 500 };

typedef struct {
    uint64_t record, entry;
} Mention;

struct Trails {
    Catalog *catalog;
    const NumberSet *records;
    uint64_t matter;
    Definitions *definitions;
    Custodians *custodians;
    GArray *taggings;       /* of Mention, in order */
    unsigned next_tagging;  /* records are told in order too */
    GHashTable *remembered; /* told events by entry, since a crawl's are in many trails */
};

static bool note_tagging(void *context, const Event *event, G_GNUC_UNUSED GError **error)
{
    Trails *trails = context;
    const Tagging *tagging = &event->as.tagging;
    Slice ids = !tagging->matter || tagging->matter == trails->matter ? tagging->ids : (Slice){0};
    Mention mention = {0, event->entry.number};
    for (ItemId id = {0}; idset_take(&ids, &id);)
        if (id.record != mention.record && numberset_has(trails->records, id.record)) {
            mention.record = id.record;
            g_array_append_val(trails->taggings, mention);
        }
    return true;
}

static int compare_numbers(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void told_free(void *told)
{
    json_decref(told);
}

Trails *trails_open(Catalog *catalog, const NumberSet *records, GError **error)
{
    g_autoptr(Trails) trails = g_new(Trails, 1);
    *trails = (Trails){catalog, records, .taggings = g_array_new(false, false, sizeof(Mention)),
                       .remembered = g_hash_table_new_full(NULL, NULL, NULL, told_free)};
    trails->definitions = visitor_definitions(catalog, error);
    trails->custodians = trails->definitions ? custodians_load(catalog, error) : NULL;
    return trails->custodians ? g_steal_pointer(&trails) : NULL;
}

bool trails_add_tags(Trails *trails, uint64_t matter, bool *any, GError **error)
{
    trails->matter = matter;
    if (!catalog_each_tagging_of(trails->catalog, trails->records, note_tagging, trails, error))
        return false;
    g_array_sort(trails->taggings, compare_numbers);
    *any = trails->taggings->len > 0;
    return true;
}

/* A matter's work comes in only by note_tagging, and who has read a record stays here. */
static bool add_links(const Trails *trails, uint64_t subject, GArray *entries, GError **error)
{
    g_autoptr(GArray) links = catalog_links(trails->catalog, subject, error);
    g_array_append_val(entries, subject);
    for (unsigned i = 0; links && i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        if (link->entry > subject && link->action != ACTION_TAGGED &&
            link->action != ACTION_UNTAGGED && link->action != ACTION_REDACTED &&
            link->action != ACTION_ACCESSED)
            g_array_append_val(entries, link->entry);
    }
    return links;
}

static bool gather(Trails *trails, const Record *record, GArray *entries, GError **error)
{
    g_autoptr(NumberSet) mergers = numberset_new();
    custodians_mergers_of(trails->custodians, record, mergers);
    for (uint64_t entry = 0; numberset_next(mergers, &entry); entry++)
        g_array_append_val(entries, entry);
    for (; trails->next_tagging < trails->taggings->len; trails->next_tagging++) {
        const Mention *mention = &g_array_index(trails->taggings, Mention, trails->next_tagging);
        if (mention->record > record->entry)
            break;
        if (mention->record == record->entry)
            g_array_append_val(entries, mention->entry);
    }
    g_auto(Event) capture = {0};
    return add_links(trails, record->entry, entries, error) &&
           archive_record(catalog_archive(trails->catalog), record_id(record), &capture, error) &&
           add_links(trails, capture.as.capture.crawl, entries, error);
}

static Json *tell_event(const Trails *trails, uint64_t number, GError **error)
{
    Archive *archive = catalog_archive(trails->catalog);
    g_auto(Event) event = {0};
    bool erased = false;
    if (!archive_event_if_kept(archive, number, &event, &erased, error))
        return NULL;
    const Entry *entry = &event.entry;
    Json *told =
        json_pack("{s:o s:o s:o s:o s:o}", "entry", json_of_count(number), "time",
                  json_of_time(entry->time), "actor", json_of_bytes(entry->actor), "login",
                  json_of_bytes(entry->login), "action", json_of_bytes(entry->action_name));
    g_autofree char *words = (erased ? narrate_erased : narrate)(archive, &event, told);
    /* A mailbox may have a million. */
    if (entry->action == ACTION_EXTRACTED && !erased)
        json_put(told, "items", json_of_count(json_array_size(json_object_get(told, "items"))));
    bool tags = !erased && (entry->action == ACTION_TAGGED || entry->action == ACTION_UNTAGGED);
    const Named *matter = tags && event.as.tagging.matter
                              ? definitions_get(trails->definitions, event.as.tagging.matter)
                              : NULL;
    g_autofree char *summary =
        matter ? g_strdup_printf("in the matter '%s' %s", matter->is.name, words) : g_strdup(words);
    if (matter)
        json_put(told, "matter", json_of_bytes(matter->is.name));
    json_put(told, "summary", json_of_bytes(summary));
    g_autofree char *actor = narrate_actor(entry);
    g_autofree char *line = g_strdup_printf("%s  #%" PRIu64 "  %s %s", json_text_of(told, "time"),
                                            number, actor, summary);
    g_autofree char *plain = escape_terminal(line);
    return json_pack("{s:o s:s}", "facts", told, "line", plain);
}

static bool append_event(Trails *trails, uint64_t number, Json *events, GString *words,
                         GError **error)
{
    Json *told = g_hash_table_lookup(trails->remembered, GSIZE_TO_POINTER(number));
    if (!told) {
        told = tell_event(trails, number, error);
        if (!told) {
            g_string_append_printf(words, "#%" PRIu64 " cannot be read\n", number);
            return false;
        }
        if (g_hash_table_size(trails->remembered) == REMEMBERED_MOST)
            g_hash_table_remove_all(trails->remembered);
        g_hash_table_insert(trails->remembered, GSIZE_TO_POINTER(number), told);
    }
    json_array_append(events, json_object_get(told, "facts"));
    g_string_append_printf(words, "%s\n", json_text_of(told, "line"));
    return true;
}

static void append_fact(GString *words, const char *label, const char *value)
{
    g_autofree char *line = value ? g_strdup_printf("%-14s %s", label, value) : NULL;
    g_autofree char *plain = line ? escape_terminal(line) : NULL;
    if (plain)
        g_string_append_printf(words, "%s\n", plain);
}

static void put_fact(Json *facts, GString *words, const char *key, const char *label, Json *value)
{
    g_autofree char *number =
        json_is_integer(value) ? g_strdup_printf("%lld", json_integer_value(value)) : NULL;
    append_fact(words, label, number ? number : json_string_value(value));
    json_put(facts, key, value);
}

static bool describe(const Trails *trails, const Record *record, Json *facts, GString *words,
                     GError **error)
{
    Address content = {0};
    address_parse(&content, record->content, NULL);
    json_put(facts, "path", json_of_bytes(record->path));
    append_fact(words, "Original path", record->path);
    put_fact(facts, words, "version", "Version", json_of_count(record->version));
    put_fact(facts, words, "source", "Source", json_of_bytes(record->source));
    put_fact(facts, words, "custodian", "Custodian",
             json_of_bytes(custodians_person_of(trails->custodians, record)));
    put_fact(facts, words, "modified", "Modified", json_of_time(record->modified));
    put_fact(facts, words, "effective", "In force from", json_of_time(record->effective));
    put_fact(facts, words, "captured", "Captured", json_of_time(record->captured));
    put_fact(facts, words, "size", "Bytes", json_of_count(content.size));
    put_fact(facts, words, "sha256", "SHA-256", json_of_digest(&content.sha256));
    Json *properties = json_array();
    json_put(facts, "properties", properties);
    Slice rest = record->properties;
    for (PropertyDetail property; property_detail_take(&rest, &property);) {
        append_fact(words, property.name, property.value);
        json_array_append_new(properties,
                              json_pack("{s:o s:o}", "name", json_of_bytes(property.name), "value",
                                        json_of_bytes(property.value)));
    }
    Fate fate;
    if (!catalog_fate(trails->catalog, record->entry, &fate, NULL, error))
        return false;
    put_fact(facts, words, "state", "At its source", json_string(fate_name(fate.kind)));
    put_fact(facts, words, "since", "Since", json_of_time(fate.since));
    return true;
}

bool trails_tell(void *context, const Record *record, Json *facts, GString *words, GError **error)
{
    Trails *trails = context;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(uint64_t));
    describe(trails, record, facts, words, &cause);
    gather(trails, record, entries, cause ? NULL : &cause);
    g_array_sort(entries, compare_numbers);
    Json *events = json_array();
    json_put(facts, "events", events);
    g_string_append(words, "\nChain of custody, with each event's number in the ledger:\n\n");
    const uint64_t *numbers = (const uint64_t *)entries->data;
    uint64_t size = ledger_size(catalog_archive(trails->catalog)->ledger);
    for (unsigned i = 0; i < entries->len && numbers[i] < size; i++)
        if (i == 0 || numbers[i] != numbers[i - 1])
            append_event(trails, numbers[i], events, words, cause ? NULL : &cause);
    return !cause || fail_with(error, &cause);
}

void trails_free(Trails *trails)
{
    g_clear_pointer(&trails->definitions, definitions_free);
    g_clear_pointer(&trails->custodians, custodians_free);
    g_array_unref(trails->taggings);
    g_hash_table_unref(trails->remembered);
    g_free(trails);
}
