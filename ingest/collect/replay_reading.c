/* A collector's reading of a record becomes one here, with the same items and texts. */
#include "archive/catalog/history.h"
#include "archive/collected/provenance.h"
#include "ingest/collect/replay_steps.h"

static bool read_manner(Replay *replay, uint8_t *manner, GError **error)
{
    g_autoptr(GString) byte = g_string_new(NULL);
    Sink sink = buffer_sink(byte);
    bool read = pouch_read(replay->pouch, 1, &sink, error);
    *manner = (uint8_t)byte->str[0];
    return read;
}

static bool pass_objects(Replay *replay, GError **error)
{
    Slice items = replay->docket.detail.size && !replay->docket.trouble
                      ? replay->theirs.as.extraction.items
                      : (Slice){0};
    for (ItemDetail item; item_detail_take(&items, &item);) {
        uint8_t manner = TEXT_IS_CONTENT;
        if ((item.number && !pouch_read(replay->pouch, address_size(item.content), NULL, error)) ||
            (item.text.size && !read_manner(replay, &manner, error)) ||
            (manner != TEXT_IS_CONTENT &&
             !pouch_read(replay->pouch, address_size(item.text), NULL, error)))
            return false;
    }
    return true;
}

/* `content` is the address here of the item's own bytes. */
static bool keep_text(Replay *replay, Slice theirs, Slice content, GString *address, GError **error)
{
    uint8_t manner = 0;
    if (!read_manner(replay, &manner, error))
        return false;
    Writer *writer = replay->accounts->writer;
    g_autoptr(Spool) text = manner == TEXT_IS_CONTENT
                                ? spool_new(replay->archive->scratch)
                                : replay_receive(replay, theirs, &(Blob){0}, error);
    if (manner != TEXT_IS_CONTENT)
        return text && writer_keep_text(writer, text, NULL, address, error);
    if (!address_same_content(theirs, content))
        return fail(error, FAULT_DAMAGED, "a text of the collector's entry %" PRIu64 " is left out",
                    replay->theirs.entry.number);
    g_autoptr(GString) payload = g_string_new(NULL);
    Store *store = replay->archive->store;
    return replay_flush(replay, error) &&
           (address_size(content) <= SPOOL_MEMORY
                ? store_read_keeping(store, content, spool_sink(text), payload, error)
                : store_read(store, content, spool_sink(text), error)) &&
           writer_keep_text(writer, text, &(TwinObject){content, slice_of_buffer(payload)}, address,
                            error);
}

/* `own` is the address here of the record's bytes, or empty. */
static bool store(Replay *replay, uint64_t record, Slice own, Slice retired, GError **error)
{
    Extraction reading = replay->theirs.as.extraction;
    g_autoptr(GString) items = g_string_new(NULL), one = g_string_new(NULL),
                       content = g_string_new(NULL), text = g_string_new(NULL);
    for (ItemDetail item; item_detail_take(&reading.items, &item);) {
        if (item.number && !replay_keep(replay, item.content, (Slice){0}, content, error))
            return false;
        item.content = item.number ? slice_of_buffer(content) : (Slice){0};
        if (item.text.size &&
            !keep_text(replay, item.text, item.number ? item.content : own, text, error))
            return false;
        item.text = item.text.size ? slice_of_buffer(text) : item.text;
        message_encode(ITEM_MEMBERS, &item, g_string_truncate(one, 0));
        list_append(items, slice_of_buffer(one));
    }
    reading.items = slice_of_buffer(items);
    reading.retired = retired;
    return replay_add(replay, ACTION_EXTRACTED, record, &reading, error);
}

/* The committed entry that stands for a reading of the record, or 0. A first one came with that. */
static bool find_reading(Replay *replay, const Entry *capture, uint64_t original, uint64_t *entry,
                         GError **error)
{
    Echo echo;
    g_auto(Event) event = {0};
    if (!catalog_echo(replay->accounts->catalog, capture->instalment, original, &echo, error))
        return false;
    for (int tries = 0; tries < 2; tries++) {
        bool reads = echo.action == ACTION_EXTRACTED && !(echo.entry & ENTRY_WAITING);
        if (reads && !archive_entry(replay->archive, echo.entry, &event, error))
            return false;
        *entry = reads && event.entry.subject == capture->number ? echo.entry : 0;
        if (*entry || tries)
            break;
        if (!bookmark_echo(replay->bookmark, original, &echo, error))
            return false;
    }
    return true;
}

/* For a reading that is not given. A collector that was restored reads again what it had lost. */
static bool check_came_before(Replay *replay, uint64_t record, GError **error)
{
    const Entry *entry = &replay->theirs.entry;
    g_auto(Event) capture = {0}, original = {0};
    uint64_t taken = 0;
    bool committed = !(record & ENTRY_WAITING);
    if (committed && !(archive_entry(replay->archive, record, &capture, error) &&
                       find_reading(replay, &capture.entry, entry->number, &taken, error) &&
                       (taken || archive_detail(replay->archive, &capture, error))))
        return false;
    if (taken)
        return true;
    g_autofree char *lack = replay_lack(replay);
    if (lack)
        return replay_omit(replay, ACTION_FAILED, record, lack, error);
    return (committed && original_of(&capture, &original) &&
            original.entry.epoch != entry->epoch) ||
           fail(error, FAULT_DAMAGED, "the collector's entry %" PRIu64 ", a reading, is left out",
                entry->number);
}

/* Once a record has been read again here, the two archives give its items different numbers. */
static bool translate_retired(Replay *replay, uint64_t record, GString *retired, bool *fits,
                              GError **error)
{
    g_auto(Event) capture = {0}, last = {0};
    Slice theirs = replay->theirs.as.extraction.retired;
    *fits = record & ENTRY_WAITING;
    if (*fits)
        return !theirs.size || replay_check_numbered(replay, record, error);
    g_autoptr(GArray) links = catalog_links(replay->accounts->catalog, record, error);
    if (!links ||
        !archive_entry(replay->archive, links_last(links, ACTION_EXTRACTED), &last, error) ||
        !archive_entry(replay->archive, record, &capture, error))
        return false;
    *fits = last.entry.instalment;
    for (Description old; *fits && description_take(&theirs, &old);) {
        if (!find_reading(replay, &capture.entry, old.entry, &old.entry, error))
            return false;
        *fits = old.entry;
        description_append(retired, old);
    }
    return true;
}

bool replay_reading(Replay *replay, bool wanted, GError **error)
{
    const Extraction *reading = &replay->theirs.as.extraction;
    uint64_t record = 0;
    if (wanted && !(replay_record(replay, replay->theirs.entry.subject, &record, error) &&
                    replay_unless_destroyed(replay, &record, error)))
        return false;
    if (!record)
        return pass_objects(replay, error);
    bool given = replay->docket.detail.size && !replay->docket.trouble, fits = false;
    Waiter *waiter = replay_waiter(replay, replay->theirs.entry.subject);
    if (given && !reading->cause && waiter && !waiter->read) {
        waiter->read = !reading->more;
        return store(replay, record, waiter->content, (Slice){0}, error);
    }
    if (!given || !reading->cause)
        return pass_objects(replay, error) && check_came_before(replay, record, error);
    g_autoptr(GString) retired = g_string_new(NULL);
    if (!translate_retired(replay, record, retired, &fits, error))
        return false;
    if (fits)
        return store(replay, record, (Slice){0}, slice_of_buffer(retired), error);

    /* A copy that a person attached is nowhere else. */
    bool attaches = g_str_equal(reading->cause, "attach");
    return pass_objects(replay, error) &&
           replay_omit(replay, attaches ? ACTION_FAILED : ACTION_EXCLUDED, record,
                       attaches ? "a copy was attached to it at the collector after it was read "
                                  "again here; attach that here"
                                : "the collector has read it again, and so has this archive, whose "
                                  "reading stays",
                       error);
}
