/* What the files that replay a collector's events share. */
#pragma once
#include "archive/catalog/custodians.h"
#include "base/fault.h"
#include "ingest/collect/replay.h"

#include <inttypes.h>

/* An event that waits for the instalment's commit. */
typedef struct {
    uint64_t original;
    Echo echo;

    /* Of a record. Text and bytes are the replay's. */
    Slice content;
    const char *named, *custodian; /* at the collector, and here */
    bool read;                     /* its first reading is whole */
} Waiter;

/* What the crawl is to count once that commit is made. */
typedef struct {
    NumberSet *sets[CRAWL_SETS]; /* of committed entries that the collector's crawls met again */
    uint64_t bytes, vanished, renamed, barred;
    bool crawl_failed, reassigned;
} Tally;

struct Replay {
    Accounts *accounts;
    Bookmark *bookmark;
    Archive *archive;
    Custodians *custodians; /* as of the last commit; NULL until they are needed */

    /* The last crawl's unchanged records, as the collector encoded them and as they count here. */
    GString *unchanged_bytes;
    NumberSet *unchanged[CRAWL_SETS];

    /* The instalment in hand. */
    PouchReader *pouch;
    uint64_t instalment;
    int64_t reached;
    GArray *waiters; /* in the collector's order */
    GTree *newest;   /* by space and path: the collector's entry for the last record that waits */
    GStringChunk *strings;
    Tally tally;
    bool unflushed; /* the store cannot yet read all content that was added */

    /* The event in hand. Its `as` is set only if its docket has a detail, or it needs no docket. */
    Event theirs;
    Docket docket;
    uint64_t occurred;
    GString *docket_bytes;
};

/* NULL unless an event of this instalment stands for that entry of the collector's. */
Waiter *replay_waiter(const Replay *replay, uint64_t original);

/* What stands for it, committed or waiting. */
bool replay_echo(const Replay *replay, uint64_t original, Echo *echo, GError **error);

/* The record that does, even if it has been destroyed here; or 0. */
bool replay_record(const Replay *replay, uint64_t original, uint64_t *record, GError **error);

/* Sets `record` to 0 if it has been destroyed here. */
bool replay_unless_destroyed(const Replay *replay, uint64_t *record, GError **error);

/* The crawl that stands for one of the collector's; or else the one that takes it in. */
bool replay_crawl(const Replay *replay, uint64_t original, uint64_t *crawl, GError **error);

/* FAULT_DAMAGED if an entry that a detail must name has no number yet. */
bool replay_check_numbered(const Replay *replay, uint64_t entry, GError **error);

/* Adds what stands for the event in hand, and keeps that if it is of the same action. */
bool replay_add(Replay *replay, Action action, uint64_t subject, const void *message,
                GError **error);

/* The same for one that is not taken in. It is told at the path of `record`, unless that is 0. */
bool replay_omit(Replay *replay, Action action, uint64_t record, const char *reason,
                 GError **error);

/* Why the event in hand has come without its detail or its objects; NULL if it has them. */
char *replay_lack(const Replay *replay);

/*
 * Each of these takes the event in hand. Unless it is `wanted`, they only read past its objects.
 * replay_capture.c, replay_reading.c and replay_crawls.c:
 */
bool replay_capture(Replay *replay, bool wanted, GError **error);
bool replay_reading(Replay *replay, bool wanted, GError **error);
bool replay_crawl_event(Replay *replay, GError **error);

/* Reads the object with that address at the collector. It fails unless the bytes have its hash. */
Spool *replay_receive(Replay *replay, Slice address, Blob *blob, GError **error);

/* The same, and stores it as content. */
bool replay_keep(Replay *replay, Slice theirs, Slice base, GString *address, GError **error);

/* Lets the store read all content that has been added. */
bool replay_flush(Replay *replay, GError **error);
