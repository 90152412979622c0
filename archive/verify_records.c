#include "archive/verify_records.h"

#include "archive/hash_list.h"
#include "base/fault.h"
#include "base/interrupt.h"

#include <inttypes.h>

/* Many records may share an object. It is worth remembering that a large one was sound. */
enum { REMEMBERED_SIZE = 256 * 1024, REMEMBERED_MOST = 100 * 1000 };

struct RecordVerifier {
    Archive *archive;
    Verification *verification;
    void (*report)(void *context, const Finding *finding);
    void *context;
    GHashTable *sound; /* of addresses, as GString */
    Event event;
};

static void free_address(void *address)
{
    g_string_free(address, true);
}

RecordVerifier *record_verifier_new(Archive *archive, Verification *verification,
                                    void (*report)(void *context, const Finding *finding),
                                    void *context)
{
    RecordVerifier *verifier = g_new(RecordVerifier, 1);
    *verifier = (RecordVerifier){archive, verification, report, context,
                                 .sound = g_hash_table_new_full((GHashFunc)g_string_hash,
                                                                (GEqualFunc)g_string_equal,
                                                                free_address, NULL)};
    return verifier;
}

static bool watch(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Slice bytes, GError **error)
{
    return interrupt_check(error);
}

static bool check_object(RecordVerifier *verifier, Slice bytes, GError **error)
{
    Address address;
    if (!address_parse(&address, bytes, error))
        return false;
    g_autoptr(GString) key = address.size < REMEMBERED_SIZE
                                 ? NULL
                                 : g_string_new_len((const char *)bytes.data, (gssize)bytes.size);
    if (key && g_hash_table_contains(verifier->sound, key))
        return true;
    if (!store_read(verifier->archive->store, bytes, (Sink){watch, NULL}, error))
        return false;
    verifier->verification->objects++;
    verifier->verification->progress->bytes_done += address.stored;
    if (g_hash_table_size(verifier->sound) == REMEMBERED_MOST)
        g_hash_table_remove_all(verifier->sound);
    if (key)
        g_hash_table_add(verifier->sound, g_steal_pointer(&key));
    return true;
}

static bool check_capture(RecordVerifier *verifier, const Event *event, GError **error)
{
    const Capture *capture = &event->as.capture;
    Address content;
    if (!address_parse(&content, capture->content, error))
        return false;
    Digest commitment = entry_commitment(capture->content_salt, &content.sha256);
    if (!slice_equal(digest_slice(&commitment), event->entry.commitment))
        return fail(error, FAULT_DAMAGED, "its hash is not the one in the ledger");
    if (!check_object(verifier, capture->content, error)) {
        g_prefix_error_literal(error, "its content: ");
        return false;
    }
    return true;
}

static bool check_extraction(RecordVerifier *verifier, const Event *event, GError **error)
{
    Slice items = event->as.extraction.items;
    for (ItemDetail item; item_detail_take(&items, &item);) {
        if (item.number && !check_object(verifier, item.content, error)) {
            g_prefix_error(error, "%s, inside it: ", item.name);
            return false;
        }
        if (item.text.size && !check_object(verifier, item.text, error)) {
            g_prefix_error_literal(error, "its extracted text: ");
            return false;
        }
    }
    return true;
}

static bool check_listing(RecordVerifier *verifier, const HashListing *listing, GError **error)
{
    uint64_t objects = 0, bytes = 0;
    if (!hash_list_check(verifier->archive->store, listing->pages, &objects, &bytes, error)) {
        g_prefix_error(error, "the list of known files '%s': ", listing->name);
        return false;
    }
    verifier->verification->objects += objects;
    verifier->verification->progress->bytes_done += bytes;
    return true;
}

static bool check_event(RecordVerifier *verifier, Event *event, GError **error)
{
    const Entry *entry = &event->entry;
    verifier->verification->records += entry->action == ACTION_CAPTURED;
    if (!archive_detail(verifier->archive, event, error))
        return fail_as(error, FAULT_DAMAGED,
                       "the detail of entry %" PRIu64 " (%s): ", entry->number, entry->action_name);
    verifier->verification->progress->bytes_done +=
        entry->detail.size ? event->detail_bytes->len : 0;
    if (entry->action == ACTION_CAPTURED)
        return check_capture(verifier, event, error);
    if (entry->action == ACTION_HASHES_LISTED)
        return check_listing(verifier, &event->as.hash_listing, error);
    return entry->action != ACTION_EXTRACTED || check_extraction(verifier, event, error);
}

static void report_entry(RecordVerifier *verifier, const Entry *entry, const char *message)
{
    Finding finding = {.message = message};
    g_auto(Event) capture = {0};
    uint64_t record = entry->action == ACTION_CAPTURED ? entry->number : entry->subject;
    if (archive_entry(verifier->archive, record, &capture, NULL) &&
        capture.entry.action == ACTION_CAPTURED) {
        finding = (Finding){message, record, record + 1, {capture.entry.epoch, record, 0}, NULL};
        if (archive_detail(verifier->archive, &capture, NULL))
            finding.path = capture.as.capture.path;
    }
    verifier->report(verifier->context, &finding);
}

bool record_verifier_run(RecordVerifier *verifier, uint64_t first, uint64_t end)
{
    Event *event = &verifier->event;
    for (uint64_t number = first; number < end; number++) {
        g_autoptr(GError) cause = NULL;

        /* The check of the ledger may have read this segment without a fault. */
        if (!archive_entry(verifier->archive, number, event, &cause)) {
            verifier->report(verifier->context,
                             &(Finding){.message = cause->message, .first = number, .end = end});
            return true;
        }
        if (check_event(verifier, event, &cause))
            continue;
        if (fault_is(cause, FAULT_INTERRUPTED))
            return false;
        report_entry(verifier, &event->entry, cause->message);
    }
    return true;
}

void record_verifier_free(RecordVerifier *verifier)
{
    g_hash_table_unref(verifier->sound);
    event_clear(&verifier->event);
    g_free(verifier);
}
