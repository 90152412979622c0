#include "archive/verify_records.h"

#include "archive/collected/provenance.h"
#include "archive/destroyed.h"
#include "archive/references.h"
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
    const Destroyed *destroyed; /* NULL if the ledger is too damaged to tell */
    GHashTable *sound;          /* of addresses, as GString */
    Event event;
    Voucher voucher;
    uint64_t bytes; /* read in the present run */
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
    *verifier = (RecordVerifier){archive,
                                 verification,
                                 report,
                                 context,
                                 archive_destroyed(archive, NULL),
                                 .sound = g_hash_table_new_full((GHashFunc)g_string_hash,
                                                                (GEqualFunc)g_string_equal,
                                                                free_address, NULL)};
    return verifier;
}

static bool watch(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Slice bytes, GError **error)
{
    return interrupt_check(error);
}

static bool check_object(void *context, Slice bytes, GError **error)
{
    RecordVerifier *verifier = context;
    Address address;
    if (!address_parse(&address, bytes, error))
        return false;
    g_autoptr(GString) key = address.size < REMEMBERED_SIZE
                                 ? NULL
                                 : g_string_new_len((const char *)bytes.data, (gssize)bytes.size);
    if (key && g_hash_table_contains(verifier->sound, key))
        return true;
    g_autoptr(GError) cause = NULL;
    if (!store_read(verifier->archive->store, bytes, (Sink){watch, NULL}, &cause)) {
        verifier->verification->elsewhere += fault_is(cause, FAULT_OFFLINE);
        return fault_is(cause, FAULT_OFFLINE) || fail_with(error, &cause);
    }
    verifier->bytes += address.stored;
    verifier->verification->objects++;
    verifier->verification->progress->bytes_done += address.stored;
    if (g_hash_table_size(verifier->sound) == REMEMBERED_MOST)
        g_hash_table_remove_all(verifier->sound);
    if (key)
        g_hash_table_add(verifier->sound, g_steal_pointer(&key));
    return true;
}

static bool check_commitment(const Event *event, GError **error)
{
    const Capture *capture = &event->as.capture;
    Address content;
    if (!address_parse(&content, capture->content, error))
        return false;
    Digest commitment = entry_commitment(capture->content_salt, &content.sha256);
    return slice_equal(digest_slice(&commitment), event->entry.commitment) ||
           fail(error, FAULT_DAMAGED, "its hash is not the one in the ledger");
}

/* What was certified destroyed must be gone. If its pack cannot say, the pack is reported. */
static bool check_erased(RecordVerifier *verifier, const Entry *entry, GError **error)
{
    verifier->verification->destroyed += entry->action == ACTION_CAPTURED;
    return ledger_head(verifier->archive->ledger)->unfinished ||
           !store_check(verifier->archive->store, entry->detail, NULL) ||
           fail(error, FAULT_DAMAGED,
                "the detail of entry %" PRIu64 " (%s) was destroyed, and yet "
                "is there",
                entry->number, entry->action_name);
}

static bool check_event(RecordVerifier *verifier, Event *event, GError **error)
{
    const Entry *entry = &event->entry;
    const Destroyed *destroyed = verifier->destroyed;
    if (destroyed && destroyed_erases(destroyed, entry))
        return check_erased(verifier, entry, error);
    verifier->verification->records += entry->action == ACTION_CAPTURED;
    if (!archive_detail(verifier->archive, event, error))
        return fail_as(error, FAULT_DAMAGED,
                       "the detail of entry %" PRIu64 " (%s): ", entry->number, entry->action_name);
    uint64_t size = entry->detail.size ? event->detail_bytes->len : 0;
    verifier->verification->progress->bytes_done += size;
    verifier->bytes += size;
    return (entry->action != ACTION_CAPTURED || check_commitment(event, error)) &&
           provenance_verify(&verifier->voucher, verifier->archive, event, error) &&
           event_each_object(verifier->archive->store, event, (Sink){check_object, verifier},
                             error);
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

bool record_verifier_run(RecordVerifier *verifier, uint64_t first, uint64_t end, uint64_t *bytes)
{
    Event *event = &verifier->event;
    verifier->bytes = 0;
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
    *bytes = verifier->bytes;
    return true;
}

void record_verifier_free(RecordVerifier *verifier)
{
    g_hash_table_unref(verifier->sound);
    event_clear(&verifier->event);
    voucher_clear(&verifier->voucher);
    g_free(verifier);
}
