#include "archive/collected/provenance.h"

#include "base/fault.h"

#include <inttypes.h>

static void copy_into(GString **buffer, Slice bytes)
{
    *buffer = *buffer ? g_string_truncate(*buffer, 0) : g_string_new(NULL);
    buffer_append(*buffer, bytes);
}

static bool commits_to_content(const Event *event)
{
    const Capture *capture = &event->as.capture;
    Address content;
    if (!address_parse(&content, capture->content, NULL))
        return false;
    Digest commitment = entry_commitment(capture->content_salt, &content.sha256);
    return slice_equal(digest_slice(&commitment), event->entry.commitment);
}

bool original_decode(Event *theirs, Original original, uint64_t number, GError **error)
{
    copy_into(&theirs->entry_bytes, original.entry);
    copy_into(&theirs->detail_bytes, original.detail);
    const Entry *entry = &theirs->entry;
    if (!entry_decode(&theirs->entry, slice_of_buffer(theirs->entry_bytes), number, error))
        return false;
    Digest hash = digest_of(original.detail);
    if (entry->detail.size && !address_same_content(entry->detail, digest_slice(&hash)))
        return fail(error, FAULT_DAMAGED,
                    "the detail of the collector's entry %" PRIu64
                    " is not the one that the entry commits to",
                    number);
    return event_decode(theirs, error) &&
           (entry->action != ACTION_CAPTURED || commits_to_content(theirs) ||
            fail(error, FAULT_DAMAGED,
                 "the collector's entry %" PRIu64 " commits to other content than its detail names",
                 number));
}

static Original original_in(const Event *event)
{
    Original original = {0};
    if (event->entry.original && event->entry.detail.size)
        message_decode(ORIGINAL_MEMBERS, slice_of_buffer(event->detail_bytes), &original);
    return original;
}

bool original_of(const Event *event, Event *theirs)
{
    Original original = original_in(event);
    return original.entry.size && original_decode(theirs, original, event->entry.original, NULL);
}

static bool items_agree(Slice ours, Slice theirs)
{
    for (ItemDetail one, other; item_detail_take(&ours, &one);)
        if (!item_detail_take(&theirs, &other) || one.number != other.number ||
            !address_same_content(one.content, other.content) ||
            !address_same_content(one.text, other.text))
            return false;
    return !theirs.size;
}

static bool agree(const Event *ours, const Event *theirs)
{
    Action action = ours->entry.action;
    if (action != theirs->entry.action)
        return false;
    if (action == ACTION_EXTRACTED)
        return items_agree(ours->as.extraction.items, theirs->as.extraction.items);
    return action != ACTION_CAPTURED ||
           (address_same_content(ours->as.capture.content, theirs->as.capture.content) &&
            g_str_equal(ours->as.capture.path, theirs->as.capture.path));
}

bool provenance_read(Voucher *voucher, Archive *archive, const Event *event, Event *theirs,
                     GError **error)
{
    Original original = original_in(event);
    uint64_t number = event->entry.original;
    if (!voucher_read(voucher, archive, event->entry.instalment, error))
        return false;
    if (!cover_has(voucher->cover, number, original.entry))
        return fail(error, FAULT_DAMAGED,
                    "the collector's entry %" PRIu64
                    " is not in the ledger that the collector signed",
                    number);
    return original_decode(theirs, original, number, error) &&
           (agree(event, theirs) ||
            fail(error, FAULT_DAMAGED, "it is not what the collector's entry %" PRIu64 " says",
                 number));
}

/* One that goes back, after a restore of the collector, follows an instalment before its subject.
 */
static bool verify_instalment(Voucher *voucher, Archive *archive, const Entry *entry,
                              GError **error)
{
    g_auto(Voucher) before = {0};
    if (!voucher_read(voucher, archive, entry->number, error))
        return false;
    uint64_t first = voucher->is.first;
    for (uint64_t earlier = entry->subject; earlier && (!before.cover || before.is.first > first);
         earlier = before.event.entry.subject < earlier ? before.event.entry.subject : 0)
        if (!voucher_read(&before, archive, earlier, error))
            return false;
    Digest then, now;
    return !first ||
           (before.cover && first <= before.is.end && cover_root(before.cover, first, &then) &&
            cover_root(voucher->cover, first, &now) && digest_equal(&then, &now)) ||
           fail(error, FAULT_DAMAGED,
                "the collector's entries in entry %" PRIu64 " do not follow on from those before",
                entry->number);
}

bool provenance_verify(Voucher *voucher, Archive *archive, const Event *event, GError **error)
{
    const Entry *entry = &event->entry;
    if (entry->action == ACTION_COLLECTED)
        return verify_instalment(voucher, archive, entry, error);
    bool evidence = entry->action == ACTION_CAPTURED || entry->action == ACTION_EXTRACTED;
    g_auto(Event) theirs = {0};
    return !entry->instalment || (!evidence && !original_in(event).entry.size) ||
           provenance_read(voucher, archive, event, &theirs, error);
}
