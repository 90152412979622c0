#include "ingest/collect/sender.h"

#include "archive/catalog/acts.h"
#include "archive/catalog/records.h"
#include "archive/destroyed.h"
#include "archive/ledger/cover.h"
#include "archive/references.h"
#include "archive/statement.h"
#include "base/fault.h"
#include "base/timestamp.h"
#include "ingest/collect/loading.h"

#include <inttypes.h>

typedef struct {
    Sender *sender;
    Archive *archive;
    PouchWriter *pouch;
    Event event;
    Record record;
    GString *message;
} Sending;

static void sending_clear(Sending *sending)
{
    g_clear_pointer(&sending->pouch, pouch_writer_free);
    event_clear(&sending->event);
    record_clear(&sending->record);
    g_string_free(sending->message, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sending, sending_clear)

static bool put_message(Sending *sending, const Member *members, const void *message,
                        GError **error)
{
    message_encode(members, message, g_string_truncate(sending->message, 0));
    return pouch_put(sending->pouch, slice_of_buffer(sending->message), error);
}

static bool note_removal(void *removed, const Event *event, G_GNUC_UNUSED GError **error)
{
    const SourceDefinition *source = &event->as.source_definition;
    if (source->removed)
        json_put(removed, source->name, json_true());
    else
        json_object_del(removed, source->name);
    return true;
}

/* Its cover shows the root of the checkpoint that the receiver has, and so that this extends it. */
static bool put_preface(Sending *sending, GError **error)
{
    Sender *sender = sending->sender;
    Archive *archive = sending->archive;
    g_autoptr(Json) removed = json_object();
    g_autoptr(GArray) last = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GString) cover = g_string_new(NULL);
    if (sender->place.accepted)
        g_array_append_vals(last, &(uint64_t){sender->place.accepted - 1}, 1);
    if (!catalog_each_act(sender->catalog, ACTION_SOURCE_DEFINED, note_removal, removed, error) ||
        !cover_make(archive->ledger, last, cover, error))
        return false;
    g_autofree char *checkpoint = head_checkpoint(ledger_head(archive->ledger), &archive->verifier);
    Digest mark = pouch_writer_mark(sending->pouch);
    g_autoptr(Json) claims =
        json_pack("{ss sI so so ss sO so}", "archive", archive->verifier.name, "issued",
                  (json_int_t)sender->issued, "first", json_of_count(sender->place.position),
                  "ready", json_of_count(sender->ready), "checkpoint", checkpoint, "removed",
                  removed, "key_sha256", json_of_digest(&mark));
    g_autofree char *statement = statement_sign(PREFACE_TITLE, claims, archive->keys);
    return pouch_put(sending->pouch, slice_of_text(statement), error) &&
           pouch_put(sending->pouch, slice_of_buffer(cover), error);
}

static bool put_object(void *context, Slice address, GError **error)
{
    Sending *sending = context;
    return store_read(sending->archive->store, address, pouch_sink(sending->pouch), error);
}

/* The text of a plain file is its bytes, which go only once. */
static bool put_items(Sending *sending, GError **error)
{
    const Extraction *reading = &sending->event.as.extraction;
    if (!catalog_record(sending->sender->catalog, sending->event.entry.subject, &sending->record,
                        error))
        return false;
    Slice items = reading->items;
    for (ItemDetail item; item_detail_take(&items, &item);) {
        bool plain =
            !reading->cause &&
            address_same_content(item.text, item.number ? item.content : sending->record.content);
        uint8_t how = plain ? TEXT_IS_CONTENT : TEXT_FOLLOWS;
        if ((item.number && !put_object(sending, item.content, error)) ||
            (item.text.size && !(sink_write(pouch_sink(sending->pouch), slice_of(&how, 1), error) &&
                                 (plain || put_object(sending, item.text, error)))))
            return false;
    }
    return true;
}

static bool fill_docket(Sending *sending, const Loading *loading, Docket *docket, GError **error)
{
    Event *event = &sending->event;
    const Entry *entry = &event->entry;
    bool erased = false;
    if (!archive_erased(sending->archive, entry, &erased, error))
        return false;
    docket->erased = erased;
    docket->trouble = g_hash_table_lookup(loading->troubles, GSIZE_TO_POINTER(entry->number));
    if (erased || !archive_detail(sending->archive, event, docket->trouble ? NULL : error))
        return erased || docket->trouble;
    docket->passed = entry->action == ACTION_EXTRACTED && !event->as.extraction.cause &&
                     (entry->subject < loading->first ||
                      g_hash_table_contains(loading->troubles, GSIZE_TO_POINTER(entry->subject)));
    docket->detail = docket->passed ? (Slice){0} : slice_of_buffer(event->detail_bytes);
    return true;
}

static bool put_event(Sending *sending, const Loading *loading, uint64_t number, GError **error)
{
    Sender *sender = sending->sender;
    const Entry *entry = &sending->event.entry;
    Docket docket = {0};
    if (!archive_entry(sending->archive, number, &sending->event, error))
        return false;
    if (!action_is_carried(entry->action) || !entry->detail.size)
        return true;
    if (!fill_docket(sending, loading, &docket, error) ||
        !put_message(sending, DOCKET_MEMBERS, &docket, error))
        return false;
    if (entry->action == ACTION_CAPTURED)
        ++*(docket.erased ? &sender->destroyed
                          : (docket.trouble ? &sender->passed_over : &sender->records));
    if (!docket.detail.size || docket.trouble)
        return true;
    return entry->action == ACTION_EXTRACTED
               ? put_items(sending, error)
               : event_each_object(sending->archive->store, &sending->event,
                                   (Sink){put_object, sending}, error);
}

static bool put_instalment(Sending *sending, const Loading *loading, GError **error)
{
    Ledger *ledger = sending->archive->ledger;
    const GArray *numbers = loading->numbers;
    g_autoptr(GString) entries = g_string_new(NULL), cover = g_string_new(NULL);
    for (unsigned i = 0; i < numbers->len; i++) {
        Slice bytes;
        if (!ledger_read(ledger, g_array_index(numbers, uint64_t, i), &bytes, error))
            return false;
        list_append(entries, bytes);
    }
    if (!cover_make(ledger, numbers, cover, error) ||
        !put_message(
            sending, WAYBILL_MEMBERS,
            &(Waybill){loading->end, slice_of_buffer(entries), slice_of_buffer(cover), NULL},
            error))
        return false;
    for (unsigned i = 0; i < numbers->len; i++) {
        uint64_t number = g_array_index(numbers, uint64_t, i);
        if (put_event(sending, loading, number, error))
            continue;
        if (error && fault_is(*error, FAULT_DAMAGED))
            g_prefix_error(error,
                           "entry %" PRIu64
                           " cannot be handed over; repair the collector, or pass it over: ",
                           number);
        return false;
    }
    return true;
}

static bool begin(Sender *sender, GError **error)
{
    sender->issued = timestamp_now();
    if (!loading_find_ready(sender->catalog, &sender->ready, error))
        return false;
    sender->progress->total = sender->ready - MIN(sender->ready, sender->place.position);
    return true;
}

bool sender_write(Sender *sender, uint64_t most, Sink out, GError **error)
{
    g_auto(Sending) sending = {sender, catalog_archive(sender->catalog),
                               pouch_writer_new(&sender->receiver, out, error),
                               .message = g_string_new(NULL)};
    if (!sending.pouch || (!sender->issued && !begin(sender, error)) ||
        !put_preface(&sending, error))
        return false;
    for (uint64_t bytes = 0; bytes < most && sender_has_more(sender);) {
        g_auto(Loading) loading = {.first = sender->place.position};
        if (!loading_plan(&loading, sender->catalog, sender->ready, sender->pass_over, error) ||
            (loading.numbers->len && !put_instalment(&sending, &loading, error)))
            return false;
        bytes += loading.bytes;
        sender->progress->done += loading.end - loading.first;
        sender->obstacle = g_steal_pointer(&loading.obstacle);
        if (loading.numbers->len)
            sender->place = (Place){loading.end, ledger_size(sending.archive->ledger)};
    }
    return put_message(&sending, WAYBILL_MEMBERS,
                       &(Waybill){.obstacle = sender->obstacle ? sender->obstacle->message : NULL},
                       error) &&
           pouch_writer_finish(sending.pouch, error);
}
