/* What the files that deposit an offer share. All of it is for the holder of the guard. */
#pragma once
#include "ingest/remote/deposit.h"

typedef struct {
    Depositor *depositor;
    Shelving *shelving;
    Accounts *accounts;
    const Offer *offer;
    GArray *editions;  /* those that were committed when it began */
    GString *formerly; /* the identity that they are filed under, if that is another */
    uint64_t left;     /* the record at the path that the document has left, or 0 */
    GArray *stages;    /* for snapshots.c; NULL until it needs them */
    bool arrived;      /* a record at its path has been added */

    /* The version in hand. These records are read again whenever the guard has been let go. */
    const Version *version;
    Tip tip, from;
    Record twin; /* what its bytes are set against */
    GString *address, *properties;
    uint64_t fingerprint;
} Deposit;

/* The bytes of the version in hand. Start with `g_auto(Fetched) fetched = {0}`. */
typedef struct {
    Download download;
    Blob blob;
    GError *setback; /* why they could not be had */

    /* Set by deposit_compare. */
    bool needless; /* the twin will do */
    bool moved;    /* it is the twin's document, whose bytes were only made anew */
    const char *remark;
} Fetched;

static inline void fetched_clear(Fetched *fetched)
{
    download_clear(&fetched->download);
    g_clear_error(&fetched->setback);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fetched, fetched_clear)

/* It lets go of the guard meanwhile. A failure that concerns this version alone is a setback. */
bool deposit_fetch(Deposit *work, Fetched *fetched, GError **error);

/* Counts that as failed, or else as excluded. */
bool deposit_omit(Deposit *work, const Fetched *fetched, bool failed, GError **error);

/* Sets it against the twin. So many bytes at the start of its properties make it a version. */
bool deposit_compare(Deposit *work, Fetched *fetched, size_t described, GError **error);

/* Stores it, unless a tombstone bars it. `next` is the record that it belongs before, or none. */
bool deposit_admit(Deposit *work, const Fetched *fetched, const Record *next, GError **error);

/* snapshots.c: for a version that only snapshots still have, */

static inline bool is_of_snapshot(const Version *version)
{
    return version->seen && !version->current;
}

bool snapshot_take(Deposit *work, GError **error);

/* for any that a snapshot shows: when it came into force, or 0 if that is its capture; */
int64_t snapshot_time(const Deposit *work);

/* and for a document that only snapshots still have. */
bool snapshot_note_departure(Deposit *work, GError **error);
