#include "discovery/reading/backlog.h"

#include "archive/catalog/history.h"
#include "archive/catalog/records.h"
#include "base/spool.h"

/* Enough small records to keep a worker busy, and so few large ones that threads share them. */
enum { TAKE_RECORDS = 256, TAKE_BYTES = SPOOL_MEMORY };

struct Backlog {
    GMutex mutex;
    Progress *progress;
    uint64_t next;       /* from this entry on, no record has been handed out */
    NumberSet *leftover; /* the records that earlier runs have not extracted */
    uint64_t next_leftover;
    Totals start;
    uint64_t leftover_count, leftover_bytes;
};

typedef struct {
    Backlog *backlog;
    Catalog *catalog;
} Hunt;

/* What an earlier run left is near the end, and the totals say when all of it is found. */
static bool note_if_leftover(void *context, const Record *record, GError **error)
{
    Hunt *hunt = context;
    Backlog *backlog = hunt->backlog;
    if (backlog->leftover_count + backlog->start.extracted >= backlog->start.records)
        return false;
    g_autoptr(GArray) links = catalog_links(hunt->catalog, record->entry, error);
    if (links && !links_last(links, ACTION_EXTRACTED)) {
        numberset_add(backlog->leftover, record->entry);
        backlog->leftover_count++;
        backlog->leftover_bytes += address_size(record->content);
    }
    return links;
}

Backlog *backlog_new(Catalog *catalog, Progress *progress, GError **error)
{
    g_autoptr(Backlog) backlog = g_new(Backlog, 1);
    *backlog = (Backlog){.progress = progress,
                         .next = catalog_position(catalog),
                         .leftover = numberset_new(),
                         .start = *catalog_totals(catalog)};
    return catalog_each_record_backwards(catalog, note_if_leftover, &(Hunt){backlog, catalog},
                                         error)
               ? g_steal_pointer(&backlog)
               : NULL;
}

bool backlog_has_leftovers(const Backlog *backlog)
{
    return backlog->leftover_count > 0;
}

typedef struct {
    uint64_t *next;
    GArray *taken;
    uint64_t bytes;
} Taking;

static bool take_record(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    Taking *taking = context;
    taking->bytes += address_size(record->content);
    if (taking->taken->len == TAKE_RECORDS || (taking->taken->len && taking->bytes > TAKE_BYTES))
        return false;
    assignments_add(taking->taken, record, NULL, 0);
    *taking->next = record->entry + 1;
    return true;
}

static bool take_leftovers(Backlog *backlog, Catalog *catalog, GArray *taken, GError **error)
{
    Taking taking = {&backlog->next_leftover, taken, 0};
    g_auto(Record) record = {0};
    for (uint64_t entry = backlog->next_leftover; numberset_next(backlog->leftover, &entry);
         entry++) {
        if (!catalog_record(catalog, entry, &record, error))
            return false;
        if (record.entry && !take_record(&taking, &record, NULL))
            break;
    }
    return true;
}

GArray *backlog_take(Backlog *backlog, Catalog *catalog, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backlog->mutex);
    const Totals *now = catalog_totals(catalog);
    Progress *progress = backlog->progress;
    progress->total =
        MAX(progress->total, backlog->leftover_count + now->records - backlog->start.records);
    progress->bytes_total =
        MAX(progress->bytes_total, backlog->leftover_bytes + now->bytes - backlog->start.bytes);

    g_autoptr(GArray) taken = assignments_new();
    return catalog_each_record(catalog, backlog->next, take_record,
                               &(Taking){&backlog->next, taken, 0}, error) &&
                   (taken->len || take_leftovers(backlog, catalog, taken, error))
               ? g_steal_pointer(&taken)
               : NULL;
}

void backlog_close(Backlog *backlog)
{
    backlog->next = INT64_MAX;
}

void backlog_free(Backlog *backlog)
{
    g_mutex_clear(&backlog->mutex);
    numberset_free(backlog->leftover);
    g_free(backlog);
}
