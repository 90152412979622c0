#include "archive/collected/instalment.h"

#include "base/fault.h"

#include <inttypes.h>

const Member INSTALMENT_MEMBERS[] = {
    MEMBER(2, NEEDED, Instalment, source),
    MEMBER(3, NEEDED, Instalment, address),
    MEMBER(4, NEEDED, Instalment, public_key),
    MEMBER(5, NEEDED, Instalment, checkpoint),
    MEMBER(6, NUMBER, Instalment, first),
    MEMBER(7, NUMBER, Instalment, end),
    MEMBER(8, BYTES, Instalment, cover),
    MEMBER(9, TIME, Instalment, issued),
    MEMBER(10, NUMBER, Instalment, ready),
    MEMBER(11, TIME, Instalment, reached),
    MEMBER(12, TEXT, Instalment, removed),
    MEMBER(13, BYTES, Instalment, destroyed),
    {0},
};

bool instalment_decode(const Event *event, Instalment *instalment, Verifier *key, GError **error)
{
    return (event->entry.action == ACTION_COLLECTED &&
            message_decode(INSTALMENT_MEMBERS, slice_of_buffer(event->detail_bytes), instalment) &&
            verifier_parse(key, instalment->public_key, NULL)) ||
           fail(error, FAULT_DAMAGED, "ledger entry %" PRIu64 " is not a collector's instalment",
                event->entry.number);
}

bool voucher_read(Voucher *voucher, Archive *archive, uint64_t entry, GError **error)
{
    if (voucher->cover && voucher->event.entry.number == entry)
        return true;
    g_clear_pointer(&voucher->cover, cover_free);
    if (entry >= ledger_size(archive->ledger))
        return fail(error, FAULT_DAMAGED, "the ledger has no entry %" PRIu64, entry);
    if (!archive_event(archive, entry, &voucher->event, error) ||
        !instalment_decode(&voucher->event, &voucher->is, &voucher->key, error))
        return false;
    if (!checkpoint_open(&voucher->checkpoint, &voucher->key, voucher->is.checkpoint, error))
        return fail_as(error, FAULT_DAMAGED, "the collector's proof in entry %" PRIu64 ": ", entry);
    voucher->cover = cover_open(voucher->is.cover, &voucher->checkpoint);
    return voucher->cover ||
           fail(error, FAULT_DAMAGED,
                "the collector's proof in entry %" PRIu64 " does not lead to its checkpoint",
                entry);
}

void voucher_clear(Voucher *voucher)
{
    event_clear(&voucher->event);
    g_clear_pointer(&voucher->cover, cover_free);
}
