/*
 * What the files of the catalog share. Each part holds what the entries of its range of the ledger
 * say, and only a destruction changes it after; where parts speak of the same thing, the newest is
 * right.
 */
#pragma once
#include "archive/catalog/hash_tree.h"
#include "archive/catalog/records.h"
#include "archive/destroyed.h"

#define REBUILD_ADVICE "the index must be made again with 'muniment rebuild': "

struct Catalog {
    Archive *archive;
    Series *series;
    Totals totals;
    uint64_t horizon;
    GHashTable *shifts; /* a record to an array of the late captures that have raised its number */
    unsigned sharers;
    bool outside_directory; /* the last crawl that it has taken in is known to be of none */
};

/* Then it takes one more call to free it. */
static inline Catalog *catalog_share(Catalog *catalog)
{
    catalog->sharers++;
    return catalog;
}

static inline size_t catalog_parts(const Catalog *catalog)
{
    return series_count(catalog->series);
}

static inline Statement catalog_select(const Catalog *catalog, size_t part, const char *sql)
{
    return database_statement(series_part(catalog->series, part), sql);
}

/* While following, the last part is in a transaction. */
static inline Statement catalog_change(const Catalog *catalog, const char *sql)
{
    return catalog_select(catalog, catalog_parts(catalog) - 1, sql);
}

/* The part whose range holds an entry. */
size_t catalog_part_of(const Catalog *catalog, uint64_t entry);

/* A part may get some tables only when it first needs them, so that an older index needs no
 * rebuild. */
bool catalog_make_tables(Catalog *catalog, const char *const *tables, size_t count, GError **error);
bool catalog_has_table(Catalog *catalog, size_t part, const char *name, bool *has, GError **error);

/* Each part has its own share of the totals. Saving adds their change since `before` to one's. */
bool catalog_load_totals(Catalog *catalog, GError **error);
bool catalog_save_totals(Catalog *catalog, size_t part, const Totals *before, GError **error);

/* Takes what was destroyed out of every part. It may be repeated. Call between transactions. */
bool catalog_forget(Catalog *catalog, const Destroyed *destroyed, GError **error);

/* Each file's tables, and how it takes in an event, or a bare entry, which has no detail. */

#define RECORDS_SCHEMA                                                                             \
    "CREATE TABLE records(entry INTEGER PRIMARY KEY, epoch, captured, modified, version, "         \
    "space, path, source, custodian, content, properties, effective);"                             \
    "CREATE TABLE shifts(record, entry);"
bool records_take(Catalog *catalog, const Event *event, uint64_t version, GError **error);
bool records_load_shifts(Catalog *catalog, GError **error);

#define SELECT_RECORDS                                                                             \
    "SELECT entry, epoch, captured, modified, version, space, path, source, custodian, content, "  \
    "properties, effective FROM records "

/* Gives each row of such a statement. False if the listing is to end, with `cause` for a failure.
 */
bool records_list(const Catalog *catalog, Statement *rows, RecordFunc *each, void *context,
                  GError **cause);

/* Raises the numbers of the versions that a late capture comes before. */
bool records_shift(Catalog *catalog, const Entry *late, GError **error);

#define EDITIONS_SCHEMA                                                                            \
    "CREATE TABLE editions(document, version, record, rank, late, "                                \
    "PRIMARY KEY(document, version, record)) WITHOUT ROWID;"
bool editions_take(Catalog *catalog, const Event *event, GError **error);

#define DOCUMENTS_SCHEMA                                                                           \
    "CREATE TABLE documents(space, path, record, present, modified, mode, owner, owning_group, "   \
    "access, PRIMARY KEY(space, path)) WITHOUT ROWID;"                                             \
    "CREATE TABLE omissions(space, path, action, reason, entry, "                                  \
    "PRIMARY KEY(space, path, action, reason)) WITHOUT ROWID;"
bool documents_take(Catalog *catalog, const Event *event, GError **error);
bool documents_take_bare(Catalog *catalog, const Entry *entry, GError **error);
bool documents_forget(Catalog *catalog, size_t part, const Destroyed *destroyed, GError **error);

#define HISTORY_SCHEMA                                                                             \
    "CREATE TABLE links(subject, entry, action, time, other, back, "                               \
    "PRIMARY KEY(subject, entry, back)) WITHOUT ROWID;"                                            \
    "CREATE TABLE standings(entry, record, standing, time, effective, successor, "                 \
    "PRIMARY KEY(entry, record)) WITHOUT ROWID;"
bool history_take(Catalog *catalog, const Event *event, GError **error);
bool history_take_bare(Catalog *catalog, const Entry *entry, GError **error);

/* Puts a capture in its line: after `previous`, which may be 0, and before what it precedes. */
bool history_succeed(Catalog *catalog, uint64_t previous, const Entry *capture, int64_t effective,
                     GError **error);

#define OBJECTS_SCHEMA                                                                             \
    "CREATE TABLE objects(id INTEGER PRIMARY KEY, hash, record, reading, item, "                   \
    "address);" HASH_TREE_SCHEMA
bool objects_take(Catalog *catalog, const Event *event, GError **error);
bool objects_forget(Database *part, const NumberSet *records, GError **error);

/* New rows are found by their hashes only once they are filed, all those `after` one at a time. */
bool objects_last_row(Database *part, uint64_t *last, GError **error);
bool objects_file(Database *part, uint64_t after, GError **error);

#define CUSTODIANS_SCHEMA                                                                          \
    "CREATE TABLE reassignments(entry INTEGER PRIMARY KEY, record, former, custodian);"
bool custodians_take(Catalog *catalog, const Event *event, GError **error);

#define ACTS_SCHEMA                                                                                \
    "CREATE TABLE acts(entry INTEGER PRIMARY KEY, action, bytes, detail);"                         \
    "CREATE INDEX acts_by_action ON acts(action);"
bool acts_take(Catalog *catalog, const Event *event, GError **error);

bool cards_take(Catalog *catalog, const Event *event, GError **error);
bool cards_forget(Catalog *catalog, size_t part, const Destroyed *destroyed, GError **error);
