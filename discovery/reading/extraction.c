#include "discovery/reading/extraction.h"

#include "base/interrupt.h"
#include "base/spool.h"
#include "discovery/reading/unpack.h"

/* What took longer to read again is committed at once, for the next may take far longer. */
enum { SLOW_REREADING = G_USEC_PER_SEC / 10, HEAD_START = G_USEC_PER_SEC / 2 };

typedef struct {
    const ExtractionRun *run;
    Catalog *catalog;
    /* These are made when there is first something to read. */
    Writer *writer;
    Unpacker *unpacker;
} Follower;

static void follower_clear(Follower *follower)
{
    g_clear_pointer(&follower->unpacker, unpacker_free);
    g_clear_pointer(&follower->writer, writer_free);
    g_clear_pointer(&follower->catalog, catalog_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Follower, follower_clear)

static bool commit(Follower *follower, GError **error)
{
    if (!follower->writer || writer_waiting(follower->writer) == 0)
        return true;
    if (!writer_commit(follower->writer, NULL, error))
        return false;
    relay_signal(follower->run->extracted);
    return true;
}

static bool extract(Follower *follower, const GArray *work, GError **error)
{
    if (!follower->writer) {
        follower->writer = writer_open(follower->catalog, error);
        if (!follower->writer)
            return false;
        follower->unpacker =
            unpacker_new(follower->writer, follower->catalog, follower->run->options);
        unpacker_offer_texts(follower->unpacker, follower->run->texts);
    }

    /* What is done does not wait behind a large record, nor get lost with it to an interruption. */
    uint64_t bytes = assignments_size(work);
    int64_t start = g_get_monotonic_time();
    if ((bytes > SPOOL_MEMORY && !commit(follower, error)) ||
        !unpacker_run(follower->unpacker, work, error))
        return false;
    follower->run->progress->done += work->len;
    follower->run->progress->bytes_done += bytes;
    bool slow = follower->run->rework && g_get_monotonic_time() - start > SLOW_REREADING;
    return !(slow || writer_due(follower->writer)) || commit(follower, error);
}

static bool drain(Follower *follower, GError **error)
{
    const ExtractionRun *run = follower->run;
    if (!catalog_follow(follower->catalog, NULL, error))
        return false;
    while (!interrupt_requested()) {
        g_autoptr(GArray) work = run->backlog ? backlog_take(run->backlog, follower->catalog, error)
                                              : rework_take(run->rework, follower->catalog, error);
        if (!work)
            return false;
        if (work->len == 0)
            break;
        if (!extract(follower, work, error))
            return false;
    }
    return commit(follower, error) && interrupt_check(error);
}

/* A leftover may take minutes, so a crawl that brings only a change or two gets to end first. */
static void give_head_start(Relay *captured)
{
    int64_t end = g_get_monotonic_time() + HEAD_START;
    for (RelayState seen = relay_state(captured);
         !seen.closed && relay_wait_for(captured, seen, end - g_get_monotonic_time());)
        seen = relay_state(captured);
}

bool extraction_follow(const ExtractionRun *run, Archive *archive, GError **error)
{
    if (run->backlog && backlog_has_leftovers(run->backlog))
        give_head_start(run->captured);
    g_auto(Follower) follower = {run, .catalog = catalog_open_writable(archive, NULL, error)};
    while (follower.catalog) {
        RelayState seen = relay_state(run->captured);
        if (!drain(&follower, error))
            return false;
        if (seen.closed)
            return true;
        relay_wait(run->captured, seen);
    }
    return false;
}
