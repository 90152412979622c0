/*
 * Rows are never changed, so an item that is read again gets a new row and its old one is retired.
 * The shard that takes the new row lists the old one, by shard and place, in the same commit.
 */
#pragma once
#include "discovery/index/shard.h"

/* Finds rows for the writer of a series, which it borrows. */
typedef struct Retirer Retirer;

Retirer *retirer_new(const Series *series);

/* Retires the row that `entry` gave item `number`, if there is one. `last` is being written. */
bool retirer_add(Retirer *retirer, Shard *last, uint64_t entry, uint64_t number, GError **error);

/* Writes what was added, in the transaction of `last`. */
bool retirer_flush(Retirer *retirer, Shard *last, GError **error);

void retirer_free(Retirer *retirer);

/* Gives each of an array of Shard its retired rows. */
bool shards_load_retired(const GPtrArray *shards, GError **error);
