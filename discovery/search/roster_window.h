/* The roster of a stretch of records at a time, for going through many in little memory. */
#pragma once
#include "discovery/search/searcher.h"

typedef struct RosterWindow RosterWindow;

/* On these records, or with NULL on all. It borrows the searcher. */
RosterWindow *roster_window_new(Searcher *searcher, const NumberSet *records, GError **error);

/*
 * A roster that has the window's records from this one up to roster_window_end, and perhaps others.
 * It is borrowed until the next call, which is quickest for the same record or a later one.
 */
const Roster *roster_window_at(RosterWindow *window, uint64_t record, GError **error);

/* UINT64_MAX once it has the last. */
uint64_t roster_window_end(const RosterWindow *window);

/* The slots that the roster has. */
const ItemSet *roster_window_slots(const RosterWindow *window);

void roster_window_free(RosterWindow *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RosterWindow, roster_window_free)
