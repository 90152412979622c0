/* The fields that a query can name. */
#pragma once
#include "discovery/query/hits.h"

typedef enum { VALUE_WORDS, VALUE_TIME, VALUE_SIZE, VALUE_NUMBER, VALUE_HASH } ValueKind;

typedef enum {
    HOME_POSTINGS, /* under the field's name */
    HOME_ITEM,     /* in the item's row */
    HOME_RECORD,   /* outside the index */
} FieldHome;

typedef struct {
    const char *name;
    ValueKind kind;
    FieldHome home;
    RecordField record_field;
    HashKind hash;
    Measure measure; /* of a time or a number in the row */
    bool opaque;     /* its values are pasted, so `= % & # ~` in them are only punctuation */
} Field;

/* What a query with no field searches. Ends with NULL. */
extern const char *const DEFAULT_FIELDS[];

/* In any letter case. FAULT_REFUSED, with a suggestion. */
const Field *field_find(const char *name, GError **error);

/*
 * Reads a time, size or number: alone, as `a..b` with either end open, or after one of
 * `> >= < <=`. Gives the values that pass, ends included. Else FAULT_REFUSED.
 */
bool field_read_range(const Field *field, const char *text, int64_t *low, int64_t *high,
                      GError **error);
