/*
 * Rows are never changed, so an item that is read again gets a new row and its old one is retired.
 * The shard that takes the new row lists the old one, by shard and place, in the same commit.
 */
#pragma once
#include "discovery/index/shard.h"

typedef struct {
    uint64_t entry, number;
} RowName;

/* Finds rows for the writer of a series, which it borrows. */
typedef struct Retirer Retirer;

Retirer *retirer_new(const Series *series);

/*
 * Notes that the entry `by` retires the row that an earlier one gave an item, if there is such a
 * row. `last` is being written.
 */
bool retirer_add(Retirer *retirer, Shard *last, uint64_t by, RowName row, GError **error);

/* Writes what was added, in the transaction of `last`. */
bool retirer_flush(Retirer *retirer, Shard *last, GError **error);

void retirer_free(Retirer *retirer);

/*
 * Takes out of `slots` the rows that entries before `position` retired, and gives how many of those
 * were exceptions. `shards` is an array of Shard.
 */
bool retired_remove(const GPtrArray *shards, uint64_t position, ItemSet *slots,
                    uint64_t *exceptions, GError **error);
