/* The index's rows as holds see them: the current ones, and those of readings since replaced. */
#pragma once
#include "discovery/search/searcher.h"

typedef struct {
    Searcher *searcher;
    const ItemSet *current;
    ItemSet *unsearchable; /* with replaced rows */
    ItemSet *misdated;     /* those of `examined` whose date cannot be true */
    ItemSet *examined;
    NumberSet *waiting; /* the records whose newest reading is not yet in the index */
    GArray *replaced;   /* of ReplacedRow */
    GError *failure;
} HoldRows;

/* With the rows that were replaced from the entry `since` on. It borrows the searcher. */
HoldRows *hold_rows_load(Searcher *searcher, uint64_t since, GError **error);

/* The functions below read the index. Their answers count only if this then succeeds. */
bool hold_rows_check(const HoldRows *rows, GError **error);

/* Those of the records whose newest reading is not in the index. `slots` has all their rows. */
NumberSet *hold_rows_unread(HoldRows *rows, const NumberSet *records, const ItemSet *slots);

/* Those of `among` that are or lie in one of the records; and the other way round. */
ItemSet *hold_rows_in(HoldRows *rows, const NumberSet *records, const ItemSet *among);
NumberSet *hold_rows_records(HoldRows *rows, const ItemSet *slots);

typedef struct {
    int64_t low, high;
    bool undated;            /* what has no date, or an absurd one, is within it */
    const ItemSet *replaced; /* the earlier readings that count, or NULL */
} DateRange;

/*
 * Those of `among` whose own date or whose family's is in the range. A container that was wholly
 * read goes by what is in it.
 */
ItemSet *hold_rows_dated(HoldRows *rows, const DateRange *range, const ItemSet *among);

/* Takes out of `slots` those whose own date or whose family's cannot be true. */
void hold_rows_drop_misdated(HoldRows *rows, ItemSet *slots);

void hold_rows_free(HoldRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HoldRows, hold_rows_free)
