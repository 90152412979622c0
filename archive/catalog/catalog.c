#include "archive/catalog/parts.h"

#include "archive/card.h"
#include "archive/catalog/instalments.h"
#include "archive/space.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"

#include <sys/stat.h>

enum {
    TRANSACTION_MOST = 16 * 1000 * 1000,
    ROW_OVERHEAD = 200, /* with its entry and twice its detail, more than an event's rows take */
};

/* Whatever the cap, so that its rows can be numbered in 32 bits. */
#define PART_MOST UINT64_C(50000000000)

static const SeriesLayout LAYOUT = {
    "catalog", 8,
    "CREATE TABLE totals(records, documents, bytes, extracted, last_extraction, gaps);"
    "INSERT INTO totals VALUES (0,0,0,0,0,0);"
    "CREATE TABLE gaps(entry INTEGER PRIMARY KEY);" RECORDS_SCHEMA DOCUMENTS_SCHEMA HISTORY_SCHEMA
        OBJECTS_SCHEMA CUSTODIANS_SCHEMA ACTS_SCHEMA EDITIONS_SCHEMA};

size_t catalog_part_of(const Catalog *catalog, uint64_t entry)
{
    size_t part = catalog_parts(catalog) - 1;
    while (series_start(catalog->series, part) > entry)
        part--;
    return part;
}

bool catalog_make_tables(Catalog *catalog, const char *const *tables, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        g_auto(Statement) create = catalog_change(catalog, tables[i]);
        if (!statement_run(&create, error))
            return false;
    }
    return true;
}

bool catalog_has_table(Catalog *catalog, size_t part, const char *name, bool *has, GError **error)
{
    g_auto(Statement) row =
        catalog_select(catalog, part, "SELECT 1 FROM sqlite_master WHERE name = CAST(? AS TEXT)");
    statement_bind_text(&row, name);
    *has = statement_step(&row);
    return statement_finish(&row, error);
}

bool catalog_advise_rebuild(GError **error)
{
    if (error && fault_is(*error, FAULT_DAMAGED) &&
        !g_str_has_prefix((*error)->message, REBUILD_ADVICE))
        g_prefix_error_literal(error, REBUILD_ADVICE);
    return false;
}

/* The ledger is read after the catalog, so it cannot honestly be the shorter. */
static bool refresh(Catalog *catalog, GError **error)
{
    if (!series_refresh(catalog->series, error) || !catalog_load_totals(catalog, error) ||
        !records_load_shifts(catalog, error))
        return catalog_advise_rebuild(error);
    return ledger_refresh(catalog->archive->ledger, error) &&
           archive_check_mark(catalog->archive, series_mark(catalog->series), error);
}

static Catalog *open_parts(Archive *archive, bool writable, GError **error)
{
    Series *series = series_open(archive->index, &LAYOUT, writable, error);
    if (!series) {
        catalog_advise_rebuild(error);
        return NULL;
    }
    Catalog *catalog = g_new(Catalog, 1);
    *catalog =
        (Catalog){.archive = archive,
                  .series = series,
                  .horizon = INT64_MAX,
                  .shifts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return catalog;
}

Catalog *catalog_open(Archive *archive, GError **error)
{
    g_autoptr(Catalog) catalog = open_parts(archive, false, error);
    if (catalog && catalog_parts(catalog) == 0) {
        fault_set(error, FAULT_DAMAGED, REBUILD_ADVICE "%s holds no catalog", archive->index);
        return NULL;
    }
    return catalog && refresh(catalog, error) ? g_steal_pointer(&catalog) : NULL;
}

Catalog *catalog_open_unchecked(Archive *archive)
{
    g_autoptr(Catalog) catalog = open_parts(archive, false, NULL);
    return catalog && catalog_parts(catalog) ? g_steal_pointer(&catalog) : NULL;
}

Catalog *catalog_open_writable(Archive *archive, Progress *progress, GError **error)
{
    g_autoptr(Catalog) catalog =
        archive_writable(archive, error) ? open_parts(archive, true, error) : NULL;
    return catalog && catalog_follow(catalog, progress, error) ? g_steal_pointer(&catalog) : NULL;
}

static bool take_gap(Catalog *catalog, const Entry *entry, GError **error)
{
    catalog->totals.gaps++;
    g_auto(Statement) insert = catalog_change(catalog, "INSERT INTO gaps VALUES (?)");
    statement_bind_count(&insert, entry->number);
    return statement_run(&insert, error) && documents_take_bare(catalog, entry, error);
}

/* Holds go by the directories' names for people, so a confined archive must know them all. */
static bool take_passed_over(Catalog *catalog, Event *event, bool erased, GError **error)
{
    return erased || catalog->outside_directory || event->entry.action != ACTION_CAPTURED ||
           (archive_detail(catalog->archive, event, error) && cards_take(catalog, event, error));
}

static bool take(Catalog *catalog, uint64_t number, Event *event, GError **error)
{
    const Entry *entry = &event->entry;
    bool erased = false;
    if (!archive_entry(catalog->archive, number, event, error) ||
        !archive_erased(catalog->archive, entry, &erased, error))
        return false;
    if (archive_passes_over(catalog->archive, entry))
        return take_passed_over(catalog, event, erased, error);
    catalog->outside_directory &= entry->action != ACTION_CRAWL_STARTED;

    /* A record's times are its collector's. The crawls' show whether this clock has fallen behind.
     */
    if (entry->action != ACTION_CRAWL_STARTED)
        event->entry.time = entry_occurred(entry);
    if (erased)
        return (documents_take_bare(catalog, entry, error) &&
                history_take_bare(catalog, entry, error) &&
                instalments_take(catalog, event, error)) ||
               catalog_advise_rebuild(error);
    g_autoptr(GError) cause = NULL;
    if (!archive_detail(catalog->archive, event, &cause))
        return store_fault_is_loss(cause) || fault_is(cause, FAULT_DESTROYED)
                   ? take_gap(catalog, entry, error)
                   : fail_with(error, &cause);
    if (entry->action == ACTION_CRAWL_STARTED)
        catalog->outside_directory = g_strcmp0(event->as.crawl_start.kind, DIRECTORY_KIND) != 0 &&
                                     g_strcmp0(event->as.crawl_start.kind, COLLECTOR_KIND) != 0;
    return (documents_take(catalog, event, error) && history_take(catalog, event, error) &&
            objects_take(catalog, event, error) && custodians_take(catalog, event, error) &&
            acts_take(catalog, event, error) && editions_take(catalog, event, error) &&
            cards_take(catalog, event, error) && instalments_take(catalog, event, error)) ||
           catalog_advise_rebuild(error);
}

/* A transaction adds an eighth of the cap, and may put every page of its part into the log. */
static bool make_room(Catalog *catalog, uint64_t cap, GError **error)
{
    if (catalog_parts(catalog) == 0)
        return true;
    Database *last = series_part(catalog->series, catalog_parts(catalog) - 1);
    uint64_t size = 0;
    if (!database_size(last, &size, error))
        return false;
    if (size > MIN(cap / 4, PART_MOST))
        return series_roll(catalog->series, error);
    g_autofree char *log = g_strconcat(database_path(last), "-wal", NULL);
    struct stat status;
    return stat(log, &status) < 0 || (uint64_t)status.st_size < cap / 8 ||
           database_flush(last, error);
}

static bool follow_one_transaction(Catalog *catalog, GError **error)
{
    Ledger *ledger = catalog->archive->ledger;
    uint64_t cap = ledger_head(ledger)->cap, position = catalog_position(catalog);
    if (!make_room(catalog, cap, error))
        return false;
    Database *last = series_begin(catalog->series, error);
    uint64_t filed = 0;
    if (!last || !database_run(last, "PRAGMA cache_size = -16000", error) ||
        !objects_last_row(last, &filed, error))
        return false;
    g_auto(Event) event = {0};
    Totals before = catalog->totals;
    uint64_t written = 0;
    for (; position < ledger_size(ledger) && written < MIN(cap / 8, TRANSACTION_MOST); position++) {
        if (!take(catalog, position, &event, error))
            return false;
        written += ROW_OVERHEAD + 2 * event.detail_bytes->len + event.entry_bytes->len;
    }
    Mark mark;
    return (objects_file(last, filed, error) || catalog_advise_rebuild(error)) &&
           catalog_save_totals(catalog, catalog_parts(catalog) - 1, &before, error) &&
           ledger_mark(ledger, position, &mark, error) &&
           series_commit(catalog->series, mark, error);
}

/* Done before the entries that lead up to it, whose erased details are then simply passed over. */
static bool forget_if_behind(Catalog *catalog, GError **error)
{
    if (catalog_parts(catalog) == 0 ||
        catalog_position(catalog) > ledger_head(catalog->archive->ledger)->destroyed)
        return true;
    const Destroyed *destroyed = archive_destroyed(catalog->archive, error);
    return destroyed &&
           (catalog_forget(catalog, destroyed, error) || catalog_advise_rebuild(error));
}

bool catalog_follow(Catalog *catalog, Progress *progress, GError **error)
{
    Archive *archive = catalog->archive;
    g_auto(Fd) lock = archive_lock(archive, LOCK_CATALOG, LOCK_BRIEF, error);
    if (lock < 0 || !refresh(catalog, error) || !archive_writable(archive, error) ||
        !forget_if_behind(catalog, error))
        return false;
    uint64_t start = catalog_position(catalog);
    while (catalog_position(catalog) < ledger_size(archive->ledger)) {
        if (progress) {
            progress->total = ledger_size(archive->ledger) - start;
            progress->done = catalog_position(catalog) - start;
            if (!interrupt_check(error))
                return false;
        }
        if (!follow_one_transaction(catalog, error)) {
            /* Others would wait for an open transaction until this catalog is freed. */
            if (catalog_parts(catalog))
                database_run(series_part(catalog->series, catalog_parts(catalog) - 1), "ROLLBACK",
                             NULL);
            return false;
        }
    }
    return true;
}

Archive *catalog_archive(const Catalog *catalog)
{
    return catalog->archive;
}

uint64_t catalog_position(const Catalog *catalog)
{
    return series_mark(catalog->series).position;
}

void catalog_set_horizon(Catalog *catalog, uint64_t position)
{
    catalog->horizon = position;
}

uint64_t catalog_horizon(const Catalog *catalog)
{
    return catalog->horizon;
}

/* Acts do not, since catalog_each_act reads those that were not taken in from the ledger. */
bool action_bears_on_records(Action action)
{
    switch (action) {
    case ACTION_CREATED:
    case ACTION_CRAWL_STARTED:
    case ACTION_CRAWL_FINISHED:
    case ACTION_EXCLUDED:
    case ACTION_FAILED:
    case ACTION_DISPOSAL_FINISHED:
    case ACTION_CAP_CHANGED:
    case ACTION_VOLUME_SEALED:
        return false;
    default:
        return !action_is_act(action);
    }
}

bool catalog_reach(Catalog *catalog, uint64_t *reach, GError **error)
{
    g_auto(Event) event = {0};
    for (*reach = catalog_position(catalog); *reach < ledger_size(catalog->archive->ledger);
         ++*reach) {
        if (!archive_entry(catalog->archive, *reach, &event, error))
            return false;
        if (action_bears_on_records(event.entry.action))
            break;
    }
    return true;
}

bool catalog_lags(Catalog *catalog, bool *lags, GError **error)
{
    uint64_t reach = 0;
    bool known = catalog_reach(catalog, &reach, error);
    *lags = reach < ledger_size(catalog->archive->ledger);
    return known;
}

bool catalog_check_current(Catalog *catalog, GError **error)
{
    bool lags = false;
    return catalog_lags(catalog, &lags, error) &&
           ((!lags && catalog->totals.gaps == 0) ||
            fail(error, FAULT_FAILED,
                 "this may not be all, since the index is not complete; see 'muniment status'"));
}

const Totals *catalog_totals(const Catalog *catalog)
{
    return &catalog->totals;
}

bool catalog_has_gap(Catalog *catalog, uint64_t entry, bool *has, GError **error)
{
    g_auto(Statement) row = catalog_select(catalog, catalog_part_of(catalog, entry),
                                           "SELECT 1 FROM gaps WHERE entry = ?");
    statement_bind_count(&row, entry);
    *has = statement_step(&row);
    return statement_finish(&row, error);
}

void catalog_free(Catalog *catalog)
{
    if (catalog->sharers) {
        catalog->sharers--;
        return;
    }
    series_free(catalog->series);
    g_hash_table_unref(catalog->shifts);
    g_free(catalog);
}
