/*
 * One file of the index: its items' rows, and a manifest that names everything else in it. Every
 * row ends in a checksum of its bytes and its place, so a changed, moved or lost one is noticed.
 */
#pragma once
#include "base/series.h"
#include "discovery/index/tile.h"

extern const SeriesLayout SHARD_LAYOUT;

/* A segment is one run of bytes in consecutive blocks: postings, dictionary, directory. */
typedef struct {
    uint64_t first_block;
    uint64_t postings_size, dictionary_size, directory_size;
    uint32_t first_item, last_item; /* a large item goes on in the next segment */
} Extent;

static inline uint64_t extent_size(const Extent *extent)
{
    return extent->postings_size + extent->dictionary_size + extent->directory_size;
}

typedef struct Shard {
    Database *database; /* borrowed */
    bool committed;     /* false while it is new, and has no mark of its own */
    Mark mark;
    uint64_t words_entry; /* the ledger entry with the site words that cut its texts, or 0 */
    uint64_t cluster;     /* names the index in a cluster that has its postings; else 0 */
    uint64_t salt;        /* of the checksums */
    uint32_t items, exceptions;
    uint64_t retirements; /* rows of the table `retired` */
    uint64_t next_block;  /* numbers are never used again */
    GArray *segments;     /* of Extent, oldest first */
    GArray *overflows;    /* of uint64_t: the first block of each overflow file */
    GString *voids;       /* an encoded NumberSet: the places whose items were destroyed */
    GArray *spreads;      /* of Spread: TILE_SPREADS for each tile */
    Tile *changed;        /* while it is written */

    uint32_t first_slot; /* set by the index; a multiple of 64 */
} Shard;

/* Reads the manifest as it is now. */
Shard *shard_load(Database *database, GError **error);

/* Loads a part of a series, and checks that it reaches its place there and has all its files. */
Shard *shard_open(const Series *series, size_t index, GError **error);

/* Writes the manifest and the changed tile, in the caller's transaction. */
bool shard_save(Shard *shard, Mark mark, GError **error);

/* Gives the item the next place, in the caller's transaction. */
bool shard_add_item(Shard *shard, const Item *item, GError **error);

/*
 * Leaves of a row only its place and its extraction's number, in the caller's transaction. Places
 * stay as they are, since retirements and open readers go by them.
 */
bool shard_void_item(Shard *shard, const Item *item, GError **error);

/* The places that are not void. */
ItemSet *shard_kept(const Shard *shard, GError **error);
void shard_set_kept(Shard *shard, const ItemSet *kept);

/* How many of its rows come from ledger entries before `entry`. Rows are in that order. */
bool shard_items_before(const Shard *shard, uint64_t entry, uint32_t *count, GError **error);

/* The members of a set of slots that are in this shard, by their places; and the way back. */
ItemSet *shard_places(const Shard *shard, const ItemSet *slots);
void shard_add_slots(const Shard *shard, const ItemSet *places, ItemSet *slots);

/* `item` borrows from `held`. */
bool shard_read_item(const Shard *shard, uint32_t place, GString *held, Item *item, GError **error);

/* In order. Takes no lock that lasts while `each` runs, so a slow caller holds up no writer. */
bool shard_each_item(const Shard *shard, const ItemSet *wanted, ItemFunc *each, void *context,
                     GError **error);

/* `index` counts from 0. */
char *shard_overflow_path(const Shard *shard, size_t index);

typedef enum { ROW_MANIFEST, ROW_ITEM, ROW_BLOCK, ROW_RETIRED, ROW_STRIP } RowKind;

/* Appends the checksum. */
void shard_seal(const Shard *shard, RowKind kind, uint64_t id, GString *row);

/* Takes the checksum off. False if it is wrong. */
bool shard_unseal(const Shard *shard, RowKind kind, uint64_t id, Slice *row);

/* Sets FAULT_DAMAGED and is false. */
#define shard_fail(shard, part, error)                                                             \
    fail(error, FAULT_DAMAGED, "%s is damaged (%s)", database_path((shard)->database), part)

void shard_free(Shard *shard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shard, shard_free)
