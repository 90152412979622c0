/* A collector's record becomes one here, in its place among its document's versions. */
#include "archive/catalog/documents.h"
#include "archive/catalog/history.h"
#include "archive/delivery.h"
#include "archive/references.h"
#include "archive/space.h"
#include "base/encoding.h"
#include "ingest/bars.h"
#include "ingest/collect/replay_steps.h"
#include "ingest/succession.h"

static bool pass_object(void *pouch, Slice address, GError **error)
{
    return pouch_read(pouch, address_size(address), NULL, error);
}

static bool pass_objects(Replay *replay, GError **error)
{
    return !replay->docket.detail.size || replay->docket.trouble ||
           event_each_object(replay->archive->store, &replay->theirs,
                             (Sink){pass_object, replay->pouch}, error);
}

/* The first version at its path, kept or not; 0 if there is none. */
static bool find_first(Catalog *catalog, const Capture *capture, uint64_t *first, GError **error)
{
    Document document = {0};
    bool found = catalog_document(catalog, capture->space, capture->path, &document, error);
    for (uint64_t earlier = document.record; found && earlier;
         found = history_step(catalog, &earlier, false, error))
        *first = earlier;
    return found;
}

static char *document_key(const Capture *capture)
{
    return g_strconcat(capture->space, "\n", capture->path, NULL);
}

/*
 * For a version whose forerunner the collector has destroyed or passed over: the newest here. If
 * that waits, `follows` becomes the collector's entry for it.
 */
static bool find_newest(Replay *replay, const Capture *capture, uint64_t *follows,
                        uint64_t *previous, GError **error)
{
    g_autofree char *key = document_key(capture);
    uint64_t waiting = GPOINTER_TO_SIZE(g_tree_lookup(replay->newest, key));
    if (waiting)
        return replay_record(replay, *follows = waiting, previous, error);
    Catalog *catalog = replay->accounts->catalog;
    Document document;
    if (!catalog_document(catalog, capture->space, capture->path, &document, error))
        return false;
    *previous = document.record;
    return catalog_last_version(catalog, previous, error);
}

/* Where one of the two versions that it lies between was not taken in, the other tells its place.
 */
static bool find_place(Replay *replay, Capture *capture, uint64_t *follows, uint64_t *previous,
                       GError **error)
{
    const Entry *entry = &replay->theirs.entry;
    Catalog *catalog = replay->accounts->catalog;
    uint64_t *next = &capture->precedes;
    if (!replay_record(replay, entry->subject, previous, error) ||
        !replay_record(replay, entry->precedes, next, error) ||
        !replay_check_numbered(replay, *next, error))
        return false;
    if (*previous & ENTRY_WAITING || (*previous && *next))
        return true;
    if (!entry->precedes)
        return *previous ? catalog_last_version(catalog, previous, error)
                         : find_newest(replay, capture, follows, previous, error);
    if (*next) {
        *previous = entry->subject ? *next : 0;
        return !*previous || history_step(catalog, previous, false, error);
    }
    *next = *previous;
    return *next ? history_step(catalog, next, true, error)
                 : find_first(catalog, capture, next, error);
}

/*
 * The collector does not say whether a version was the current one, so it is tried both ways. One
 * that has a remark may be a destroyed version that its source has made current again.
 */
static bool find_bar(Replay *replay, const Capture *capture, bool none_left, uint64_t *barring,
                     GError **error)
{
    Graveyard *graveyard = replay->accounts->graveyard;
    Candidate candidate = {capture->space,
                           capture->path,
                           capture->attributes.identity,
                           capture->version,
                           !capture->precedes,
                           none_left,
                           *(const Digest *)capture->content.data,
                           capture->properties};
    if (!bars_find(graveyard, &candidate, &(Bar){0}, barring, error))
        return false;
    candidate.current = false;
    return *barring || !capture->version || capture->remark ||
           bars_find(graveyard, &candidate, &(Bar){0}, barring, error);
}

/* As in a crawl, its path is written nowhere, and the version before it is no longer at its source.
 */
static bool bar(Replay *replay, const Capture *capture, uint64_t barring, uint64_t previous,
                GError **error)
{
    g_auto(Event) destroyed = {0};
    if (!archive_entry(replay->archive, barring, &destroyed, error))
        return false;
    IdText id = id_text((Id){destroyed.entry.epoch, barring, 0});
    Omission omission = {capture->crawl, capture->space, id.text,
                         "the file has the bytes of this record, which was destroyed"};
    Entry gone = {.action = ACTION_VANISHED,
                  .subject = previous,
                  .instalment = replay->instalment,
                  .occurred = replay->occurred};
    replay->tally.barred++;
    return pass_objects(replay, error) &&
           replay_add(replay, ACTION_EXCLUDED, 0, &omission, error) &&
           (!previous || capture->precedes ||
            writer_add_collected(replay->accounts->writer, gone,
                                 &(Observation){.crawl = capture->crawl}, (Original){0}, error));
}

/* What people have corrected or merged here holds for the versions that follow. */
static bool find_custodian(Replay *replay, const Waiter *waiting, const Record *earlier,
                           const char **custodian, GError **error)
{
    Catalog *catalog = replay->accounts->catalog;
    const char *named = *custodian;
    if (!replay->custodians && !(replay->custodians = custodians_load(catalog, error)))
        return false;
    if (waiting && g_strcmp0(waiting->named, named) == 0)
        *custodian = waiting->custodian;
    else if (named)
        *custodian = custodians_current_name(replay->custodians, named);
    return !earlier->entry ||
           succession_custodian(catalog, replay->custodians, earlier, *custodian, custodian, error);
}

/* A received production's record gives the address of its bundle as a property. */
static bool keep_bundle(Replay *replay, Capture *capture, GString *properties, GError **error)
{
    g_autoptr(GString) theirs = delivery_bundle(capture->space, capture->properties);
    if (!theirs)
        return true;
    g_autoptr(GString) address = g_string_new(NULL);
    if (!replay_keep(replay, slice_of_buffer(theirs), (Slice){0}, address, error))
        return false;
    g_autofree char *hex = hex_text(slice_of_buffer(address));
    for (PropertyDetail property; property_detail_take(&capture->properties, &property);)
        property_detail_append(properties, property.name,
                               g_str_equal(property.name, PROPERTY_BUNDLE) ? hex : property.value);
    capture->properties = slice_of_buffer(properties);
    return true;
}

static const char *keep_text(Replay *replay, const char *text)
{
    return text ? g_string_chunk_insert_const(replay->strings, text) : NULL;
}

static bool store(Replay *replay, Capture *capture, uint64_t follows, uint64_t previous,
                  GError **error)
{
    const Waiter *waiting = previous & ENTRY_WAITING ? replay_waiter(replay, follows) : NULL;
    g_auto(Record) earlier = {0};
    g_autoptr(GString) address = g_string_new(NULL), properties = g_string_new(NULL);
    const char *named = capture->custodian;
    if (!(waiting ? replay_flush(replay, error)
                  : !previous ||
                        catalog_record(replay->accounts->catalog, previous, &earlier, error)) ||
        !find_custodian(replay, waiting, &earlier, &capture->custodian, error) ||
        !replay_keep(replay, capture->content, waiting ? waiting->content : earlier.content,
                     address, error) ||
        !keep_bundle(replay, capture, properties, error))
        return false;
    capture->content = slice_of_buffer(address);
    if (!replay_add(replay, ACTION_CAPTURED, previous, capture, error))
        return false;
    Waiter *own = &g_array_index(replay->waiters, Waiter, replay->waiters->len - 1);
    own->content =
        slice_of(g_string_chunk_insert_len(replay->strings, address->str, (gssize)address->len),
                 address->len);
    own->named = keep_text(replay, named);
    own->custodian = keep_text(replay, capture->custodian);
    if (!capture->precedes)
        g_tree_insert(replay->newest, document_key(capture), GSIZE_TO_POINTER(own->original));
    replay->tally.bytes += address_size(own->content);
    return true;
}

bool replay_capture(Replay *replay, bool wanted, GError **error)
{
    if (!wanted)
        return pass_objects(replay, error);
    g_autofree char *lack = replay_lack(replay);
    uint64_t previous = 0, barring = 0;
    if (!replay->docket.detail.size)
        return replay_record(replay, replay->theirs.entry.subject, &previous, error) &&
               replay_omit(replay, ACTION_FAILED, previous, lack, error);
    Capture capture = replay->theirs.as.capture;
    if (strstr(capture.space, replay->archive->verifier.name))
        return fail(
            error, FAULT_DAMAGED,
            "the collector has taken in this archive's own records, which would go round for ever");
    g_autofree char *space = space_of_collector(capture.space, replay->bookmark->pinned.name);
    capture.space = space;
    if (!replay_crawl(replay, capture.crawl, &capture.crawl, error) ||
        !replay_check_numbered(replay, capture.crawl, error))
        return false;
    if (lack)
        return replay_add(replay, ACTION_FAILED, 0,
                          &(Omission){capture.crawl, space, capture.path, lack}, error);
    uint64_t follows = replay->theirs.entry.subject;
    if (!find_place(replay, &capture, &follows, &previous, error))
        return false;
    uint64_t kept = previous;
    if (!replay_unless_destroyed(replay, &kept, error) ||
        !find_bar(replay, &capture, !kept, &barring, error))
        return false;
    if (barring && !replay->accounts->request->readmit)
        return bar(replay, &capture, barring, kept, error);
    capture.remark =
        barring ? "readmitted after a record with these bytes was destroyed" : capture.remark;
    return store(replay, &capture, follows, previous, error);
}
