#include "archive/ledger/entry.h"

#include "base/encoding.h"
#include "base/fault.h"
#include "base/message.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const ACTIONS[] = {
    [ACTION_CREATED] = "created",
    [ACTION_CONFIGURED] = "configured",
    [ACTION_CRAWL_STARTED] = "crawl-started",
    [ACTION_CRAWL_FINISHED] = "crawl-finished",
    [ACTION_CAPTURED] = "captured",
    [ACTION_CHANGED] = "changed",
    [ACTION_VANISHED] = "vanished",
    [ACTION_RETURNED] = "returned",
    [ACTION_RENAMED] = "renamed",
    [ACTION_EXCLUDED] = "excluded",
    [ACTION_FAILED] = "failed",
    [ACTION_EXTRACTED] = "extracted",
    [ACTION_CUSTODIAN_CORRECTED] = "custodian-corrected",
    [ACTION_CUSTODIANS_MERGED] = "custodians-merged",
    [ACTION_COLLECTED] = "collected",
    [ACTION_DESTROYED] = "destroyed",
    [ACTION_DISPOSAL_FINISHED] = "disposal-finished",
    [ACTION_CAP_CHANGED] = "cap-changed",
    [ACTION_VOLUME_SEALED] = "volume-sealed",
    [ACTION_MATTER_DEFINED] = "matter-defined",
    [ACTION_SCOPE_DEFINED] = "scope-defined",
    [ACTION_SEARCH_DEFINED] = "search-defined",
    [ACTION_TAGGED] = "tagged",
    [ACTION_UNTAGGED] = "untagged",
    [ACTION_OWNER_SET] = "owner-set",
    [ACTION_HASHES_LISTED] = "hashes-listed",
    [ACTION_RECEIPT_ISSUED] = "receipt-issued",
    [ACTION_POLICY_APPLIED] = "policy-applied",
    [ACTION_EVENT_RECORDED] = "event-recorded",
    [ACTION_HOLD_PLACED] = "hold-placed",
    [ACTION_HOLD_RELEASED] = "hold-released",
    [ACTION_NOTICE_ISSUED] = "notice-issued",
    [ACTION_NOTICE_ACKNOWLEDGED] = "notice-acknowledged",
    [ACTION_DISPOSAL_PLANNED] = "disposal-planned",
    [ACTION_PLAN_AMENDED] = "plan-amended",
    [ACTION_PLAN_APPROVED] = "plan-approved",
    [ACTION_ERASURE_REQUESTED] = "erasure-requested",
    [ACTION_DISPOSAL_CERTIFIED] = "disposal-certified",
    [ACTION_REFUSED] = "refused",
    [ACTION_KEY_CHANGED] = "key-changed",
    [ACTION_RESTORED] = "restored",
    [ACTION_RESTORE_CONFIRMED] = "restore-confirmed",
    [ACTION_VOLUME_EXPORTED] = "volume-exported",
    [ACTION_VOLUME_DETACHED] = "volume-detached",
    [ACTION_VOLUME_ATTACHED] = "volume-attached",
    [ACTION_MEDIUM_MOVED] = "medium-moved",
    [ACTION_MEDIUM_FORGOTTEN] = "medium-forgotten",
    [ACTION_COPY_CHANGED] = "copy-changed",
    [ACTION_COPY_REFRESHED] = "copy-refreshed",
    [ACTION_WITNESS_CHANGED] = "witness-changed",
    [ACTION_TIME_STAMPED] = "time-stamped",
    [ACTION_REPAIRED] = "repaired",
    [ACTION_DRILLED] = "drilled",
    [ACTION_SOURCE_DEFINED] = "source-defined",
    [ACTION_OFFLOAD_PLANNED] = "offload-planned",
    [ACTION_OFFLOAD_APPROVED] = "offload-approved",
    [ACTION_OFFLOAD_FINISHED] = "offload-finished",
    [ACTION_OFFLOADING] = "offloading",
    [ACTION_OFFLOADED] = "offloaded",
    [ACTION_PUT_BACK] = "put-back",
    [ACTION_PRODUCTION_NUMBERED] = "production-numbered",
    [ACTION_PRODUCTION_FINISHED] = "production-finished",
    [ACTION_REDACTED] = "redacted",
    [ACTION_CLAWED_BACK] = "clawed-back",
    [ACTION_USER_DEFINED] = "user-defined",
    [ACTION_TOKEN_DEFINED] = "token-defined",
    [ACTION_ACCESSED] = "accessed",
    [ACTION_BATCH_DEFINED] = "batch-defined",
    [ACTION_ALERT_DEFINED] = "alert-defined",
    [ACTION_LOCATION_DEFINED] = "location-defined",
};
G_STATIC_ASSERT(G_N_ELEMENTS(ACTIONS) == ACTION_UNKNOWN);

static const Member MEMBERS[] = {
    MEMBER(1, NUMBER, Entry, number),
    MEMBER(2, NUMBER, Entry, epoch),
    MEMBER(3, TIME, Entry, time),
    MEMBER(4, NEEDED, Entry, actor),
    MEMBER(5, TEXT, Entry, login),
    MEMBER(6, NEEDED, Entry, action_name),
    MEMBER(7, NUMBER, Entry, subject),
    MEMBER(8, BYTES, Entry, body),
    MEMBER(9, BYTES, Entry, detail),
    MEMBER(10, BYTES, Entry, commitment),
    MEMBER(11, NUMBER, Entry, precedes),
    MEMBER(12, NUMBER, Entry, instalment),
    MEMBER(13, NUMBER, Entry, original),
    MEMBER(14, NUMBER, Entry, occurred),
    {0},
};

const char *action_name(Action action)
{
    g_assert(action < ACTION_UNKNOWN);
    return ACTIONS[action];
}

Action action_parse(const char *name)
{
    Action action = 0;
    while (action < ACTION_UNKNOWN && strcmp(ACTIONS[action], name) != 0)
        action++;
    return action;
}

void entry_encode(const Entry *entry, GString *out)
{
    message_encode(MEMBERS, entry, out);
}

bool entry_decode(Entry *entry, Slice bytes, uint64_t number, GError **error)
{
    if (!message_decode(MEMBERS, bytes, entry) || entry->number != number)
        return fail(error, FAULT_DAMAGED, "ledger entry %" PRIu64 " is malformed", number);
    entry->action = action_parse(entry->action_name);
    return true;
}

Digest entry_commitment(Slice salt, const Digest *content)
{
    return digest_of_pair(salt, digest_slice(content));
}

IdText id_text(Id id)
{
    IdText out;
    int length = snprintf(out.text, sizeof out.text, "M%" PRIu64 "-%" PRIu64, id.epoch, id.entry);
    if (id.item)
        snprintf(out.text + length, sizeof out.text - (size_t)length, ".%" PRIu64, id.item);
    return out;
}

bool id_parse(Id *id, const char *text, GError **error)
{
    *id = (Id){0};
    const char *digits = text + (g_ascii_toupper(*text) == 'M');
    g_auto(GStrv) parts = g_strsplit_set(digits, "-.", 3);
    return (g_strv_length(parts) >= 2 && decimal_parse(parts[0], &id->epoch) &&
            decimal_parse(parts[1], &id->entry) &&
            (!parts[2] || decimal_parse(parts[2], &id->item)) &&
            strcmp(id_text(*id).text + 1, digits) == 0) ||
           fail(error, FAULT_REFUSED,
                "'%s' is not an id; 'muniment search' shows ids, which look like M1-42 or M1-42.3",
                text);
}
