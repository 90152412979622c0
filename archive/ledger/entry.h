/* One entry of the ledger: the part of an event that is public and stays for ever. */
#pragma once
#include "base/digest.h"

typedef enum {
    ACTION_CREATED,
    ACTION_CONFIGURED,
    ACTION_CRAWL_STARTED,
    ACTION_CRAWL_FINISHED,
    ACTION_CAPTURED,
    ACTION_CHANGED,
    ACTION_VANISHED,
    ACTION_RETURNED,
    ACTION_RENAMED,
    ACTION_EXCLUDED,
    ACTION_FAILED,
    ACTION_EXTRACTED,
    ACTION_CUSTODIAN_CORRECTED,
    ACTION_CUSTODIANS_MERGED,
    ACTION_COLLECTED,
    ACTION_DESTROYED,
    ACTION_DISPOSAL_FINISHED,
    ACTION_CAP_CHANGED,
    ACTION_VOLUME_SEALED,
    ACTION_MATTER_DEFINED,
    ACTION_SCOPE_DEFINED,
    ACTION_SEARCH_DEFINED,
    ACTION_TAGGED,
    ACTION_UNTAGGED,
    ACTION_OWNER_SET,
    ACTION_HASHES_LISTED,
    ACTION_RECEIPT_ISSUED,
    ACTION_POLICY_APPLIED,
    ACTION_EVENT_RECORDED,
    ACTION_HOLD_PLACED,
    ACTION_HOLD_RELEASED,
    ACTION_NOTICE_ISSUED,
    ACTION_NOTICE_ACKNOWLEDGED,
    ACTION_DISPOSAL_PLANNED,
    ACTION_PLAN_AMENDED,
    ACTION_PLAN_APPROVED,
    ACTION_ERASURE_REQUESTED,
    ACTION_DISPOSAL_CERTIFIED,
    ACTION_REFUSED,
    ACTION_KEY_CHANGED,
    ACTION_RESTORED,
    ACTION_RESTORE_CONFIRMED,
    ACTION_VOLUME_EXPORTED,
    ACTION_VOLUME_DETACHED,
    ACTION_VOLUME_ATTACHED,
    ACTION_MEDIUM_MOVED,
    ACTION_MEDIUM_FORGOTTEN,
    ACTION_COPY_CHANGED,
    ACTION_COPY_REFRESHED,
    ACTION_WITNESS_CHANGED,
    ACTION_TIME_STAMPED,
    ACTION_REPAIRED,
    ACTION_DRILLED,
    ACTION_SOURCE_DEFINED,
    ACTION_OFFLOAD_PLANNED,
    ACTION_OFFLOAD_APPROVED,
    ACTION_OFFLOAD_FINISHED,
    ACTION_OFFLOADING,
    ACTION_OFFLOADED,
    ACTION_PUT_BACK,
    ACTION_PRODUCTION_NUMBERED,
    ACTION_PRODUCTION_FINISHED,
    ACTION_REDACTED,
    ACTION_CLAWED_BACK,
    ACTION_USER_DEFINED,
    ACTION_TOKEN_DEFINED,
    ACTION_ACCESSED,
    ACTION_BATCH_DEFINED,
    ACTION_ALERT_DEFINED,
    ACTION_LOCATION_DEFINED,
    ACTION_UNKNOWN, /* written by a newer program */
} Action;

/* Zeroed, it is empty. */
typedef struct {
    bool has[ACTION_UNKNOWN + 1];
} ActionSet;

const char *action_name(Action action);
Action action_parse(const char *name);

/* Text and bytes are borrowed. */
typedef struct {
    uint64_t number;
    uint64_t epoch;
    int64_t time;
    const char *actor; /* see actor.h */
    const char *login; /* the account that logged in, if sudo or the like has changed it */
    const char *action_name;
    Action action;
    uint64_t subject;  /* the earlier entry that this one is about, or 0 */
    Slice body;        /* a public message, for actions that name no document or person */
    Slice detail;      /* the address of the encrypted message, for all others */
    Slice commitment;  /* of a capture: the salted hash of the content's hash */
    uint64_t precedes; /* of a capture that comes late: the version after it at its source */

    /* Of one that was taken in from a collector; else 0. */
    uint64_t instalment; /* the `collected` entry that it came with */
    uint64_t original;   /* the collector's entry that it stands for, if any */
    uint64_t occurred;   /* when it happened there */
} Entry;

/* When what it tells of happened: here, or at the collector. */
static inline int64_t entry_occurred(const Entry *entry)
{
    return entry->occurred ? (int64_t)MIN(entry->occurred, (uint64_t)entry->time) : entry->time;
}

/* Writes `action_name`, and ignores `action`. */
void entry_encode(const Entry *entry, GString *out);

/* FAULT_DAMAGED if the bytes are not entry number `number`. */
bool entry_decode(Entry *entry, Slice bytes, uint64_t number, GError **error);

enum { SALT_SIZE = 16 };

Digest entry_commitment(Slice salt, const Digest *content);

/* A record is named by the entry that captured it, and an item inside it by a further number. */
typedef struct {
    uint64_t epoch, entry, item;
} Id;

typedef struct {
    char text[64];
} IdText;

/* As M1-42, or M1-42.3. The letter keeps spreadsheets from taking it for a date. */
IdText id_text(Id id);

/* The letter may be small, or left out. FAULT_REFUSED if it has another form. */
bool id_parse(Id *id, const char *text, GError **error);
