/* How far a collector has been taken in, and whether what it now gives follows on from that. */
#pragma once
#include "archive/catalog/instalments.h"
#include "archive/collected/instalment.h"
#include "ingest/collect/contents.h"
#include "ingest/collect/preface.h"

/* It comes from the ledger alone. Start with `g_auto(Bookmark) bookmark = {0}`. */
typedef struct {
    Catalog *catalog;
    Verifier pinned;
    GArray *tranches;
    Voucher last; /* without a cover if nothing has been taken in */
    uint64_t position;
    Checkpoint accepted; /* what the next checkpoint must extend */
    bool rewound;        /* to where the collector was restored */
} Bookmark;

bool bookmark_load(Bookmark *bookmark, Catalog *catalog, const char *public_key, GError **error);

static inline Place bookmark_place(const Bookmark *bookmark)
{
    return (Place){bookmark->position, bookmark->accepted.size};
}

/*
 * FAULT_DAMAGED, with the cause, for a forgery, a rollback or a fork. Otherwise the preface has
 * been checked, unless it is `old`: a later one has been accepted. One that is `live` was just
 * asked for. It goes back to where the collector was restored, if a person has pinned the key that
 * this made.
 */
bool bookmark_judge(Bookmark *bookmark, Preface *preface, bool live, bool *old, GError **error);

/* FAULT_DAMAGED unless the preface's cover, or this one, shows that its checkpoint extends ours. */
bool bookmark_check_extension(const Bookmark *bookmark, const Preface *preface, const Cover *cover,
                              GError **error);

/* Moves past a `collected` entry that has just been committed. */
bool bookmark_advance(Bookmark *bookmark, uint64_t entry, GError **error);

/* Of an entry before its position. */
bool bookmark_echo(const Bookmark *bookmark, uint64_t original, Echo *echo, GError **error);

void bookmark_clear(Bookmark *bookmark);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bookmark, bookmark_clear)
