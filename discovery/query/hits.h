/* Runs a query over the index. */
#pragma once
#include "base/numberset.h"
#include "discovery/index/index.h"
#include "discovery/query/query.h"

/* What belongs to a whole record or can change, and so is kept outside the postings. */
typedef enum {
    RECORD_CUSTODIAN, /* words */
    RECORD_SOURCE,    /* words */
    RECORD_VERSION,   /* a number */
    RECORD_CAPTURED,  /* a time */
    RECORD_MODIFIED,  /* a time */
} RecordField;

/* One condition of a query on such a field. */
typedef struct RecordTest RecordTest;

RecordField record_test_field(const RecordTest *test);

/* For a field of words: whether a record with this value passes. */
bool record_test_text(const RecordTest *test, const char *value);

/* For a number or a time: the values that pass, ends included. */
void record_test_range(const RecordTest *test, int64_t *low, int64_t *high);

typedef struct {
    const NumberSet *records; /* only these records' items; NULL for all */
    /* Adds the records that pass `test` to `passing`. Called once a test, on the caller's thread.
     */
    bool (*select)(void *context, const RecordTest *test, NumberSet *passing, GError **error);
    void *context;
} Scope;

typedef struct {
    uint64_t hits;
    uint64_t items;        /* in scope */
    uint64_t unsearchable; /* of those, the ones with a reason */
} Tally;

/* Gives every hit to `each`, in the order indexed, on the caller's thread. NULL only counts. */
bool hits_find(Index *index, const Query *query, const Scope *scope, ItemFunc *each, void *context,
               Tally *tally, GError **error);
