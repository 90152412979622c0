/* The properties that sources give their records, as fields. */
#pragma once
#include "discovery/search/facts.h"

/* A value that is not of the field's type is counted in one of the scope's warnings. */
FactReader properties_read;

/* Warns if no record has any property of the field, which is then likely misspelt. */
bool properties_check(Scope *scope, const Field *field, GError **error);

typedef struct PropertyReader PropertyReader;
void property_reader_free(PropertyReader *reader);

typedef struct {
    char *name; /* as first met */
    char *key;  /* as property_key gives it */
    uint64_t records;
    uint64_t last; /* the newest of those */
} PropertyCount;

/* Of PropertyCount, in the order of their keys. */
GArray *properties_count(Searcher *searcher, GError **error);
