/* Takes in one instalment: checks each of the collector's events, and adds one that stands for it.
 */
#pragma once
#include "ingest/accounts.h"
#include "ingest/collect/bookmark.h"

/* What lasts for a crawl of a collector. Both arguments are borrowed for its life. */
typedef struct Replay Replay;

Replay *replay_new(Accounts *accounts, Bookmark *bookmark);

/*
 * Reads the rest of the instalment from the pouch, and commits and counts all of it that is past
 * the bookmark, or on failure none. The preface must have been judged, and the crawl started.
 */
bool replay_take(Replay *replay, const Preface *preface, const Waybill *waybill, PouchReader *pouch,
                 GError **error);

/* FAULT_DAMAGED for a pouch that starts at that entry of the collector's, past the bookmark. */
bool replay_fail_gap(const Bookmark *bookmark, uint64_t first, GError **error);

void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)
