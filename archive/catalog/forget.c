/*
 * Takes destroyed records out of the catalog. A part loses its rows and their share of the totals
 * in one transaction. Links and standings stay, since they tell only what the ledger shows anyone.
 */
#include "archive/catalog/history.h"
#include "archive/catalog/parts.h"
#include "archive/catalog/records.h"
#include "base/file.h"

static bool has_version_beside(Catalog *catalog, uint64_t entry, bool later, bool *has,
                               GError **error)
{
    g_auto(Record) record = {0};
    while (entry && !record.entry)
        if (!history_step(catalog, &entry, later, error) ||
            !catalog_record(catalog, entry, &record, error))
            return false;
    *has = record.entry;
    return true;
}

static bool forget_record(Catalog *catalog, size_t part, uint64_t entry, GError **error)
{
    g_auto(Record) record = {0};
    if (!catalog_record(catalog, entry, &record, error))
        return false;
    if (!record.entry)
        return true;
    bool survives = false;
    g_autoptr(GArray) links = catalog_links(catalog, entry, error);
    if (!links || !has_version_beside(catalog, entry, true, &survives, error) ||
        (!survives && !has_version_beside(catalog, entry, false, &survives, error)))
        return false;
    catalog->totals.records--;
    catalog->totals.documents -= !survives;
    catalog->totals.bytes -= address_size(record.content);
    catalog->totals.extracted -= links_last(links, ACTION_EXTRACTED) != 0;
    g_auto(Statement) drop = catalog_select(catalog, part, "DELETE FROM records WHERE entry = ?");
    statement_bind_count(&drop, entry);
    return statement_run(&drop, error);
}

static bool forget_records(Catalog *catalog, size_t part, const NumberSet *records, GError **error)
{
    for (uint64_t entry = series_start(catalog->series, part);
         numberset_next(records, &entry) && catalog_part_of(catalog, entry) == part; entry++)
        if (!forget_record(catalog, part, entry, error))
            return false;
    return true;
}

static bool drop_rows(Catalog *catalog, size_t part, const char *sql, const NumberSet *set,
                      GError **error)
{
    g_auto(Statement) drop = catalog_select(catalog, part, sql);
    statement_bind_set(&drop, set);
    return statement_run(&drop, error);
}

static bool forget_gaps(Catalog *catalog, size_t part, const Destroyed *destroyed, GError **error)
{
    g_autoptr(NumberSet) erased = numberset_new();
    g_auto(Event) event = {0};
    g_auto(Statement) rows = catalog_select(catalog, part, "SELECT entry FROM gaps");
    while (statement_step(&rows)) {
        if (!archive_entry(catalog->archive, statement_count(&rows, 0), &event, error))
            return false;
        if (destroyed_erases(destroyed, &event.entry))
            numberset_add(erased, event.entry.number);
    }
    catalog->totals.gaps -= numberset_count(erased);
    return statement_finish(&rows, error) &&
           drop_rows(catalog, part, "DELETE FROM gaps WHERE has(?, entry)", erased, error);
}

static bool forget_in_part(Catalog *catalog, size_t part, const Destroyed *destroyed,
                           GError **error)
{
    static const char *const by_record[] = {
        "DELETE FROM documents WHERE has(?, record)",
        "DELETE FROM editions WHERE has(?, record)",
        "DELETE FROM reassignments WHERE has(?, record)",
        "DELETE FROM acts WHERE entry IN (SELECT entry FROM links WHERE has(?, subject))",
    };
    static const char *const by_entry[] = {
        "DELETE FROM omissions WHERE has(?, entry)",
        "DELETE FROM reassignments WHERE has(?, entry)",
        "DELETE FROM acts WHERE has(?, entry)",
    };
    Totals before = catalog->totals;
    bool done = forget_records(catalog, part, destroyed->records, error) &&
                documents_forget(catalog, part, destroyed, error) &&
                objects_forget(series_part(catalog->series, part), destroyed->records, error) &&
                cards_forget(catalog, part, destroyed, error) &&
                forget_gaps(catalog, part, destroyed, error);
    for (size_t i = 0; done && i < G_N_ELEMENTS(by_record); i++)
        done = drop_rows(catalog, part, by_record[i], destroyed->records, error);
    for (size_t i = 0; done && i < G_N_ELEMENTS(by_entry); i++)
        done = drop_rows(catalog, part, by_entry[i], destroyed->also, error);
    return done && catalog_save_totals(catalog, part, &before, error);
}

bool catalog_forget(Catalog *catalog, const Destroyed *destroyed, GError **error)
{
    for (size_t part = 0; part < catalog_parts(catalog); part++) {
        Database *database = series_part(catalog->series, part);
        if (!database_begin_erasure(database, error) ||
            !forget_in_part(catalog, part, destroyed, error) ||
            !database_commit_erasure(database, error)) {
            database_run(database, "ROLLBACK", NULL);
            return false;
        }
    }
    return true;
}

bool catalog_scrub(Catalog *catalog, GError **error)
{
    Archive *archive = catalog->archive;
    g_auto(Fd) lock = archive_lock(archive, LOCK_CATALOG, LOCK_BRIEF, error);
    bool done = lock >= 0 && series_refresh(catalog->series, error);
    for (size_t part = 0; done && part < catalog_parts(catalog); part++)
        done = database_scrub(series_part(catalog->series, part), archive->scratch, error);
    return done || catalog_advise_rebuild(error);
}
