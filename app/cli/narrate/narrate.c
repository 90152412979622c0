#include "app/cli/narrate/narrate.h"

#include "app/cli/narrate/certificate.h"
#include "app/cli/narrate/collector.h"
#include "app/cli/narrate/destruction.h"
#include "app/cli/narrate/discretion.h"
#include "app/cli/narrate/hold.h"
#include "app/cli/narrate/matter.h"
#include "app/cli/narrate/plan.h"
#include "app/cli/narrate/policy.h"
#include "app/cli/narrate/production.h"
#include "app/cli/narrate/review.h"
#include "app/cli/narrate/safekeeping.h"
#include "app/cli/narrate/source.h"
#include "app/cli/narrate/story.h"
#include "app/cli/narrate/user.h"
#include "app/cli/output.h"
#include "app/cli/visitor.h"
#include "archive/actor.h"
#include "archive/destroyed.h"
#include "base/size.h"
#include "discovery/dictionaries.h"
#include "discovery/reading/assignment.h"
#include "discovery/review/receipt.h"
#include "ingest/access.h"

#include <inttypes.h>

static void tell_attributes(Story *story, const Attributes *attributes)
{
    tell_time(story, ", modified ", "modified", attributes->modified);
    tell_time(story, NULL, "created", attributes->created);
    g_autofree char *mode = g_strdup_printf("%04" PRIo64, attributes->mode & 07777);
    g_autofree char *owner =
        g_strdup_printf("%" PRIu64 ":%" PRIu64, attributes->owner, attributes->group);
    tell(story, ", mode ", "mode", attributes->mode ? mode : NULL);
    tell(story, ", owner ", "owner", attributes->mode ? owner : NULL);
    Json *access = access_json(visitor_knows(0) ? attributes->access : NULL);
    g_autofree char *words = access_words(access);
    if (json_is_array(access) && story->event->entry.action != ACTION_CAPTURED)
        g_string_append_printf(story->words, "; access: %s", words);
    json_put(story->facts, "access", access);
}

static void tell_capture(Story *story, const Capture *capture)
{
    const Entry *entry = &story->event->entry;
    Address content = {0};
    address_parse(&content, capture->content, NULL);
    tell(story, "captured ", "path", capture->path);
    tell(story, " as ", "id", id_text((Id){entry->epoch, entry->number, 0}).text);
    Slice label = capture->properties, author = capture->properties;
    tell(story, ", version ", "version_label", property_detail_find(&label, PROPERTY_LABEL));
    tell(story, " by ", "author", property_detail_find(&author, PROPERTY_AUTHOR));
    tell_entry(story, " in crawl ", "crawl", capture->crawl);
    tell(story, NULL, "source", capture->source);
    json_put(story->facts, "size", json_of_count(content.size));
    g_string_append_printf(story->words, ": %s", counted(content.size, "byte", "bytes").text);
    tell_hash(story, ", SHA-256 ", "sha256", digest_slice(&content.sha256));
    tell_attributes(story, &capture->attributes);
    tell(story, "; custodian ", "custodian", capture->custodian);
    tell(story, "; medium ", "medium", capture->medium);
    tell(story, "; delivered by ", "delivered_by", capture->delivered_by);
    tell(story, "; matches the manifest's ", "expected", capture->expected);
    tell(story, "; ", "remark", capture->remark);
}

static void tell_crawl_start(Story *story, const CrawlStart *start)
{
    const Entry *entry = &story->event->entry;
    tell(story, "started crawl ", "crawl", id_text((Id){entry->epoch, entry->number, 0}).text);
    tell(story, " of ", "address", start->address);
    tell(story, g_str_equal(start->source, start->address) ? NULL : ", the source ", "source",
         start->source);
    tell(story, NULL, "kind", start->kind);
    tell(story, ", ", "mode", start->mode);
    tell(story, " since ", "reason", start->reason);
    tell(story, ", at the collector ", "collector", start->collector);
    tell(story, ", on host ", "host", start->host);
    tell(story, " with Muniment ", "program", start->program);
    tell(story, "; manifest ", "manifest", start->manifest);
    tell_hash(story, ", SHA-256 ", "manifest_sha256", start->manifest_sha256);
}

static void tell_crawl_end(Story *story, const CrawlEnd *end)
{
    tell_entry(story, "ended crawl ", "crawl", story->event->entry.subject);
    tell(story, ", ", "outcome", end->outcome);
    json_put(story->facts, "seen", json_of_count(end->seen));
    g_string_append_printf(story->words, ": %s seen", count_text(end->seen).text);
    for (CrawlSet which = 0; which < CRAWL_SETS; which++) {
        g_autoptr(NumberSet) set = crawl_end_set(story->event, which, NULL);
        json_put(story->facts, crawl_set_name(which),
                 set ? json_of_count(numberset_count(set)) : json_null());
        g_string_append_printf(story->words, ", %s %s",
                               set ? count_text(numberset_count(set)).text : "?",
                               crawl_set_name(which));
    }
    tell(story, "; ", "message", end->message);
    json_put(story->facts, "bytes", json_of_count(end->bytes));
    Json *hosts = end->hosts ? json_loads(end->hosts, 0, NULL) : NULL;
    json_put(story->facts, "hosts", hosts ? hosts : json_array());
}

static void tell_observation(Story *story, const Observation *observation)
{
    const Entry *entry = &story->event->entry;
    tell_entry(story, "saw that ", "id", entry->subject);
    if (entry->action == ACTION_RENAMED) {
        tell_entry(story, " was renamed to ", "successor", observation->successor);
    } else if (entry->action == ACTION_VANISHED) {
        g_string_append(story->words, " was gone from its source");
    } else {
        g_string_append(story->words, entry->action == ACTION_RETURNED
                                          ? " was back at its source with the same bytes"
                                          : " had the same bytes and new attributes");
        tell_attributes(story, &observation->attributes);
    }
    tell_entry(story, ", in crawl ", "crawl", observation->crawl);
}

static Json *tell_item(GString *words, const ItemDetail *item, bool aloud)
{
    Story part = {.words = words, .facts = json_object()};
    json_put(part.facts, "number", json_of_count(item->number));
    tell(&part, aloud ? ", item " : NULL, "name", item->name);
    tell(&part, aloud ? " as " : NULL, "type", item->type);
    tell(&part, aloud ? " with the extractor " : NULL, "extractor", item->extractor);
    tell(&part, aloud ? "; exception: " : NULL, "reason", item->reason);
    tell_hash(&part, NULL, "text_sha256", slice_first(item->text, DIGEST_SIZE));
    tell(&part, NULL, "attached", item->attached);
    return part.facts;
}

static void tell_extraction(Story *story, const Extraction *extraction)
{
    tell_entry(story, "read ", "id", story->event->entry.subject);
    tell(story, " again, for ", "cause", extraction->cause);
    Json *items = json_array();
    uint64_t others = 0, superseded = 0;
    Slice rest = extraction->items;
    for (ItemDetail item; item_detail_take(&rest, &item);) {
        bool aloud = item.number == 0 || (extraction->cause && json_array_size(items) == 0);
        json_array_append_new(items, tell_item(story->words, &item, aloud));
        others += !aloud;
        if (item.attached && g_strcmp0(extraction->cause, CAUSE_ATTACH) == 0 && !aloud)
            g_string_append_printf(story->words, "; attached the copy %s, SHA-256 %s: %s",
                                   item.name, digest_hex((const Digest *)item.content.data).text,
                                   item.attached);
    }
    json_put(story->facts, "items", items);
    rest = extraction->retired;
    ItemDetail again;
    for (Description old; description_take(&rest, &old);)
        superseded += !item_in_event(story->event, old.number, &again);
    json_put(story->facts, "superseded", json_of_count(superseded));
    if (others)
        g_string_append_printf(story->words, "; %s inside", counted(others, "item", "items").text);
    if (superseded)
        g_string_append_printf(story->words, "; %s superseded",
                               counted(superseded, "item", "items").text);
}

static void tell_reassignment(Story *story, const Reassignment *move)
{
    if (story->event->entry.action == ACTION_CUSTODIANS_MERGED) {
        tell(story, "merged the custodian ", "from", move->from);
        tell(story, " into ", "to", move->to);
    } else {
        tell_entry(story, "corrected the custodian of ", "id", story->event->entry.subject);
        tell(story, " from ", "from", move->from);
        tell(story, " to ", "to", move->to);
    }
    tell(story, ": ", "reason", move->reason);
}

static void tell_hash_listing(Story *story, const HashListing *listing)
{
    g_string_append(story->words, listing->hashes ? "added" : "removed");
    tell(story, " the list of known files ", "name", listing->name);
    json_put(story->facts, "hashes", json_of_count(listing->hashes));
    if (listing->hashes)
        g_string_append_printf(story->words, " (%s)",
                               counted(listing->hashes, "hash", "hashes").text);
    tell(story, " from ", "file", listing->file);
    tell_hash(story, ", whose SHA-256 is ", "file_sha256", listing->file_sha256);
    tell(story, ": ", "reason", listing->reason);
}

static void tell_cap_change(Story *story, const CapChange *change)
{
    json_put(story->facts, "cap", json_of_count(change->cap));
    json_put(story->facts, "before", json_of_count(change->before));
    g_string_append_printf(story->words, "changed the cap from %s to %s",
                           size_text(change->before).text, size_text(change->cap).text);
    tell(story, ": ", "reason", change->reason);
}

static void tell_refusal(Story *story, const Refusal *refusal)
{
    uint64_t plan = story->event->entry.subject;
    tell(story, "was refused ", "attempt", refusal->attempt);
    tell(story, " ", "plan", plan ? plan_id(plan).text : NULL);
    tell(story, ": ", "cause", refusal->cause);
}

static void tell_event(Story *story, const EventMessage *as)
{
    switch (story->event->entry.action) {
    case ACTION_CREATED:
        tell(story, "created the archive with Muniment ", "program", as->creation.program);
        json_put(story->facts, "cap", json_of_count(as->creation.cap));
        g_string_append_printf(story->words, ", a cap of %s", size_text(as->creation.cap).text);
        tell(story, " and the key ", "public_key", as->creation.verifier);
        break;
    case ACTION_CONFIGURED:
        g_string_append(story->words, "applied new settings");
        tell(story, NULL, "settings", as->configuration.settings);
        for (DictionaryKind kind = 0; kind < DICTIONARY_KINDS; kind++)
            tell(story, NULL, dictionary_name(kind), dictionary_in(&as->configuration, kind));
        break;
    case ACTION_CRAWL_STARTED:
        tell_crawl_start(story, &as->crawl_start);
        break;
    case ACTION_CRAWL_FINISHED:
        tell_crawl_end(story, &as->crawl_end);
        break;
    case ACTION_CAPTURED:
        tell_capture(story, &as->capture);
        break;
    case ACTION_CHANGED:
    case ACTION_VANISHED:
    case ACTION_RETURNED:
    case ACTION_RENAMED:
        tell_observation(story, &as->observation);
        break;
    case ACTION_EXCLUDED:
    case ACTION_FAILED:
        tell(story,
             story->event->entry.action == ACTION_FAILED ? "could not capture " : "excluded ",
             "path", as->omission.path);
        tell_entry(story, " in crawl ", "crawl", as->omission.crawl);
        tell(story, ": ", "reason", as->omission.reason);
        break;
    case ACTION_EXTRACTED:
        tell_extraction(story, &as->extraction);
        break;
    case ACTION_CUSTODIAN_CORRECTED:
    case ACTION_CUSTODIANS_MERGED:
        tell_reassignment(story, &as->reassignment);
        break;
    case ACTION_VOLUME_SEALED:
        tell(story, "sealed the volume ", "volume", as->seal.volume);
        tell_hash(story, "; its manifest's SHA-256 is ", "manifest_sha256",
                  as->seal.manifest_sha256);
        break;
    case ACTION_MATTER_DEFINED:
    case ACTION_SCOPE_DEFINED:
    case ACTION_SEARCH_DEFINED:
        tell_definition(story, &as->definition);
        break;
    case ACTION_TAGGED:
    case ACTION_UNTAGGED:
        tell_tagging(story, &as->tagging);
        break;
    case ACTION_OWNER_SET:
        tell_ownership(story, &as->ownership);
        break;
    case ACTION_HASHES_LISTED:
        tell_hash_listing(story, &as->hash_listing);
        break;
    case ACTION_RECEIPT_ISSUED:
        tell(story, "issued the search receipt ", "receipt",
             receipt_id(story->event->entry.number).text);
        tell(story, NULL, "statement", as->receipt.statement);
        break;
    case ACTION_CAP_CHANGED:
        tell_cap_change(story, &as->cap_change);
        break;
    case ACTION_POLICY_APPLIED:
        tell_policy(story);
        break;
    case ACTION_EVENT_RECORDED:
        tell_occurrences(story);
        break;
    case ACTION_HOLD_PLACED:
    case ACTION_HOLD_RELEASED:
    case ACTION_NOTICE_ISSUED:
    case ACTION_NOTICE_ACKNOWLEDGED:
        tell_hold_act(story);
        break;
    case ACTION_DISPOSAL_PLANNED:
    case ACTION_PLAN_AMENDED:
    case ACTION_PLAN_APPROVED:
    case ACTION_ERASURE_REQUESTED:
        tell_plan_act(story);
        break;
    case ACTION_DISPOSAL_CERTIFIED:
        tell_certificate(story);
        break;
    case ACTION_DESTROYED:
        tell_destruction(story, &as->destruction);
        break;
    case ACTION_DISPOSAL_FINISHED:
        tell_disposal_end(story);
        break;
    case ACTION_REFUSED:
        tell_refusal(story, &as->refusal);
        break;
    case ACTION_KEY_CHANGED:
    case ACTION_RESTORED:
    case ACTION_RESTORE_CONFIRMED:
    case ACTION_VOLUME_EXPORTED:
    case ACTION_VOLUME_DETACHED:
    case ACTION_VOLUME_ATTACHED:
    case ACTION_MEDIUM_MOVED:
    case ACTION_MEDIUM_FORGOTTEN:
    case ACTION_COPY_CHANGED:
    case ACTION_COPY_REFRESHED:
    case ACTION_WITNESS_CHANGED:
    case ACTION_TIME_STAMPED:
    case ACTION_REPAIRED:
    case ACTION_DRILLED:
        tell_safekeeping(story, as);
        break;
    case ACTION_SOURCE_DEFINED:
    case ACTION_OFFLOAD_PLANNED:
    case ACTION_OFFLOAD_APPROVED:
    case ACTION_OFFLOAD_FINISHED:
    case ACTION_OFFLOADING:
    case ACTION_OFFLOADED:
    case ACTION_PUT_BACK:
        tell_sourcing(story, as);
        break;
    case ACTION_PRODUCTION_NUMBERED:
    case ACTION_PRODUCTION_FINISHED:
    case ACTION_REDACTED:
    case ACTION_CLAWED_BACK:
        tell_producing(story, as);
        break;
    case ACTION_USER_DEFINED:
    case ACTION_TOKEN_DEFINED:
    case ACTION_LOCATION_DEFINED:
    case ACTION_ACCESSED:
        tell_serving(story, as);
        break;
    case ACTION_BATCH_DEFINED:
    case ACTION_ALERT_DEFINED:
        tell_reviewing(story, as);
        break;
    case ACTION_COLLECTED:
        tell_instalment(story);
        break;
    case ACTION_UNKNOWN:
        g_string_append_printf(story->words, "%s, which only a newer Muniment can explain",
                               story->event->entry.action_name);
        break;
    }
}

char *narrate(Archive *archive, const Event *event, Json *object)
{
    g_autoptr(Json) apart = visitor_is_discreet() ? json_object() : NULL;
    Story story = {archive, event, g_string_new(NULL), apart ? apart : object};
    tell_event(&story, &event->as);
    tell_original(&story);
    if (apart && event_may_be_told(archive, event, apart)) {
        json_object_update(object, apart);
    } else if (apart) {
        g_string_printf(story.words, "recorded '%s', whose details are withheld",
                        event->entry.action_name);
        json_put(object, "withheld", json_true());
    }
    return g_string_free(story.words, false);
}

static void append_account(GString *out, const char *account)
{
    const char *colon = strrchr(account, ':');
    if (colon == account)
        g_string_append_printf(out, "user %s", colon + 1);
    else
        g_string_append_len(out, account, colon ? colon - account : -1);
    if (actor_is_user(account, NULL))
        g_string_append(out, " (web)");
}

char *narrate_actor(const Entry *entry)
{
    GString *out = g_string_new(NULL);
    if (entry->login) {
        append_account(out, entry->login);
        g_string_append(out, " as ");
    }
    append_account(out, entry->actor);
    return g_string_free(out, false);
}
