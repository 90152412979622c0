#include "discovery/extraction.h"

#include "base/interrupt.h"
#include "base/spool.h"
#include "discovery/unpack.h"

typedef struct {
    ExtractionRun *run;
    Catalog *catalog;
    /* These are made when there is first something to read. */
    Writer *writer;
    Unpacker *unpacker;
    uint64_t exceptions; /* of the unpacker's, those already passed on */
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
    follower->run->exceptions += unpacker_exceptions(follower->unpacker) - follower->exceptions;
    follower->exceptions = unpacker_exceptions(follower->unpacker);
    relay_signal(follower->run->extracted);
    return true;
}

static uint64_t bytes_of(const GArray *records)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < records->len; i++) {
        Address address;
        if (address_parse(&address, slice_of_buffer(g_array_index(records, Unread, i).content),
                          NULL))
            bytes += address.size;
    }
    return bytes;
}

static bool extract(Follower *follower, const GArray *records, GError **error)
{
    if (!follower->writer) {
        follower->writer = writer_open(follower->catalog, error);
        if (!follower->writer)
            return false;
        follower->unpacker =
            unpacker_new(follower->writer, follower->catalog, follower->run->settings);
    }

    /* What is done does not wait behind a large record, nor get lost with it to an interruption. */
    uint64_t bytes = bytes_of(records);
    if ((bytes > SPOOL_MEMORY && !commit(follower, error)) ||
        !unpacker_run(follower->unpacker, records, error))
        return false;
    follower->run->progress->done += records->len;
    follower->run->progress->bytes_done += bytes;
    return !writer_due(follower->writer) || commit(follower, error);
}

static bool drain(Follower *follower, GError **error)
{
    if (!catalog_follow(follower->catalog, NULL, error))
        return false;
    while (!interrupt_requested()) {
        g_autoptr(GArray) records = backlog_take(follower->run->backlog, follower->catalog, error);
        if (!records)
            return false;
        if (records->len == 0)
            break;
        if (!extract(follower, records, error))
            return false;
    }
    return commit(follower, error) && interrupt_check(error);
}

bool extraction_follow(ExtractionRun *run, Archive *archive, GError **error)
{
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
