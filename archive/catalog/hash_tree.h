/*
 * Finds rows of a part's `objects` by hash. In a B-tree each new hash would cost a page, read and
 * written twice, once the table outgrows the cache. Here hashes gather in a node until it fills a
 * page, and then move to its sixteen children together, so that many share each write.
 */
#pragma once
#include "base/database.h"

#define HASH_TREE_SCHEMA "CREATE TABLE hash_tree(node INTEGER PRIMARY KEY, divided, data BLOB);"

typedef enum { HASH_ROW_OBJECT, HASH_ROW_READING, HASH_ROWS } HashRow;

typedef struct {
    uint64_t hash;
    uint32_t rows[HASH_ROWS]; /* 0 for none */
} HashLeads;

/* Takes an array of HashLeads, which it reorders. Their rows are higher than any in the tree. */
bool hash_tree_add(Database *database, GArray *leads, GError **error);

/* The highest such row that was added for `hash`, or 0. */
bool hash_tree_find(Database *database, uint64_t hash, HashRow kind, uint32_t *row, GError **error);

bool hash_tree_empty(Database *database, GError **error);
