#include "archive/event.h"

#include "base/fault.h"
#include "base/wire.h"

#include <inttypes.h>

static const Member CREATION[] = {
    MEMBER(2, NEEDED, Creation, verifier),
    MEMBER(3, NUMBER, Creation, cap),
    MEMBER(4, NEEDED, Creation, program),
    MEMBER(5, BYTES, Creation, recovery_sha256),
    {0},
};

static const Member CONFIGURATION[] = {
    MEMBER(2, NEEDED, Configuration, settings), MEMBER(3, TEXT, Configuration, words),
    MEMBER(4, TEXT, Configuration, thesaurus),  MEMBER(5, TEXT, Configuration, noise),
    MEMBER(6, TEXT, Configuration, fields),     {0},
};

static const Member CRAWL_START[] = {
    MEMBER(2, NEEDED, CrawlStart, kind),           MEMBER(3, NEEDED, CrawlStart, source),
    MEMBER(4, NEEDED, CrawlStart, address),        MEMBER(5, NEEDED, CrawlStart, program),
    MEMBER(6, NEEDED, CrawlStart, host),           MEMBER(7, TEXT, CrawlStart, manifest),
    MEMBER(8, BYTES, CrawlStart, manifest_sha256), MEMBER(9, TEXT, CrawlStart, mode),
    MEMBER(10, TEXT, CrawlStart, reason),          MEMBER(11, NUMBER, CrawlStart, defined),
    MEMBER(12, TEXT, CrawlStart, collector),       {0},
};

static const Member CRAWL_END[] = {
    MEMBER(2, NEEDED, CrawlEnd, outcome),
    MEMBER(3, TEXT, CrawlEnd, message),
    MEMBER(4, NUMBER, CrawlEnd, seen),
    MEMBER(5, BYTES, CrawlEnd, sets[CRAWL_STORED]),
    MEMBER(6, BYTES, CrawlEnd, sets[CRAWL_UNCHANGED]),
    MEMBER(7, BYTES, CrawlEnd, sets[CRAWL_EXCLUDED]),
    MEMBER(8, BYTES, CrawlEnd, sets[CRAWL_FAILED]),
    MEMBER(9, NUMBER, CrawlEnd, bytes),
    MEMBER(10, TEXT, CrawlEnd, hosts),
    {0},
};

#define ATTRIBUTES(Struct)                                                                         \
    MEMBER(3, TIME, Struct, attributes.modified), MEMBER(4, TIME, Struct, attributes.created),     \
        MEMBER(5, NUMBER, Struct, attributes.mode), MEMBER(6, NUMBER, Struct, attributes.owner),   \
        MEMBER(7, NUMBER, Struct, attributes.group),                                               \
        MEMBER(8, BYTES, Struct, attributes.identity),                                             \
        MEMBER(20, TEXT, Struct, attributes.access), MEMBER(25, TEXT, Struct, attributes.readers)

static const Member CAPTURE[] = {
    MEMBER(2, NUMBER, Capture, crawl),      ATTRIBUTES(Capture),
    MEMBER(9, NEEDED, Capture, space),      MEMBER(10, NEEDED, Capture, path),
    MEMBER(11, NEEDED, Capture, source),    MEMBER(12, TEXT, Capture, custodian),
    MEMBER(13, BYTES, Capture, content),    MEMBER(14, BYTES, Capture, content_salt),
    MEMBER(15, TEXT, Capture, medium),      MEMBER(16, TEXT, Capture, delivered_by),
    MEMBER(17, TEXT, Capture, expected),    MEMBER(18, TEXT, Capture, remark),
    MEMBER(19, BYTES, Capture, properties), MEMBER(21, TEXT, Capture, version),
    MEMBER(22, NUMBER, Capture, rank),      MEMBER(23, NUMBER, Capture, effective),
    MEMBER(24, BYTES, Capture, formerly),   {0},
};

static const Member CHANGE[] = {
    MEMBER(2, NUMBER, Observation, crawl), ATTRIBUTES(Observation), {0}};

static const Member DEPARTURE[] = {
    MEMBER(2, NUMBER, Observation, crawl),
    MEMBER(9, NUMBER, Observation, successor),
    MEMBER(10, NUMBER, Observation, effective),
    {0},
};

static const Member OMISSION[] = {
    MEMBER(2, NUMBER, Omission, crawl),
    MEMBER(3, NEEDED, Omission, space),
    MEMBER(4, NEEDED, Omission, path),
    MEMBER(5, NEEDED, Omission, reason),
    {0},
};

static const Member EXTRACTION[] = {
    MEMBER(2, BYTES, Extraction, items),
    MEMBER(3, NUMBER, Extraction, more),
    MEMBER(4, TEXT, Extraction, cause),
    MEMBER(5, BYTES, Extraction, retired),
    {0},
};

const Member ITEM_MEMBERS[] = {
    MEMBER(1, NUMBER, ItemDetail, number),     MEMBER(2, NUMBER, ItemDetail, parent),
    MEMBER(3, TEXT, ItemDetail, name),         MEMBER(4, TEXT, ItemDetail, place),
    MEMBER(5, BYTES, ItemDetail, content),     MEMBER(6, NEEDED, ItemDetail, type),
    MEMBER(7, TEXT, ItemDetail, extractor),    MEMBER(8, BYTES, ItemDetail, text),
    MEMBER(9, TIME, ItemDetail, date),         MEMBER(10, BYTES, ItemDetail, properties),
    MEMBER(11, NUMBER, ItemDetail, container), MEMBER(12, TEXT, ItemDetail, reason),
    MEMBER(13, TEXT, ItemDetail, message),     MEMBER(14, TEXT, ItemDetail, charset),
    MEMBER(15, NUMBER, ItemDetail, children),  MEMBER(16, TEXT, ItemDetail, folder),
    MEMBER(17, TIME, ItemDetail, listed),      MEMBER(18, TEXT, ItemDetail, attached),
    MEMBER(19, NUMBER, ItemDetail, copies),    MEMBER(20, BYTES, ItemDetail, md5),
    MEMBER(21, BYTES, ItemDetail, sha1),       {0},
};

const Member PROPERTY_MEMBERS[] = {
    MEMBER(1, NEEDED, PropertyDetail, name),
    MEMBER(2, NEEDED, PropertyDetail, value),
    {0},
};

static const Member REASSIGNMENT[] = {
    MEMBER(2, TEXT, Reassignment, from),
    MEMBER(3, NEEDED, Reassignment, to),
    MEMBER(4, NEEDED, Reassignment, reason),
    {0},
};

static const Member SEAL[] = {
    MEMBER(2, NEEDED, Seal, volume),
    MEMBER(3, BYTES, Seal, manifest_sha256),
    {0},
};

static const Member DESTRUCTION[] = {
    MEMBER(2, NUMBER, Destruction, previous), MEMBER(3, BYTES, Destruction, records),
    MEMBER(4, BYTES, Destruction, also),      MEMBER(5, BYTES, Destruction, tombstones),
    MEMBER(6, BYTES, Destruction, packs),     {0},
};

static const Member CAP_CHANGE[] = {
    MEMBER(2, NUMBER, CapChange, cap),
    MEMBER(3, NUMBER, CapChange, before),
    MEMBER(4, TEXT, CapChange, reason),
    {0},
};

static const Member DEFINITION[] = {
    MEMBER(2, NEEDED, Definition, name),      MEMBER(3, NUMBER, Definition, matter),
    MEMBER(4, TEXT, Definition, description), MEMBER(5, BYTES, Definition, inquiry),
    MEMBER(6, NUMBER, Definition, ended),     MEMBER(7, TEXT, Definition, reason),
    MEMBER(8, BYTES, Definition, before),     {0},
};

static const Member TAGGING[] = {
    MEMBER(2, NEEDED, Tagging, tag),
    MEMBER(3, NUMBER, Tagging, matter),
    MEMBER(4, BYTES, Tagging, ids),
    MEMBER(5, TEXT, Tagging, note),
    MEMBER(6, BYTES, Tagging, inquiry),
    MEMBER(7, NUMBER, Tagging, position),
    {0},
};

static const Member OWNERSHIP[] = {
    MEMBER(2, TEXT, Ownership, source), MEMBER(3, TEXT, Ownership, folder),
    MEMBER(4, TEXT, Ownership, owner),  MEMBER(5, TEXT, Ownership, before),
    MEMBER(6, TEXT, Ownership, reason), {0},
};

static const Member RECEIPT[] = {
    MEMBER(2, BYTES, ReceiptDetail, inquiry),
    MEMBER(3, NUMBER, ReceiptDetail, position),
    MEMBER(4, NUMBER, ReceiptDetail, words_entry),
    MEMBER(5, TEXT, ReceiptDetail, statement),
    MEMBER(6, BYTES, ReceiptDetail, ids),
    MEMBER(7, NUMBER, ReceiptDetail, matter),
    {0},
};

static const Member HASH_LISTING[] = {
    MEMBER(2, NEEDED, HashListing, name),       MEMBER(3, NUMBER, HashListing, hashes),
    MEMBER(4, BYTES, HashListing, pages),       MEMBER(5, TEXT, HashListing, file),
    MEMBER(6, BYTES, HashListing, file_sha256), MEMBER(7, TEXT, HashListing, reason),
    MEMBER(8, NUMBER, HashListing, kinds),      {0},
};

static const Member REFUSAL[] = {
    MEMBER(2, NEEDED, Refusal, attempt),
    MEMBER(3, NEEDED, Refusal, cause),
    {0},
};

const Member ORIGINAL_MEMBERS[] = {
    MEMBER(30, BYTES, Original, entry),
    MEMBER(31, BYTES, Original, detail),
    {0},
};

static const Member NOTHING[] = {{0}};

const Member *action_members(Action action)
{
    static const Member *const members[] = {
        [ACTION_CREATED] = CREATION,
        [ACTION_CONFIGURED] = CONFIGURATION,
        [ACTION_CRAWL_STARTED] = CRAWL_START,
        [ACTION_CRAWL_FINISHED] = CRAWL_END,
        [ACTION_CAPTURED] = CAPTURE,
        [ACTION_CHANGED] = CHANGE,
        [ACTION_VANISHED] = DEPARTURE,
        [ACTION_RETURNED] = CHANGE,
        [ACTION_RENAMED] = DEPARTURE,
        [ACTION_EXCLUDED] = OMISSION,
        [ACTION_FAILED] = OMISSION,
        [ACTION_EXTRACTED] = EXTRACTION,
        [ACTION_CUSTODIAN_CORRECTED] = REASSIGNMENT,
        [ACTION_CUSTODIANS_MERGED] = REASSIGNMENT,
        [ACTION_DESTROYED] = DESTRUCTION,
        [ACTION_CAP_CHANGED] = CAP_CHANGE,
        [ACTION_VOLUME_SEALED] = SEAL,
        [ACTION_MATTER_DEFINED] = DEFINITION,
        [ACTION_SCOPE_DEFINED] = DEFINITION,
        [ACTION_SEARCH_DEFINED] = DEFINITION,
        [ACTION_TAGGED] = TAGGING,
        [ACTION_UNTAGGED] = TAGGING,
        [ACTION_OWNER_SET] = OWNERSHIP,
        [ACTION_HASHES_LISTED] = HASH_LISTING,
        [ACTION_RECEIPT_ISSUED] = RECEIPT,
        [ACTION_REFUSED] = REFUSAL,
        [ACTION_KEY_CHANGED] = KEY_CHANGE_MEMBERS,
        [ACTION_RESTORED] = KEY_CHANGE_MEMBERS,
        [ACTION_RESTORE_CONFIRMED] = REMARK_MEMBERS,
        [ACTION_VOLUME_EXPORTED] = HANDOVER_MEMBERS,
        [ACTION_VOLUME_DETACHED] = HANDOVER_MEMBERS,
        [ACTION_VOLUME_ATTACHED] = HANDOVER_MEMBERS,
        [ACTION_MEDIUM_MOVED] = HANDOVER_MEMBERS,
        [ACTION_MEDIUM_FORGOTTEN] = HANDOVER_MEMBERS,
        [ACTION_COPY_CHANGED] = DESTINATION_MEMBERS,
        [ACTION_COPY_REFRESHED] = REFRESHMENT_MEMBERS,
        [ACTION_WITNESS_CHANGED] = DESTINATION_MEMBERS,
        [ACTION_TIME_STAMPED] = TIME_STAMP_MEMBERS,
        [ACTION_REPAIRED] = REMARK_MEMBERS,
        [ACTION_DRILLED] = REMARK_MEMBERS,
        [ACTION_SOURCE_DEFINED] = SOURCE_DEFINITION_MEMBERS,
        [ACTION_OFFLOAD_PLANNED] = OFFLOAD_PLAN_MEMBERS,
        [ACTION_OFFLOAD_APPROVED] = OFFLOAD_PLAN_MEMBERS,
        [ACTION_OFFLOAD_FINISHED] = OFFLOAD_PLAN_MEMBERS,
        [ACTION_OFFLOADING] = OFFLOADING_MEMBERS,
        [ACTION_OFFLOADED] = OFFLOADING_MEMBERS,
        [ACTION_PUT_BACK] = OFFLOADING_MEMBERS,
        [ACTION_PRODUCTION_NUMBERED] = BATES_GRANT_MEMBERS,
        [ACTION_PRODUCTION_FINISHED] = PRODUCTION_END_MEMBERS,
        [ACTION_REDACTED] = REDACTION_MEMBERS,
        [ACTION_CLAWED_BACK] = CLAWBACK_MEMBERS,
        [ACTION_USER_DEFINED] = USER_DEFINITION_MEMBERS,
        [ACTION_TOKEN_DEFINED] = TOKEN_DEFINITION_MEMBERS,
        [ACTION_ACCESSED] = ACCESS_MEMBERS,
        [ACTION_BATCH_DEFINED] = BATCH_DEFINITION_MEMBERS,
        [ACTION_ALERT_DEFINED] = ALERT_DEFINITION_MEMBERS,
        [ACTION_LOCATION_DEFINED] = LOCATION_DEFINITION_MEMBERS,
        [ACTION_UNKNOWN] = NOTHING,
    };
    return members[action] ? members[action] : NOTHING;
}

bool action_is_public(Action action)
{
    return action == ACTION_CREATED || action == ACTION_VANISHED || action == ACTION_RENAMED ||
           (action >= ACTION_DESTROYED && action <= ACTION_VOLUME_SEALED) ||
           action == ACTION_KEY_CHANGED || action == ACTION_RESTORED ||
           action == ACTION_COPY_REFRESHED || action == ACTION_TIME_STAMPED;
}

bool action_is_act(Action action)
{
    return action == ACTION_CONFIGURED ||
           (action > ACTION_VOLUME_SEALED && action < ACTION_UNKNOWN);
}

/* Leaves `list` as it was if its first element is malformed. */
static bool take_message(Slice *list, const Member *members, void *into)
{
    Slice rest = *list, element;
    if (!list_take(&rest, &element) || !message_decode(members, element, into))
        return false;
    *list = rest;
    return true;
}

bool item_detail_take(Slice *items, ItemDetail *item)
{
    return take_message(items, ITEM_MEMBERS, item);
}

bool property_detail_take(Slice *properties, PropertyDetail *property)
{
    return take_message(properties, PROPERTY_MEMBERS, property);
}

bool description_take(Slice *descriptions, Description *description)
{
    return varint_take(descriptions, &description->entry) &&
           varint_take(descriptions, &description->number);
}

bool property_detail_is_in(Slice properties, const PropertyDetail *property)
{
    for (PropertyDetail other; property_detail_take(&properties, &other);)
        if (g_str_equal(other.name, property->name) && g_str_equal(other.value, property->value))
            return true;
    return false;
}

bool property_details_include(Slice all, Slice some)
{
    for (PropertyDetail property; property_detail_take(&some, &property);)
        if (!property_detail_is_in(all, &property))
            return false;
    return true;
}

const char *property_detail_find(Slice *properties, const char *name)
{
    for (PropertyDetail property; property_detail_take(properties, &property);)
        if (g_str_equal(property.name, name))
            return property.value;
    return NULL;
}

void property_detail_append(GString *properties, const char *name, const char *value)
{
    if (!value)
        return;
    g_autoptr(GString) element = g_string_new(NULL);
    message_encode(PROPERTY_MEMBERS, &(PropertyDetail){name, value}, element);
    list_append(properties, slice_of_buffer(element));
}

void description_append(GString *descriptions, Description description)
{
    varint_append(descriptions, description.entry);
    varint_append(descriptions, description.number);
}

void item_detail_copy_reading(ItemDetail *item, const ItemDetail *from)
{
    item->type = from->type;
    item->extractor = from->extractor;
    item->text = from->text;
    item->date = from->date;
    item->properties = from->properties;
    item->container = from->container;
    item->reason = from->reason;
    item->message = from->message;
    item->md5 = from->md5;
    item->sha1 = from->sha1;
}

bool item_in_event(const Event *event, uint64_t number, ItemDetail *item)
{
    Slice items = event->entry.action == ACTION_EXTRACTED ? event->as.extraction.items : (Slice){0};
    while (item_detail_take(&items, item))
        if (item->number == number)
            return true;
    return false;
}

static bool items_are_whole(Slice items)
{
    for (ItemDetail item; item_detail_take(&items, &item);) {
        for (PropertyDetail property; property_detail_take(&item.properties, &property);)
            continue;
        if (item.properties.size || (item.number && (!item.name || item.parent >= item.number)) ||
            item.number >= G_MAXINT32)
            return false;
    }
    return items.size == 0;
}

bool event_decode(Event *event, GError **error)
{
    const Entry *entry = &event->entry;
    Slice message = entry->detail.size ? slice_of_buffer(event->detail_bytes) : entry->body;
    return (message_decode(action_members(entry->action), message, &event->as) &&
            (entry->action != ACTION_EXTRACTED || items_are_whole(event->as.extraction.items))) ||
           fail(error, FAULT_DAMAGED, "the detail of ledger entry %" PRIu64 " is malformed",
                entry->number);
}

const char *crawl_set_name(CrawlSet set)
{
    static const char *const names[CRAWL_SETS] = {"stored", "unchanged", "excluded", "failed"};
    return names[set];
}

NumberSet *crawl_end_set(const Event *end, CrawlSet set, GError **error)
{
    NumberSet *members = numberset_decode(end->as.crawl_end.sets[set], end->entry.number);
    if (!members)
        fault_set(error, FAULT_DAMAGED, "a list in ledger entry %" PRIu64 " is malformed",
                  end->entry.number);
    return members;
}

void event_clear(Event *event)
{
    g_autoptr(GString) entry = g_steal_pointer(&event->entry_bytes);
    g_autoptr(GString) detail = g_steal_pointer(&event->detail_bytes);
}
