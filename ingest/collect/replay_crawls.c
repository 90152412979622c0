/* A collector's crawls, and all that they saw apart from new versions, become events here. */
#include "archive/space.h"
#include "ingest/collect/replay_steps.h"

static bool take_start(Replay *replay, GError **error)
{
    CrawlStart start = replay->theirs.as.crawl_start;
    const char *origin = replay->bookmark->pinned.name;
    g_autofree char *chain =
        start.collector ? g_strconcat(start.collector, "@", origin, NULL) : NULL;
    start.collector = chain ? chain : origin;
    start.defined = 0;
    return replay_add(replay, ACTION_CRAWL_STARTED, 0, &start, error);
}

static void renew(NumberSet **sets)
{
    for (CrawlSet set = 0; set < CRAWL_SETS; set++) {
        g_clear_pointer(&sets[set], numberset_free);
        sets[set] = numberset_new();
    }
}

/* A record that was not taken in counts as the omission that stands for it. */
static bool translate(Replay *replay, CrawlSet which, NumberSet **sets, GError **error)
{
    g_autoptr(NumberSet) theirs = crawl_end_set(&replay->theirs, which, error);
    for (uint64_t member = 0; theirs && numberset_next(theirs, &member); member++) {
        Echo echo;
        if (!replay_echo(replay, member, &echo, error) ||
            !replay_check_numbered(replay, echo.entry, error))
            return false;
        bool record = echo.action == ACTION_CAPTURED;
        if (record ? which > CRAWL_UNCHANGED
                   : echo.action != ACTION_EXCLUDED && echo.action != ACTION_FAILED)
            return fail(error, FAULT_DAMAGED,
                        "the collector's crawl %" PRIu64 " counts its entry %" PRIu64
                        ", which was never handed over",
                        replay->theirs.entry.subject, member);
        numberset_add(
            sets[record ? which : (echo.action == ACTION_FAILED ? CRAWL_FAILED : CRAWL_EXCLUDED)],
            echo.entry);
    }
    return theirs;
}

/* Crawl after crawl finds the same million documents unchanged. */
static bool translate_unchanged(Replay *replay, GError **error)
{
    Slice bytes = replay->theirs.as.crawl_end.sets[CRAWL_UNCHANGED];
    if (replay->unchanged[0] && slice_equal(bytes, slice_of_buffer(replay->unchanged_bytes)))
        return true;
    renew(replay->unchanged);
    buffer_append(g_string_truncate(replay->unchanged_bytes, 0), bytes);
    if (translate(replay, CRAWL_UNCHANGED, replay->unchanged, error))
        return true;
    g_clear_pointer(&replay->unchanged[0], numberset_free);
    return false;
}

static bool take_end(Replay *replay, GError **error)
{
    Echo start;
    if (!replay_echo(replay, replay->theirs.entry.subject, &start, error) ||
        !translate_unchanged(replay, error))
        return false;
    CrawlEnd end = replay->theirs.as.crawl_end;
    NumberSet *sets[CRAWL_SETS];
    GString *runs[CRAWL_SETS];
    for (CrawlSet set = 0; set < CRAWL_SETS; set++)
        sets[set] = numberset_copy(replay->unchanged[set]);
    bool done = true;
    for (CrawlSet set = 0; set < CRAWL_SETS; set++)
        done = done && (set == CRAWL_UNCHANGED || translate(replay, set, sets, error));
    for (CrawlSet set = 0; set < CRAWL_SETS; set++) {
        numberset_encode(sets[set], runs[set] = g_string_new(NULL));
        end.sets[set] = slice_of_buffer(runs[set]);

        /* What the crawl stored is counted as it arrives. */
        if (set != CRAWL_STORED)
            numberset_unite(replay->tally.sets[set], sets[set]);
        numberset_free(sets[set]);
    }
    replay->tally.crawl_failed |= g_str_equal(end.outcome, OUTCOME_FAILED);
    done = done && (start.action != ACTION_CRAWL_STARTED ||
                    replay_add(replay, ACTION_CRAWL_FINISHED, start.entry, &end, error));
    for (CrawlSet set = 0; set < CRAWL_SETS; set++)
        g_string_free(runs[set], true);
    return done;
}

static bool take_omission(Replay *replay, GError **error)
{
    Omission omission = replay->theirs.as.omission;
    g_autofree char *space = space_of_collector(omission.space, replay->bookmark->pinned.name);
    omission.space = space;
    return replay_crawl(replay, omission.crawl, &omission.crawl, error) &&
           replay_check_numbered(replay, omission.crawl, error) &&
           replay_add(replay, replay->theirs.entry.action, 0, &omission, error);
}

/* Where the record at the new path could not be had, the document must not count as gone. */
static bool take_observation(Replay *replay, uint64_t record, GError **error)
{
    Observation seen = replay->theirs.as.observation;
    Action action = replay->theirs.entry.action;
    Echo successor = {0};
    if (!replay_crawl(replay, seen.crawl, &seen.crawl, error) ||
        !replay_check_numbered(replay, seen.crawl, error) ||
        (action == ACTION_RENAMED && !replay_echo(replay, seen.successor, &successor, error)))
        return false;
    if (action == ACTION_RENAMED && successor.action != ACTION_CAPTURED &&
        successor.action != ACTION_EXCLUDED)
        return true;
    action = successor.action == ACTION_EXCLUDED ? ACTION_VANISHED : action;
    seen.successor = action == ACTION_RENAMED ? successor.entry : 0;
    replay->tally.renamed += action == ACTION_RENAMED;
    replay->tally.vanished += action == ACTION_VANISHED;
    return replay_add(replay, action, record, &seen, error);
}

/* A crawl whose start is lacking leaves its events to the one that takes them in. */
static bool take_lack(Replay *replay, uint64_t record, const char *lack, GError **error)
{
    Action action = replay->theirs.entry.action;
    if (replay->docket.erased &&
        (action == ACTION_CRAWL_STARTED || action == ACTION_CRAWL_FINISHED))
        return true;
    return replay_omit(replay,
                       replay->docket.erased && action == ACTION_EXCLUDED ? action : ACTION_FAILED,
                       record, lack, error);
}

bool replay_crawl_event(Replay *replay, GError **error)
{
    const Event *theirs = &replay->theirs;
    Action action = theirs->entry.action;
    bool of_record = (action >= ACTION_CHANGED && action <= ACTION_RENAMED) ||
                     action == ACTION_CUSTODIAN_CORRECTED;
    uint64_t record = 0;
    if (of_record &&
        !(replay_record(replay, theirs->entry.subject, &record, error) &&
          (action_is_public(action) || replay_unless_destroyed(replay, &record, error))))
        return false;
    if (of_record && !record)
        return true;
    g_autofree char *lack = replay_lack(replay);
    if (lack)
        return take_lack(replay, record, lack, error);
    switch (action) {
    case ACTION_CRAWL_STARTED:
        return take_start(replay, error);
    case ACTION_CRAWL_FINISHED:
        return take_end(replay, error);
    case ACTION_EXCLUDED:
    case ACTION_FAILED:
        return take_omission(replay, error);
    case ACTION_CUSTODIAN_CORRECTED:
    case ACTION_CUSTODIANS_MERGED:
        replay->tally.reassigned = true;
        return replay_add(replay, action, record, &theirs->as.reassignment, error);
    default:
        return take_observation(replay, record, error);
    }
}
