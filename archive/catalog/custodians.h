/*
 * Whose each record is now. A record has the custodian that it was captured with until it is
 * corrected; a merger moves all records that have one name at that moment to another. Those
 * are its recorded names. A directory changes none of them, and tells which are one person's.
 */
#pragma once
#include "archive/catalog/records.h"

/* As of when it was loaded. */
typedef struct Custodians Custodians;

Custodians *custodians_load(Catalog *catalog, GError **error);

/* As recorded; NULL if it has none. Borrowed from one of the arguments. */
const char *custodians_of(const Custodians *custodians, const Record *record);

/* Whether the records between two entries that were captured under one name all have one now. */
bool custodians_move_alike(const Custodians *custodians, uint64_t first, uint64_t last);

/* Adds each that a move after `entry` took it from, and last custodians_of. Any may be NULL. */
void custodians_since(const Custodians *custodians, const Record *record, uint64_t entry,
                      GPtrArray *names);

/* The name for new records: `name`, unless it was merged away and no correction brought it back. */
const char *custodians_current_name(const Custodians *custodians, const char *name);

/* Adds to `entries` the mergers that have moved a record. */
void custodians_mergers_of(const Custodians *custodians, const Record *record, NumberSet *entries);

/* A record had this custodian, or with NULL none, before the entry `until`. */
typedef struct {
    const char *name;
    uint64_t until; /* UINT64_MAX for the present one */
} Tenure;

/* Replaces the contents of `tenures` with all of the record's, oldest first. */
void custodians_tenures(const Custodians *custodians, const Record *record, GArray *tenures);

/* `name`, and then each that mergers have led to it. Only the array is yours. */
GPtrArray *custodians_aliases(const Custodians *custodians, const char *name);

/* These go by the directories, and pass over a failure to read them until custodians_check. */

/* What the person with that name is called; else the name itself, which may be NULL. */
const char *custodians_person(const Custodians *custodians, const char *name);

static inline const char *custodians_person_of(const Custodians *custodians, const Record *record)
{
    return custodians_person(custodians, custodians_of(custodians, record));
}

/* Adds the other names that the person has had alone at some time after that entry. */
void custodians_add_joined(const Custodians *custodians, const char *name, uint64_t since,
                           GPtrArray *names);

/*
 * Adds each name that mergers have linked to one from the place `first` on, either way and in any
 * letter case; and to each of those, what custodians_add_joined and further mergers would.
 */
void custodians_add_linked(const Custodians *custodians, GPtrArray *names, unsigned first,
                           uint64_t since);

/* All that a record of `name` answers to, for a hold from that entry. Only the array is yours. */
GPtrArray *custodians_names_since(const Custodians *custodians, const char *name, uint64_t since);

struct Aliases *custodians_directory(const Custodians *custodians);

bool custodians_check(const Custodians *custodians, GError **error);

void custodians_free(Custodians *custodians);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Custodians, custodians_free)
