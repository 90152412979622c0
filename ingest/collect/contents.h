/* What a pouch holds: a preface, and then instalments. docs/format-collectors.md has the order. */
#pragma once
#include "archive/event.h"

#define PREFACE_TITLE "muniment pouch 1"

/* In megabytes. Anybody can seal a preface, and it is read before it is checked. */
enum { PREFACE_MOST = 4, MESSAGE_MOST = 256 };

/* Where a receiver stands: it has so many entries, by a checkpoint of so many. */
typedef struct {
    uint64_t position, accepted;
} Place;

/* As 1200, or as 1200:1350 where the two differ. */
IdText place_text(Place place);
bool place_parse(Place *place, const char *text, GError **error);

/* It opens an instalment. One without entries ends the pouch. Text and bytes are borrowed. */
typedef struct {
    uint64_t end;  /* it has every entry from its first up to this one, and then first readings */
    Slice entries; /* a list */
    Slice cover;
    const char *obstacle; /* at the end: why the collector could give no more */
} Waybill;

/* One follows for each of those entries that is carried and has a detail. */
typedef struct {
    Slice detail;        /* its objects come next, unless there is trouble */
    uint64_t erased;     /* 1 if a disposal has erased it */
    uint64_t passed;     /* 1 if it is a first reading that went, or stayed, with its record */
    const char *trouble; /* why it, or an object that it needs, cannot be read */
} Docket;

extern const Member WAYBILL_MEMBERS[], DOCKET_MEMBERS[];

/* The byte before each text. */
enum { TEXT_FOLLOWS, TEXT_IS_CONTENT };

/* Whether a receiver makes an entry of its own for it. */
static inline bool action_is_carried(Action action)
{
    return action >= ACTION_CRAWL_STARTED && action <= ACTION_CUSTODIANS_MERGED;
}

/* How the names of an archive's pouches start. */
char *pouch_name_start(const char *origin);
