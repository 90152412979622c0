#include "ingest/collect/loading.h"

#include "archive/catalog/history.h"
#include "archive/catalog/records.h"
#include "archive/destroyed.h"
#include "archive/media/offline.h"
#include "archive/references.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "ingest/collect/contents.h"

#include <inttypes.h>

/* As much as a crawl commits at a time. */
enum { ENTRIES_MOST = 4096, BYTES_MOST = 64 * 1000 * 1000 };

typedef struct {
    Catalog *catalog;
    uint64_t unread, ready;
} Hunt;

/* What is not yet read is near the end, and the totals say when all of it is found. */
static bool note_if_unread(void *context, const Record *record, GError **error)
{
    Hunt *hunt = context;
    uint64_t position = catalog_position(hunt->catalog);
    if (record->entry >= position)
        return true;
    g_autoptr(GArray) links = catalog_links(hunt->catalog, record->entry, error);
    bool read = false;
    for (unsigned i = 0; links && i < links->len; i++)
        read |= g_array_index(links, Link, i).action == ACTION_EXTRACTED &&
                g_array_index(links, Link, i).entry < position;
    hunt->ready = read ? hunt->ready : record->entry;
    hunt->unread -= !read;
    return links && hunt->unread;
}

bool loading_find_ready(Catalog *catalog, uint64_t *ready, GError **error)
{
    const Totals *totals = catalog_totals(catalog);
    Hunt hunt = {catalog, totals->records - MIN(totals->records, totals->extracted), 0};
    bool found =
        catalog_reach(catalog, &hunt.ready, error) &&
        (!hunt.unread || catalog_each_record_backwards(catalog, note_if_unread, &hunt, error));
    *ready = hunt.ready;
    return found;
}

typedef struct {
    Loading *loading;
    Catalog *catalog;
    Archive *archive;
    bool thorough;
    bool reassigns; /* it has a change of custodians */
    bool amid; /* a later reading goes on in the next entry, which must be in the same commit */
    GArray *readings;
    Event event, part;
} Planner;

static void planner_clear(Planner *planner)
{
    g_array_unref(planner->readings);
    event_clear(&planner->event);
    event_clear(&planner->part);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Planner, planner_clear)

static bool weigh_object(void *context, Slice address, GError **error)
{
    Planner *planner = context;
    g_autoptr(NumberSet) volumes = numberset_new();
    planner->loading->bytes += address_size(address);
    if (!offline_note(planner->archive, address, volumes))
        return !planner->thorough || store_check(planner->archive->store, address, error);
    g_autofree char *where = offline_text(planner->archive, volumes);
    return fail(error, FAULT_OFFLINE, "it is offline, in %s", where);
}

static bool weigh(Planner *planner, const Event *event, GError **error)
{
    planner->loading->bytes += event->detail_bytes->len;
    return event_each_object(planner->archive->store, event, (Sink){weigh_object, planner}, error);
}

/* A record goes with its first reading, so that the receiver never has to read it. */
static bool add_first_reading(Planner *planner, uint64_t record, GError **error)
{
    g_autoptr(GArray) links = catalog_links(planner->catalog, record, error);
    for (unsigned i = 0; links && i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        if (link->action != ACTION_EXTRACTED ||
            link->entry >= ledger_size(planner->archive->ledger))
            continue;
        if (!archive_event(planner->archive, link->entry, &planner->part, error) ||
            !weigh(planner, &planner->part, error))
            return false;
        if (planner->part.as.extraction.cause)
            break;
        g_array_append_val(planner->readings, link->entry);
        if (!planner->part.as.extraction.more)
            return true;
    }
    return links &&
           fail(error, FAULT_MISSING, "the index does not have its text; see 'muniment status'");
}

static bool counts_any_from(const Event *end, uint64_t first)
{
    for (CrawlSet which = 0; which < CRAWL_SETS; which++) {
        g_autoptr(NumberSet) set = crawl_end_set(end, which, NULL);
        if (set && numberset_next(set, &(uint64_t){first}))
            return true;
    }
    return false;
}

static bool retires_any_from(Slice retired, uint64_t first)
{
    for (Description old; description_take(&retired, &old);)
        if (old.entry >= first)
            return true;
    return false;
}

/* The receiver's entries get their numbers at its commit, so a detail can name only earlier ones.
 */
static bool must_wait(const Planner *planner)
{
    const Event *event = &planner->event;
    uint64_t first = planner->loading->first;
    switch (event->entry.action) {
    case ACTION_CAPTURED:
        return planner->reassigns || event->as.capture.crawl >= first ||
               (event->entry.precedes && event->entry.precedes >= first);
    case ACTION_CHANGED:
    case ACTION_VANISHED:
    case ACTION_RETURNED:
    case ACTION_RENAMED:
        return event->as.observation.crawl >= first;
    case ACTION_EXCLUDED:
    case ACTION_FAILED:
        return event->as.omission.crawl >= first;
    case ACTION_EXTRACTED:
        return retires_any_from(event->as.extraction.retired, first);
    case ACTION_CRAWL_FINISHED:
        return counts_any_from(event, first);
    default:
        return false;
    }
}

/* For the entry in hand. A failure may concern it alone. */
static bool examine(Planner *planner, bool *waits, GError **error)
{
    Event *event = &planner->event;
    Action action = event->entry.action;
    if (!archive_detail(planner->archive, event, error))
        return false;
    *waits = event->entry.number > planner->loading->first && must_wait(planner);
    planner->amid =
        action == ACTION_EXTRACTED && event->as.extraction.cause && event->as.extraction.more;
    planner->reassigns |=
        action == ACTION_CUSTODIAN_CORRECTED || action == ACTION_CUSTODIANS_MERGED;
    if (*waits || (action == ACTION_EXTRACTED && !event->as.extraction.cause))
        return true;
    return weigh(planner, event, error) &&
           (action != ACTION_CAPTURED || add_first_reading(planner, event->entry.number, error));
}

/* `ends` is set if the entry is not to go in this instalment. */
static bool consider(Planner *planner, uint64_t number, bool *ends, GError **error)
{
    Loading *loading = planner->loading;
    const Entry *entry = &planner->event.entry;
    bool erased = false;
    if (!interrupt_check(error) ||
        !archive_entry(planner->archive, number, &planner->event, error) ||
        !archive_erased(planner->archive, entry, &erased, error))
        return false;
    loading->bytes += planner->event.entry_bytes->len;
    planner->amid = false;
    unsigned readings = planner->readings->len;
    g_autoptr(GError) cause = NULL;
    if (erased || !action_is_carried(entry->action) || examine(planner, ends, &cause))
        return true;
    if (!store_fault_is_loss(cause) && !fault_is(cause, FAULT_OFFLINE))
        return fail_with(error, &cause);
    g_array_set_size(planner->readings, readings);
    *ends = !planner->thorough;
    if (planner->thorough)
        g_hash_table_insert(loading->troubles, GSIZE_TO_POINTER(number), g_strdup(cause->message));
    else if (entry->action == ACTION_CAPTURED)
        fault_set(&loading->obstacle, FAULT_FAILED, "%s: %s",
                  id_text((Id){entry->epoch, number, 0}).text, cause->message);
    else
        fault_set(&loading->obstacle, FAULT_FAILED, "entry %" PRIu64 ": %s", number,
                  cause->message);
    return true;
}

static bool has_room(const Planner *planner)
{
    const Loading *loading = planner->loading;
    return planner->amid || (loading->numbers->len + planner->readings->len < ENTRIES_MOST &&
                             loading->bytes < BYTES_MOST);
}

static int compare_entries(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

bool loading_plan(Loading *loading, Catalog *catalog, uint64_t ready, bool pass_over,
                  GError **error)
{
    g_auto(Planner) planner = {loading, catalog, catalog_archive(catalog), pass_over,
                               .readings = g_array_new(false, false, sizeof(uint64_t))};
    GArray *numbers = loading->numbers = g_array_new(false, false, sizeof(uint64_t));
    loading->troubles = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (loading->end = loading->first; loading->end < ready && has_room(&planner);
         loading->end++) {
        bool ends = false;
        if (!consider(&planner, loading->end, &ends, error))
            return false;
        if (ends)
            break;
        g_array_append_val(numbers, loading->end);
    }
    g_array_sort(planner.readings, compare_entries);
    for (unsigned i = 0; i < planner.readings->len; i++)
        if (g_array_index(planner.readings, uint64_t, i) >= loading->end)
            g_array_append_val(numbers, g_array_index(planner.readings, uint64_t, i));
    return true;
}

void loading_clear(Loading *loading)
{
    g_clear_pointer(&loading->numbers, g_array_unref);
    g_clear_pointer(&loading->troubles, g_hash_table_unref);
    g_clear_error(&loading->obstacle);
}
