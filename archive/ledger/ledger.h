/* The ledger's files. Whatever is read from them is first checked against the signed head. */
#pragma once
#include "archive/ledger/head.h"
#include "archive/ledger/segment.h"
#include "base/series.h"

/* A view as of one head. Use it from one thread at a time. */
typedef struct Ledger Ledger;

/* Reads the head alone. */
Ledger *ledger_open(const char *folder, const Verifier *verifier, GError **error);

/* Writes the head of a ledger with no entries into the existing `folder`. */
bool ledger_create(const char *folder, const Keys *keys, uint64_t cap, GError **error);

/* The same view, for another thread. */
Ledger *ledger_copy(const Ledger *ledger);

/* Moves to the newest head. */
bool ledger_refresh(Ledger *ledger, GError **error);

const char *ledger_folder(const Ledger *ledger);

/* Borrowed until the next refresh or append. */
const Head *ledger_head(const Ledger *ledger);
uint64_t ledger_size(const Ledger *ledger);

/* The bytes of an existing entry, borrowed until the next call. Any failure may be damage. */
bool ledger_read(Ledger *ledger, uint64_t number, Slice *bytes, GError **error);

/* The mark after the first `position` entries, which exist. */
bool ledger_mark(Ledger *ledger, uint64_t position, Mark *mark, GError **error);

/*
 * Whether the entry before the mark is the one that it names, as the file has it. This checks no
 * signature and so is quick; when it is false, ledger_mark tells damage from a different entry.
 */
bool ledger_shows_mark(const Ledger *ledger, Mark mark);

/* Whether the roots of all segments give the signed root. */
bool ledger_check_roots(Ledger *ledger, GError **error);

/* Whether these would be the right bytes for the signed part of `roots`, and of a segment. */
bool ledger_accepts_roots(const Ledger *ledger, Slice bytes);
bool ledger_accepts_segment(Ledger *ledger, uint64_t index, Slice bytes);

/* FAULT_DAMAGED if the files show that the head in force was put back from an earlier time. */
bool ledger_check_newest(const Ledger *ledger, GError **error);

/* The root of the tree of the first `size` entries, which exist. */
bool ledger_root_at(Ledger *ledger, uint64_t size, Digest *root, GError **error);

/* The hash of a node of the head's tree, which has the entries from `first` up to `end`. */
bool ledger_node(Ledger *ledger, uint64_t first, uint64_t end, Digest *hash, GError **error);

/* Appends to `path` the hashes that lead from an entry to the head's root. */
bool ledger_path(Ledger *ledger, uint64_t number, GArray *path, GError **error);

/*
 * Writes `entries`, a list of encoded ones, and then makes `next`, brought up to them, the head.
 * Removes first whatever an earlier writer left past the head. The caller holds the write lock,
 * has refreshed under it, and has synced all that `next` names. True means all is on stable
 * storage; otherwise either head may be in force.
 */
bool ledger_append(Ledger *ledger, Slice entries, const Head *next, const Keys *keys,
                   GError **error);

void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)
