#include "archive/collected/provenance.h"
#include "archive/destroyed.h"
#include "base/text_tree.h"
#include "base/timestamp.h"
#include "base/wire.h"
#include "ingest/collect/replay_steps.h"
#include "policy/calendar.h"

/* A time service may step a sound clock back by a little. */
#define SLACK G_TIME_SPAN_HOUR

Replay *replay_new(Accounts *accounts, Bookmark *bookmark)
{
    Replay replay = {accounts,
                     bookmark,
                     catalog_archive(accounts->catalog),
                     .unchanged_bytes = g_string_new(NULL),
                     .waiters = g_array_new(false, false, sizeof(Waiter)),
                     .newest = text_tree_new(NULL),
                     .strings = g_string_chunk_new(64 * 1024),
                     .docket_bytes = g_string_new(NULL)};
    return g_memdup2(&replay, sizeof replay);
}

bool replay_fail_gap(const Bookmark *bookmark, uint64_t first, GError **error)
{
    return fail(error, FAULT_DAMAGED,
                "it starts at the collector's entry %" PRIu64 ", and those from %" PRIu64
                " on have not come; "
                "bring the pouches between, or run 'muniment hand-over --from %s' at the collector",
                first, bookmark->position, place_text(bookmark_place(bookmark)).text);
}

/* Takes the next off a list, without a look at its proof. */
static bool take_entry(Slice *entries, Entry *entry, Slice *bytes)
{
    if (!list_take(entries, bytes))
        return false;
    Wire first = {.rest = *bytes};
    return wire_next(&first) &&
           entry_decode(entry, *bytes, first.field == 1 ? first.number : 0, NULL);
}

static int64_t reached_so_far(const Bookmark *bookmark)
{
    return bookmark->last.cover ? bookmark->last.is.reached : DAY_FIRST_PLAUSIBLE * G_TIME_SPAN_DAY;
}

/* What the entries say without their details. */
typedef struct {
    uint64_t first;
    int64_t reached;
    NumberSet *destroyed;
} Survey;

static bool survey_entry(Survey *survey, const Entry *entry, GError **error)
{
    if (entry->action == ACTION_UNKNOWN)
        return fail(error, FAULT_FAILED,
                    "a newer Muniment has written to the collector (%.100s); install that here",
                    entry->action_name);
    survey->reached = MAX(survey->reached, MIN(entry->time, timestamp_now()));
    Destruction destruction;
    g_autoptr(NumberSet) records =
        entry->action == ACTION_DESTROYED &&
                message_decode(action_members(entry->action), entry->body, &destruction)
            ? numberset_decode(destruction.records, entry->number)
            : NULL;
    if (records)
        numberset_unite(survey->destroyed, records);
    return true;
}

/* Each must be under the checkpoint, and none left out. */
static bool check_entries(const Replay *replay, const Waybill *waybill, const Cover *cover,
                          Survey *survey, GError **error)
{
    uint64_t next = 0, position = replay->bookmark->position;
    for (Slice rest = waybill->entries, bytes; rest.size;) {
        Entry entry;
        bool opening = rest.size == waybill->entries.size;
        if (!take_entry(&rest, &entry, &bytes))
            return fail(error, FAULT_DAMAGED, "one of its entries is malformed");
        if (!cover_has(cover, entry.number, bytes))
            return fail(error, FAULT_DAMAGED,
                        "the collector's entry %" PRIu64 " is not the one that it signed",
                        entry.number);
        if (opening)
            next = survey->first = entry.number;
        if (survey->first > position)
            return replay_fail_gap(replay->bookmark, survey->first, error);
        if (next < waybill->end ? entry.number != next
                                : entry.number < next || entry.action != ACTION_EXTRACTED)
            break;
        if (entry.number >= position && entry.number < waybill->end &&
            !survey_entry(survey, &entry, error))
            return false;
        next = entry.number + 1;
        if (!rest.size && next >= waybill->end && survey->first < waybill->end)
            return true;
    }
    return fail(error, FAULT_DAMAGED, "the collector's entry %" PRIu64 " is left out", next);
}

/* The time of a clock that had fallen behind would start a retention period too soon. */
static void note_time(Replay *replay, const Entry *entry)
{
    bool behind = entry->time < replay->reached - SLACK;
    replay->occurred = behind ? (uint64_t)timestamp_now() : (uint64_t)MAX(entry_occurred(entry), 1);
    replay->reached = MAX(replay->reached, MIN(entry->time, timestamp_now()));
}

static bool read_docket(Replay *replay, const Entry *entry, Slice bytes, GError **error)
{
    Docket *docket = &replay->docket;
    *docket = (Docket){0};
    if (entry->detail.size && !pouch_take(replay->pouch, MESSAGE_MOST, replay->docket_bytes, error))
        return false;
    if (entry->detail.size &&
        !message_decode(DOCKET_MEMBERS, slice_of_buffer(replay->docket_bytes), docket))
        return fail(error, FAULT_DAMAGED, "it is malformed");
    if (action_is_public(entry->action) ? !entry->detail.size
                                        : docket->detail.size && !docket->erased)
        return original_decode(&replay->theirs, (Original){bytes, docket->detail}, entry->number,
                               error);
    if (docket->detail.size || !(docket->erased || docket->trouble ||
                                 (docket->passed && entry->action == ACTION_EXTRACTED)))
        return fail(error, FAULT_DAMAGED,
                    "the detail of the collector's entry %" PRIu64 " is left out", entry->number);
    replay->theirs.entry = *entry;
    return true;
}

static bool take_events(Replay *replay, const Waybill *waybill, GError **error)
{
    uint64_t position = replay->bookmark->position;
    Entry entry;
    for (Slice rest = waybill->entries, bytes; take_entry(&rest, &entry, &bytes);) {
        bool wanted = entry.number >= position && waybill->end > position;
        if (wanted)
            note_time(replay, &entry);
        if (!action_is_carried(entry.action))
            continue;
        if (!pace_check(replay->accounts->request->pace, error) ||
            !read_docket(replay, &entry, bytes, error) ||
            !(entry.action == ACTION_CAPTURED    ? replay_capture(replay, wanted, error)
              : entry.action == ACTION_EXTRACTED ? replay_reading(replay, wanted, error)
                                                 : !wanted || replay_crawl_event(replay, error)))
            return false;
    }
    for (unsigned i = 0; i < replay->waiters->len; i++) {
        const Waiter *waiter = &g_array_index(replay->waiters, Waiter, i);
        if (waiter->echo.action == ACTION_CAPTURED && !waiter->read)
            return fail(error, FAULT_DAMAGED,
                        "the reading of the collector's entry %" PRIu64 " is left out",
                        waiter->original);
    }
    return true;
}

static bool add_instalment(Replay *replay, const Preface *preface, const Waybill *waybill,
                           const Survey *survey, GError **error)
{
    const Bookmark *bookmark = replay->bookmark;
    const Source *source = replay->accounts->request->source.terms;
    g_autofree char *key = verifier_text(&bookmark->pinned);
    g_autoptr(GString) destroyed = g_string_new(NULL);
    numberset_encode(survey->destroyed, destroyed);
    Instalment instalment = {source->name,    source->starts->pdata[0], key,
                             preface->note,   bookmark->position,       waybill->end,
                             waybill->cover,  preface->issued,          preface->ready,
                             survey->reached, preface->removed,         slice_of_buffer(destroyed)};
    replay->instalment = writer_next(replay->accounts->writer);
    return writer_add_as(replay->accounts->writer, ACTION_COLLECTED,
                         bookmark->last.cover ? bookmark->last.event.entry.number : 0,
                         INSTALMENT_MEMBERS, &instalment, error);
}

static bool count(Replay *replay, CrawlSet set, uint64_t entry, GError **error)
{
    const CrawlRequest *request = replay->accounts->request;
    g_auto(Event) event = {0};
    bool erased = false;
    if (!accounts_count(replay->accounts, set, entry) || set != CRAWL_FAILED)
        return true;
    if (!archive_event_if_kept(replay->archive, entry, &event, &erased, error))
        return false;
    if (!erased)
        request->omitted(request->context, true, event.as.omission.path, event.as.omission.reason);
    return true;
}

static bool count_all(Replay *replay, uint64_t first, GError **error)
{
    Accounts *accounts = replay->accounts;
    const Tally *tally = &replay->tally;
    accounts->report->bytes += tally->bytes;
    accounts->report->vanished += tally->vanished;
    accounts->report->renamed += tally->renamed;
    accounts->report->barred += tally->barred;
    for (unsigned i = 0; i < replay->waiters->len; i++) {
        Echo echo = g_array_index(replay->waiters, Waiter, i).echo;
        CrawlSet set = echo.action == ACTION_CAPTURED   ? CRAWL_STORED
                       : echo.action == ACTION_EXCLUDED ? CRAWL_EXCLUDED
                       : echo.action == ACTION_FAILED   ? CRAWL_FAILED
                                                        : CRAWL_SETS;
        if (set != CRAWL_SETS && !count(replay, set, entry_settled(echo.entry, first), error))
            return false;
    }
    for (CrawlSet set = 0; set < CRAWL_SETS; set++)
        for (uint64_t entry = 0; numberset_next(tally->sets[set], &entry); entry++)
            if (!count(replay, set, entry, error))
                return false;
    return !tally->crawl_failed ||
           (accounts_omitted(accounts, true, accounts->request->source.terms->starts->pdata[0],
                             "a crawl at the collector has failed; 'muniment crawls' says why",
                             error) &&
            accounts_commit(accounts, NULL, error));
}

static void begin(Replay *replay, PouchReader *pouch)
{
    for (CrawlSet set = 0; set < CRAWL_SETS; set++)
        g_clear_pointer(&replay->tally.sets[set], numberset_free);
    if (replay->tally.reassigned)
        g_clear_pointer(&replay->custodians, custodians_free);
    replay->tally = (Tally){0};
    for (CrawlSet set = 0; pouch && set < CRAWL_SETS; set++)
        replay->tally.sets[set] = numberset_new();
    replay->pouch = pouch;
    replay->reached = reached_so_far(replay->bookmark);
    g_array_set_size(replay->waiters, 0);
    g_tree_remove_all(replay->newest);
    g_string_chunk_clear(replay->strings);
}

bool replay_take(Replay *replay, const Preface *preface, const Waybill *waybill, PouchReader *pouch,
                 GError **error)
{
    Accounts *accounts = replay->accounts;
    Bookmark *bookmark = replay->bookmark;
    begin(replay, pouch);
    g_autoptr(NumberSet) destroyed = numberset_new();
    Survey survey = {0, replay->reached, destroyed};
    g_autoptr(Cover) cover = cover_open(waybill->cover, &preface->checkpoint);
    if (!cover)
        return fail(error, FAULT_DAMAGED, "its hashes do not lead to its checkpoint");
    if (!check_entries(replay, waybill, cover, &survey, error))
        return false;
    if (waybill->end <= bookmark->position)
        return take_events(replay, waybill, error);
    if (!bookmark_check_extension(bookmark, preface, cover, error))
        return false;
    if (!add_instalment(replay, preface, waybill, &survey, error) ||
        !take_events(replay, waybill, error)) {
        accounts_discard(accounts);
        return false;
    }
    uint64_t first = 0;
    pace_note_headway(accounts->request->pace);
    return accounts_commit(accounts, &first, error) &&
           bookmark_advance(bookmark, entry_settled(replay->instalment, first), error) &&
           count_all(replay, first, error);
}

void replay_free(Replay *replay)
{
    begin(replay, NULL);
    for (CrawlSet set = 0; set < CRAWL_SETS; set++)
        g_clear_pointer(&replay->unchanged[set], numberset_free);
    g_clear_pointer(&replay->custodians, custodians_free);
    g_string_free(replay->unchanged_bytes, true);
    g_string_free(replay->docket_bytes, true);
    g_array_unref(replay->waiters);
    g_tree_unref(replay->newest);
    g_string_chunk_free(replay->strings);
    event_clear(&replay->theirs);
    g_free(replay);
}
