/* Gets a collector's pouches: from its server, or from the folder that they were carried in. */
#pragma once
#include "ingest/collect/bookmark.h"
#include "ingest/net/agent.h"

/* A pouch whose preface has been read. Start with `g_auto(Arrival) arrival = {0}`. */
typedef struct {
    Answer answer;
    PouchReader *pouch;
    Preface preface;
} Arrival;

/* Asks the source's server for the one that starts at a place. */
bool arrival_fetch(Arrival *arrival, const Source *source, Agent *agent, const Keys *keys,
                   Place place, GError **error);

bool arrival_open(Arrival *arrival, const char *path, const Keys *keys, GError **error);

void arrival_clear(Arrival *arrival);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arrival, arrival_clear)

/*
 * The paths of the collector's pouches at a start address, in the order of their first entries. It
 * leaves out each that ends before the bookmark, where the next of the same hand-over says so.
 */
GPtrArray *arrivals_list(const char *address, const Bookmark *bookmark, GError **error);
