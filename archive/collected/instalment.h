/*
 * An instalment: a stretch of a collector's ledger, taken in by one commit. Its `collected` entry
 * comes first, and has the proof of all that follows. Its subject is the collector's one before.
 */
#pragma once
#include "archive/archive.h"
#include "archive/ledger/cover.h"

/* Text and bytes are borrowed. */
typedef struct {
    const char *source, *address; /* by which it was taken in */
    const char *public_key;       /* that the source pinned */
    const char *checkpoint;       /* the collector's, signed */
    uint64_t first, end;          /* of its entries */
    Slice cover;
    int64_t issued;      /* when the collector handed it over, */
    uint64_t ready;      /* and how many entries it then had to give */
    int64_t reached;     /* the latest time of any of its entries so far */
    const char *removed; /* the names of the sources that it no longer crawls, one a line */
    Slice destroyed;     /* an encoded NumberSet: its records that these entries destroy */
} Instalment;

extern const Member INSTALMENT_MEMBERS[];

/* Of a `collected` event whose detail has been read. FAULT_DAMAGED if that is malformed. */
bool instalment_decode(const Event *event, Instalment *instalment, Verifier *key, GError **error);

/* One whose proof holds. Start with `g_auto(Voucher) voucher = {0}`. */
typedef struct {
    Event event;
    Instalment is;
    Verifier key;
    Checkpoint checkpoint;
    Cover *cover; /* NULL while it has none */
} Voucher;

/* Reads a `collected` entry, unless it has that one. FAULT_DAMAGED if its proof does not hold. */
bool voucher_read(Voucher *voucher, Archive *archive, uint64_t entry, GError **error);

void voucher_clear(Voucher *voucher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Voucher, voucher_clear)
