#include "ingest/collect/receiver.h"

#include "base/fault.h"
#include "base/notice.h"
#include "base/path.h"
#include "base/timestamp.h"
#include "base/url.h"
#include "ingest/collect/arrivals.h"
#include "ingest/collect/replay.h"

#include <inttypes.h>

/* By how much the collector's clock may differ from ours without a word. */
#define SKEW (5 * G_TIME_SPAN_MINUTE)

typedef struct {
    Accounts accounts;
    Bookmark bookmark;
    const Source *source;
    const char *address;
    Replay *replay;

    /* By the newest preface that holds. */
    int64_t issued;
    uint64_t ready, size;
    char *obstacle;
} Receiver;

static void receiver_clear(Receiver *receiver)
{
    g_clear_pointer(&receiver->replay, replay_free);
    bookmark_clear(&receiver->bookmark);
    accounts_clear(&receiver->accounts);
    g_free(receiver->obstacle);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Receiver, receiver_clear)

static bool begin(Receiver *receiver, GError **error)
{
    return receiver->accounts.report->id.entry ||
           accounts_start(&receiver->accounts,
                          (CrawlStart){.address = receiver->address, .mode = MODE_INCREMENTAL},
                          error);
}

/* The collector logs each request, so there is always some entry that is new. */
static bool is_idle(const Preface *preface, const Waybill *waybill, uint64_t position)
{
    uint64_t number = preface->first;
    Entry entry;
    for (Slice rest = waybill->entries, bytes; list_take(&rest, &bytes); number++)
        if (!entry_decode(&entry, bytes, number, NULL) || entry.action != ACTION_ACCESSED)
            return false;
    return preface->first == position && number == preface->ready;
}

static bool take_instalments(Receiver *receiver, Arrival *arrival, GError **error)
{
    const CrawlRequest *request = receiver->accounts.request;
    const Preface *preface = &arrival->preface;
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (;;) {
        Waybill waybill;
        if (!pace_check_between(request->pace, error) ||
            !pouch_take(arrival->pouch, MESSAGE_MOST, bytes, error))
            return false;
        if (!message_decode(WAYBILL_MEMBERS, slice_of_buffer(bytes), &waybill))
            return fail(error, FAULT_DAMAGED, "it is malformed");
        if (!waybill.entries.size) {
            g_free(receiver->obstacle);
            receiver->obstacle = g_strdup(waybill.obstacle);
            return true;
        }
        if (request->scheduled && is_idle(preface, &waybill, receiver->bookmark.position)) {
            receiver->ready = receiver->size = receiver->bookmark.position;
            return true;
        }
        if (!begin(receiver, error) ||
            !replay_take(receiver->replay, preface, &waybill, arrival->pouch, error))
            return false;
    }
}

/* `live` is as for bookmark_judge. Such a one starts too late only if the bookmark has gone back.
 */
static bool take_pouch(Receiver *receiver, Arrival *arrival, bool live, GError **error)
{
    Bookmark *bookmark = &receiver->bookmark;
    Preface *preface = &arrival->preface;
    bool old = false;
    if (!bookmark_judge(bookmark, preface, live, &old, error))
        return false;
    if (old)
        return true;
    if (live || preface->checkpoint.size >= receiver->size || bookmark->rewound) {
        receiver->issued = preface->issued;
        receiver->ready = preface->ready;
        receiver->size = preface->checkpoint.size;
    }
    if (preface->ready <= bookmark->position)
        return true;
    if (preface->first > bookmark->position)
        return (live && bookmark->rewound) || replay_fail_gap(bookmark, preface->first, error);
    return take_instalments(receiver, arrival, error);
}

static bool take_from_server(Receiver *receiver, Agent *agent, GError **error)
{
    Bookmark *bookmark = &receiver->bookmark;
    Accounts *accounts = &receiver->accounts;

    /* What the collector gains meanwhile is for the next crawl. */
    for (uint64_t goal = UINT64_MAX; bookmark->position < goal && !receiver->obstacle;
         goal = MIN(goal, receiver->ready)) {
        g_auto(Arrival) arrival = {0};
        uint64_t before = bookmark->position;
        int64_t asked = timestamp_now();
        if (!arrival_fetch(&arrival, receiver->source, agent,
                           catalog_archive(accounts->catalog)->keys, bookmark_place(bookmark),
                           error))
            return false;
        int64_t issued = arrival.preface.issued;
        if (issued < asked - SKEW || issued > timestamp_now() + SKEW)
            g_snprintf(accounts->report->note, sizeof accounts->report->note,
                       "the collector's clock says %s, and its records' periods go by it",
                       timestamp_text(issued).text);
        if (!take_pouch(receiver, &arrival, true, error))
            return false;
        if (bookmark->position == before)
            return true;
        if (bookmark->position >= goal && bookmark->position < receiver->ready)
            receiver->ready = receiver->size = bookmark->position;
    }
    return true;
}

/* One that is damaged holds up no other, which may have the same entries. */
static bool take_from_folder(Receiver *receiver, GError **error)
{
    Accounts *accounts = &receiver->accounts;
    g_autoptr(GPtrArray) paths = arrivals_list(receiver->address, &receiver->bookmark, error);
    g_autoptr(GError) first = NULL;
    if (paths && !paths->len && !receiver->bookmark.last.cover)
        return fail(error, FAULT_FAILED,
                    "it holds no pouch; 'muniment hand-over' writes them at the collector");
    for (unsigned i = 0; paths && i < paths->len; i++) {
        g_auto(Arrival) arrival = {0};
        g_autoptr(GError) cause = NULL;
        if (arrival_open(&arrival, paths->pdata[i], catalog_archive(accounts->catalog)->keys,
                         &cause) &&
            take_pouch(receiver, &arrival, false, &cause))
            continue;
        if (fault_is(cause, FAULT_INTERRUPTED) || accounts->broken)
            return fail_with(error, &cause);
        if (!first)
            g_propagate_prefixed_error(&first, g_steal_pointer(&cause),
                                       "%s: ", path_name(paths->pdata[i]));
    }
    return first ? fail_with(error, &first) : paths != NULL;
}

static bool check_whole(Receiver *receiver, GError **error)
{
    const Bookmark *bookmark = &receiver->bookmark;
    CrawlReport *report = receiver->accounts.report;
    if (bookmark->position < receiver->ready && receiver->obstacle)
        return fail(
            error, FAULT_FAILED,
            "the collector can give nothing past %s; mend that there, or have it passed over",
            receiver->obstacle);
    if (bookmark->position < receiver->ready)
        return fail(error, FAULT_FAILED,
                    "the collector's entries from %" PRIu64 " up to %" PRIu64
                    " have not come; bring the pouches that follow, or run 'muniment hand-over "
                    "--from %s' there",
                    bookmark->position, receiver->ready, place_text(bookmark_place(bookmark)).text);
    report->as_of = MIN(receiver->issued, timestamp_now());
    if (receiver->ready < receiver->size)
        g_snprintf(report->note, sizeof report->note,
                   "the collector has records that it has not yet read, which come with a later "
                   "hand-over");
    if (*report->note)
        notice("%s: %s", receiver->source->name, report->note);
    return true;
}

static bool take_all(Receiver *receiver, Agent *agent, GError **error)
{
    Bookmark *bookmark = &receiver->bookmark;
    if (!bookmark_load(bookmark, receiver->accounts.catalog, receiver->source->public_key, error))
        return false;
    receiver->replay = replay_new(&receiver->accounts, bookmark);
    if (bookmark->last.cover) {
        receiver->issued = bookmark->last.is.issued;
        receiver->ready = receiver->size = bookmark->last.is.ready;
    }
    if ((url_has_scheme(receiver->address) ? take_from_server(receiver, agent, error)
                                           : take_from_folder(receiver, error)) &&
        check_whole(receiver, error))
        return true;
    if (error && !fault_is(*error, FAULT_INTERRUPTED))
        fault_recast(error, FAULT_FAILED, "%s: ", receiver->address);
    return false;
}

bool receiver_run(Catalog *catalog, const CrawlRequest *request, CrawlReport *report,
                  GError **error)
{
    const Source *source = request->source.terms;
    g_auto(Receiver) receiver = {.source = source, .address = source->starts->pdata[0]};
    accounts_init(&receiver.accounts, catalog, request, report);
    receiver.accounts.revisits = true;
    report->full = request->full;
    g_autoptr(Agent) agent =
        agent_new(source, request->pace, catalog_archive(catalog)->scratch, request->pages);
    g_autoptr(GError) cause = NULL;
    if ((!request->scheduled && !begin(&receiver, error)) ||
        (!take_all(&receiver, agent, &cause) && !receiver.accounts.broken &&
         !begin(&receiver, error)))
        return false;
    report->waiting = fault_is(cause, FAULT_INTERRUPTED);
    g_autoptr(Json) hosts = agent_traffic(agent, &report->requests);
    g_autofree char *traffic = json_array_size(hosts) ? json_text(hosts, false) : NULL;
    return accounts_conclude(&receiver.accounts, &cause, traffic, error);
}

static bool probe_server(Bookmark *bookmark, const Source *source, uint64_t *ready, GError **error)
{
    Archive *archive = catalog_archive(bookmark->catalog);
    g_autoptr(Pace) pace = pace_new(source, NULL, false);
    g_autoptr(Agent) agent = agent_new(source, pace, archive->scratch, (PageReader){0});
    g_auto(Arrival) arrival = {0};
    bool holds = arrival_fetch(&arrival, source, agent, archive->keys,
                               (Place){INT64_MAX, bookmark->accepted.size}, error) &&
                 bookmark_judge(bookmark, &arrival.preface, true, &(bool){false}, error);
    *ready = arrival.preface.ready;
    return holds;
}

static bool probe_folder(Bookmark *bookmark, const char *address, uint64_t *ready, GError **error)
{
    g_autoptr(GPtrArray) paths = arrivals_list(address, bookmark, error);
    bool joins = false;
    for (unsigned i = 0; paths && i < paths->len; i++) {
        g_auto(Arrival) arrival = {0};
        const Preface *preface = &arrival.preface;
        bool old = false;
        if (!arrival_open(&arrival, paths->pdata[i], catalog_archive(bookmark->catalog)->keys,
                          error) ||
            !bookmark_judge(bookmark, &arrival.preface, false, &old, error) ||
            (!old && !joins && preface->first > bookmark->position &&
             !replay_fail_gap(bookmark, preface->first, error)))
            return fail_as(error, FAULT_FAILED, "%s: ", path_name(paths->pdata[i]));
        joins |= !old;
        *ready = old ? *ready : MAX(*ready, preface->ready);
    }
    return paths;
}

char *receiver_probe(Archive *archive, const Source *source, GError **error)
{
    const char *address = source->starts->pdata[0];
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    g_auto(Bookmark) bookmark = {0};
    uint64_t ready = 0;
    if (!catalog || !bookmark_load(&bookmark, catalog, source->public_key, error) ||
        !(url_has_scheme(address) ? probe_server(&bookmark, source, &ready, error)
                                  : probe_folder(&bookmark, address, &ready, error)))
        return NULL;
    return g_strdup_printf("the collector %s, taken in up to the place %s; %" PRIu64
                           " more of its entries are at hand",
                           bookmark.pinned.name, place_text(bookmark_place(&bookmark)).text,
                           ready - MIN(ready, bookmark.position));
}
