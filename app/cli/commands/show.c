#include "app/cli/commands.h"
#include "app/cli/described.h"
#include "app/cli/labels.h"
#include "app/cli/matter_option.h"
#include "app/cli/visitor.h"
#include "archive/catalog/custodians.h"
#include "archive/collected/provenance.h"
#include "base/encoding.h"
#include "base/path.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/items.h"
#include "discovery/search/owners.h"
#include "ingest/access.h"
#include "ingest/readers.h"
#include "ingest/sources/registry.h"

static Json *json_of_item_id(const Described *described, uint64_t number)
{
    return json_string(id_text((Id){described->id.epoch, described->id.entry, number}).text);
}

static Json *json_of_hash(Slice hash)
{
    g_autofree char *hex = hash.size ? hex_text(hash) : NULL;
    return json_of_bytes(hex);
}

static Json *json_of_properties(Slice list)
{
    Json *properties = json_object();
    for (PropertyDetail property; property_detail_take(&list, &property);) {
        g_autofree char *name = escape_bytes(property.name);
        if (!json_object_get(properties, name))
            json_put(properties, name, json_array());
        json_array_append_new(json_object_get(properties, name),
                              g_utf8_validate(property.value, -1, NULL)
                                  ? json_string(property.value)
                                  : json_of_bytes(property.value));
    }
    return properties;
}

/* What is said of the item itself and of each of its children. */
static Json *json_of_item(const Described *described, const ItemDetail *item)
{
    const Record *record = &described->record;
    Json *object = json_object();
    json_put(object, "id", json_of_item_id(described, item->number));
    json_put(object, "name", json_of_bytes(item->number ? item->name : path_name(record->path)));
    json_put(object, "folder", json_of_bytes(item->folder));
    json_put(object, "type", json_of_bytes(item->type));
    json_put(object, "size", json_of_count(described->outline->items[item->number].size));
    json_put(object, "date", json_of_time(item_date(item)));
    json_put(object, "reason", json_of_bytes(item->reason));
    json_put(object, "attached", json_of_bytes(item->attached));
    return object;
}

static Json *json_of_all(const Described *described, const Custodians *custodians,
                         const Holding *holding)
{
    const Record *record = &described->record;
    const ItemDetail *item = &described->item;
    Slice content = item->number ? item->content : record->content;
    Json *object = json_of_item(described, item);
    json_put(object, "message", json_of_bytes(item->message));
    json_put(object, "superseded",
             json_boolean(described->outline->items[item->number].superseded));
    json_put(object, "parent",
             item->number ? json_of_item_id(described, item->parent) : json_null());
    json_put(object, "place", json_of_bytes(item->place));
    json_put(object, "family",
             json_of_item_id(described, outline_family(described->outline, item->number)));
    json_put(object, "container", json_boolean(item->container));
    json_put(object, "path", json_of_bytes(record->path));
    json_put(object, "version", json_of_count(record->version));
    json_put(object, "source", json_of_bytes(record->source));
    json_put(object, "custodian", json_of_bytes(custodians_person_of(custodians, record)));
    json_put(object, "owner", json_of_bytes(holding ? holding->owner : NULL));
    json_put(object, "modified", json_of_time(record->modified));
    json_put(object, "effective", json_of_time(record->effective));
    json_put(object, "captured", json_of_time(record->captured));
    json_put(object, "sha256", json_of_hash(slice_first(content, DIGEST_SIZE)));
    json_put(object, "sha1", json_of_hash(item->sha1));
    json_put(object, "md5", json_of_hash(item->md5));
    json_put(object, "extractor", json_of_bytes(item->extractor));
    json_put(object, "extracted", json_of_time(described->extraction.entry.time));
    json_put(object, "text_size", json_of_count(address_size(item->text)));
    json_put(object, "properties", json_of_properties(item->properties));
    return object;
}

/* A person gets it as one line. */
static bool put_collector(Json *object, const Described *described, bool json, GError **error)
{
    g_auto(Event) capture = {0}, theirs = {0};
    g_auto(Voucher) voucher = {0};
    json_put(object, "collector", json_null());
    if (!ledger_head(described->archive->ledger)->actions.has[ACTION_COLLECTED])
        return true;
    if (!archive_event(described->archive, described->id.entry, &capture, error) ||
        (capture.entry.instalment &&
         !provenance_read(&voucher, described->archive, &capture, &theirs, error)))
        return false;
    if (!capture.entry.instalment)
        return true;
    IdText id = id_text((Id){theirs.entry.epoch, theirs.entry.number, 0});
    g_autofree char *words =
        g_strdup_printf("%s (%s), where it is %s; taken in at %s", voucher.is.source,
                        voucher.key.name, id.text, timestamp_text(capture.entry.time).text);
    json_put(object, "collector",
             json ? json_pack("{so so ss so}", "source", json_of_bytes(voucher.is.source),
                              "public_key", json_of_bytes(voucher.is.public_key), "id", id.text,
                              "taken_in", json_of_time(capture.entry.time))
                  : json_of_bytes(words));
    return true;
}

static void print_members(const char *label, Json *value)
{
    const char *key = NULL;
    size_t index = 0;
    Json *member = NULL;
    if (json_is_object(value))
        json_object_foreach(value, key, member) print_members(key, member);
    else if (json_is_array(value))
        json_array_foreach(value, index, member) print_members(label, member);
    else if (json_is_string(value))
        print_line("%-11s %s", label, json_string_value(value));
    else if (json_is_integer(value))
        print_line("%-11s %s", label, count_text((uint64_t)json_integer_value(value)).text);
    else if (json_is_true(value))
        print_line("%-11s yes", label);
}

static void print_child(const Described *described, const ItemDetail *child)
{
    Id id = {described->id.epoch, described->id.entry, child->number};
    print_line("  %-12s %9s  %s%s%s%s%s%s", id_text(id).text,
               size_text(address_size(child->content)).text, child->folder ? child->folder : "",
               child->folder ? "/" : "", child->name, child->attached ? "  (attached)" : "",
               child->reason ? "  exception: " : "", child->reason ? child->reason : "");
}

/* There may be millions, so they are printed as they are read. */
static bool print_children(const Described *described, bool json, GError **error)
{
    const OutlineItem *items = described->outline->items;
    uint64_t first = items[described->id.item].first_child;
    print_raw(json ? ",\"children\":[" : (first ? "\nInside it:\n" : ""));
    g_auto(Event) event = {0};
    for (uint64_t number = first; number; number = items[number].next_sibling) {
        ItemDetail child;
        if (!outline_describe(described->outline, described->archive, number, &event, &child,
                              error) ||
            !output_check(error))
            return false;
        g_autoptr(Json) object = json ? json_of_item(described, &child) : NULL;
        print_raw(json && number != first ? "," : "");
        if (json)
            print_json_part(object, "", "");
        else
            print_child(described, &child);
    }
    print_raw(json ? "]}\n" : "");
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Described) described = {0};
    g_auto(MatterOption) option = {0};
    const GOptionEntry options[] = {OPTIONS_MATTER(&option), {0}};
    uint64_t matter = 0;
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        !described_open(&described, invocation, invocation->operands[0], error) ||
        !matter_option_number(&option, described.catalog, &matter, error))
        return false;
    g_autoptr(Custodians) custodians = custodians_load(described.catalog, error);
    g_autoptr(Owners) owners = custodians ? owners_load(described.catalog, error) : NULL;
    g_autoptr(NumberSet) record = numberset_new();
    numberset_add(record, described.id.entry);
    g_auto(Labels) in_record = {0};
    if (!owners || !labels_load(&in_record, described.catalog, matter, record, error))
        return false;
    g_autoptr(Json) labels = labels_json(&in_record, described.id, false);
    g_autoptr(Json) object =
        json_of_all(&described, custodians, owners_of(owners, &described.record));
    /* A source may give a property any name, so those stand apart from what the archive knows. */
    g_autoptr(Json) given = json_of_properties(described.record.properties);
    g_auto(Event) sighting = {0};
    const Attributes *seen =
        attributes_of_record(described.catalog, described.id.entry, &sighting, error);
    g_autoptr(GTree) displays = seen ? sources_displays(described.catalog, error) : NULL;
    const Roster *roster = NULL;
    if (!displays || !visitor_roster(&roster, error) ||
        !put_collector(object, &described, invocation->json, error))
        return false;
    if (!roster_shows(roster, described.id.entry, described.item.parent))
        json_put(object, "parent", json_null());
    /* To read a document at its source is not to be told who else may. */
    seen = visitor_knows(0) ? seen : &(const Attributes){0};
    g_autoptr(Json) access = access_json(seen->access);
    g_autofree char *shown =
        display_address(displays, described.record.source, described.record.path);
    g_autofree char *grants = access_words(access);
    json_put(object, "shown_as", json_of_bytes(shown));
    json_put(object, "access",
             invocation->json ? json_incref(access)
                              : (*grants ? json_string(grants) : json_null()));
    if (invocation->json) {
        Json *gates = readers_gates(described.record.space, seen, 0);
        json_put(object, "readers", gates ? gates : json_null());
        json_put(object, "source_properties", json_incref(given));
        json_put(object, "tags", json_incref(labels));
        print_json_part(object, "", "}");
    } else {
        print_members(NULL, object);
        print_labels("tag         ", labels, described.id);
        print_raw(json_object_size(given) ? "\nFrom its source:\n" : "");
        print_members(NULL, given);
    }
    return print_children(&described, invocation->json, error);
}

const Command command_show = {"show", "ID|PATH",
                              "Show an item's metadata and tags, and what is inside it", run};
