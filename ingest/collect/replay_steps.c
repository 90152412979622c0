#include "ingest/collect/replay_steps.h"

#include "archive/destroyed.h"

static int compare_waiters(const void *a, const void *b)
{
    uint64_t left = ((const Waiter *)a)->original, right = ((const Waiter *)b)->original;
    return (left > right) - (left < right);
}

Waiter *replay_waiter(const Replay *replay, uint64_t original)
{
    unsigned place = 0;
    return g_array_binary_search(replay->waiters, &(Waiter){.original = original}, compare_waiters,
                                 &place)
               ? &g_array_index(replay->waiters, Waiter, place)
               : NULL;
}

bool replay_echo(const Replay *replay, uint64_t original, Echo *echo, GError **error)
{
    const Waiter *waiter = replay_waiter(replay, original);
    *echo = waiter ? waiter->echo : (Echo){0};
    return waiter || !original || bookmark_echo(replay->bookmark, original, echo, error);
}

bool replay_record(const Replay *replay, uint64_t original, uint64_t *record, GError **error)
{
    Echo echo;
    bool found = replay_echo(replay, original, &echo, error);
    *record = echo.action == ACTION_CAPTURED ? echo.entry : 0;
    return found;
}

bool replay_unless_destroyed(const Replay *replay, uint64_t *record, GError **error)
{
    const Destroyed *destroyed = archive_destroyed(replay->archive, error);
    if (destroyed && !(*record & ENTRY_WAITING) && numberset_has(destroyed->records, *record))
        *record = 0;
    return destroyed;
}

bool replay_check_numbered(const Replay *replay, uint64_t entry, GError **error)
{
    return !(entry & ENTRY_WAITING) ||
           fail(error, FAULT_DAMAGED,
                "the collector's entry %" PRIu64 " names one of its own instalment",
                replay->theirs.entry.number);
}

bool replay_crawl(const Replay *replay, uint64_t original, uint64_t *crawl, GError **error)
{
    Echo echo;
    if (!replay_echo(replay, original, &echo, error))
        return false;
    *crawl = echo.action == ACTION_CRAWL_STARTED ? echo.entry : replay->accounts->report->id.entry;
    return true;
}

bool replay_add(Replay *replay, Action action, uint64_t subject, const void *message,
                GError **error)
{
    Accounts *accounts = replay->accounts;
    const Event *theirs = &replay->theirs;
    Entry entry = {.action = action,
                   .subject = subject,
                   .instalment = replay->instalment,
                   .original = theirs->entry.number,
                   .occurred = replay->occurred};
    Waiter waiter = {entry.original, .echo = {writer_next(accounts->writer), action}};
    g_array_append_val(replay->waiters, waiter);
    Original original = {0};
    if (action == theirs->entry.action && replay->docket.detail.size)
        original = (Original){slice_of_buffer(theirs->entry_bytes), replay->docket.detail};
    accounts->broken = !writer_add_collected(accounts->writer, entry, message, original, error);
    return !accounts->broken;
}

bool replay_omit(Replay *replay, Action action, uint64_t record, const char *reason, GError **error)
{
    Accounts *accounts = replay->accounts;
    const Entry *entry = &replay->theirs.entry;
    g_auto(Record) known = {0};
    if (record && !(record & ENTRY_WAITING) &&
        !catalog_record(accounts->catalog, record, &known, error))
        return false;
    uint64_t about =
        entry->action == ACTION_CAPTURED || !entry->subject ? entry->number : entry->subject;
    g_autofree char *name = g_strconcat(id_text((Id){entry->epoch, about, 0}).text, " at ",
                                        accounts->request->name, NULL);

    /* A failure in the record's own space hides it from employees, whose rights may have changed.
     */
    const char *space = known.entry && action == ACTION_FAILED ? known.space : accounts->space;
    Omission omission = {accounts->report->id.entry, space, known.entry ? known.path : name,
                         reason};
    return replay_add(replay, action, 0, &omission, error);
}

char *replay_lack(const Replay *replay)
{
    const Docket *docket = &replay->docket;
    const char *what = replay->theirs.entry.action == ACTION_CAPTURED
                           ? "a version of it"
                           : "what it had recorded of it";
    if (docket->erased)
        return g_strdup_printf("the collector destroyed %s before that was handed over", what);
    return docket->trouble
               ? g_strdup_printf("the collector could not hand over %s: %s", what, docket->trouble)
               : NULL;
}

Spool *replay_receive(Replay *replay, Slice address, Blob *blob, GError **error)
{
    g_autoptr(Spool) spool = spool_new(replay->archive->scratch);
    Sink sink = spool_sink(spool);
    if (!pouch_read(replay->pouch, address_size(address), &sink, error) ||
        !blob_of_spool(blob, spool, error))
        return NULL;
    if (address_same_content(address, digest_slice(&blob->sha256)))
        return g_steal_pointer(&spool);
    fault_set(error, FAULT_DAMAGED,
              "bytes that came with the collector's entry %" PRIu64
              " do not have the hash that it signed",
              replay->theirs.entry.number);
    return NULL;
}

bool replay_keep(Replay *replay, Slice theirs, Slice base, GString *address, GError **error)
{
    Blob blob;
    g_autoptr(Spool) spool = replay_receive(replay, theirs, &blob, error);
    replay->unflushed = true;
    return spool && writer_keep(replay->accounts->writer, &blob, base, address, error);
}

bool replay_flush(Replay *replay, GError **error)
{
    bool due = replay->unflushed;
    replay->unflushed = false;
    return !due || writer_flush(replay->accounts->writer, error);
}
