/* Lists the records from the index's columns, which is far quicker than from the catalog. */
#pragma once
#include "discovery/search/searcher.h"

/* Records come in any order. */
typedef struct {
    /* Its entry, source and custodian; and the rest, if it may lie in one of the folders. */
    RecordFunc *each;
    /* One that has the same source, folders and custodians, past and present, as the one before. */
    void (*again)(void *context, uint64_t record);
    void *context;
    const GPtrArray *folders;
} Roll;

/* Leaves `*called` false, having listed nothing, where the columns cannot tell all that. */
bool hold_roll_call(Searcher *searcher, const Roll *roll, bool *called, GError **error);
