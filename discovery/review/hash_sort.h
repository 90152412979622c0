/* Puts any number of hashes in order, in little memory. */
#pragma once
#include "archive/hash_list.h"

typedef struct HashSort HashSort;

/* `scratch`, the folder for what does not fit, is borrowed. */
HashSort *hash_sort_new(const char *scratch);

/* FAULT_REFUSED past a thousand million. */
bool hash_sort_add(HashSort *sort, const ListedHash *hash, GError **error);

/* Call it once, after the last is added. */
bool hash_sort_write(HashSort *sort, HashListWriter *list, GError **error);

void hash_sort_free(HashSort *sort);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HashSort, hash_sort_free)
