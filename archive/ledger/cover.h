/*
 * A cover: nodes of a ledger's tree that hold each entry once between them. It proves many entries
 * at a time, and that the ledger extends itself at each place where two of its nodes meet.
 */
#pragma once
#include "archive/ledger/ledger.h"

/* Appends the head's smallest cover that has these entries as leaves. They are in ascending order.
 */
bool cover_make(Ledger *ledger, const GArray *numbers, GString *out, GError **error);

typedef struct Cover Cover;

/* NULL unless the bytes are a cover that leads to the checkpoint. */
Cover *cover_open(Slice bytes, const Checkpoint *checkpoint);

/* The root over the first `size` entries. False if no node ends there. */
bool cover_root(const Cover *cover, uint64_t size, Digest *root);

/* Whether these are the bytes of one of its leaves. */
bool cover_has(const Cover *cover, uint64_t number, Slice entry);

/* For such a leaf: appends to `path` the hashes that lead from it to the root. */
void cover_path(const Cover *cover, uint64_t number, GArray *path);

void cover_free(Cover *cover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cover, cover_free)
