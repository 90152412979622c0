#include "ingest/remote/deposit_steps.h"

#include "archive/catalog/editions.h"
#include "archive/catalog/history.h"
#include "archive/essence.h"
#include "base/file.h"
#include "base/name.h"
#include "base/timestamp.h"
#include "ingest/bars.h"
#include "ingest/remote/ranks.h"
#include "ingest/succession.h"

static void deposit_clear(Deposit *work)
{
    g_array_unref(work->editions);
    g_clear_pointer(&work->stages, g_array_unref);
    GString *buffers[] = {work->formerly, work->address, work->properties};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        g_string_free(buffers[i], true);
    tip_clear(&work->tip);
    tip_clear(&work->from);
    record_clear(&work->twin);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Deposit, deposit_clear)

Download download_new(const char *scratch)
{
    return (Download){spool_new(scratch), g_string_new(NULL), NULL};
}

void download_clear(Download *download)
{
    g_clear_pointer(&download->content, spool_free);
    g_autoptr(GString) properties = g_steal_pointer(&download->properties);
    g_free(download->remark);
}

/* A migration may give every document a new identity, and keep its versions. */
static bool follow_move(Deposit *work, GError **error)
{
    Accounts *accounts = work->accounts;
    g_auto(Event) event = {0};
    if (!succession_find_moved(accounts, work->offer->path, &work->left, error) ||
        (work->left &&
         !archive_event(catalog_archive(accounts->catalog), work->left, &event, error)))
        return false;
    Slice identity = work->left ? event.as.capture.attributes.identity : (Slice){0};
    if (!identity.size || slice_equal(identity, slice_of_text(work->offer->identity)))
        return true;
    buffer_append(work->formerly, identity);
    return catalog_editions(accounts->catalog, accounts->space, identity, NULL, work->editions,
                            error);
}

static bool find_origin(Deposit *work, GError **error)
{
    const Offer *offer = work->offer;
    Accounts *accounts = work->accounts;
    const char *only = offer->journal ? offer->versions->id : NULL;
    if ((!offer->journal && !shelving_flush(work->shelving, offer->path, offer->identity, error)) ||
        (offer->versions->id &&
         !catalog_editions(accounts->catalog, accounts->space, slice_of_text(offer->identity), only,
                           work->editions, error)))
        return false;
    uint64_t last = offer->journal ? 0 : editions_newest(work->editions, NULL);
    if (last) {
        if (!catalog_record(accounts->catalog, last, &work->from.is, error))
            return false;
        work->left = g_strcmp0(work->from.is.path, offer->path) == 0 ? 0 : work->from.is.entry;
        return true;
    }
    return shelving_tip(work->shelving, offer->path, &work->tip, error) &&
           (work->tip.present || follow_move(work, error));
}

static bool look(Deposit *work, GError **error)
{
    const Offer *offer = work->offer;
    Catalog *catalog = work->accounts->catalog;
    record_copy(&work->from.is, &(Record){0});
    if (!shelving_tip(work->shelving, offer->path, &work->tip, error) ||
        (!work->arrived && work->left &&
         !catalog_record(catalog, work->left, &work->from.is, error)) ||
        (!work->arrived && !work->left && offer->renamed_from &&
         !shelving_tip(work->shelving, offer->renamed_from, &work->from, error)))
        return false;
    if (!work->left && !work->from.present)
        record_copy(&work->from.is, &(Record){0});
    if (work->version->id)
        return catalog_record(catalog, editions_newest(work->editions, work->version->id),
                              &work->twin, error);
    record_copy(&work->twin, work->from.is.entry ? &work->from.is : &work->tip.is);
    return true;
}

/* The record that a past version belongs before, if one that follows it was captured first. */
static bool find_next(Deposit *work, Record *next, GError **error)
{
    const Version *version = work->version;
    const Edition *least = NULL;
    for (unsigned i = 0; version->rank && !version->current && i < work->editions->len; i++) {
        const Edition *edition = &g_array_index(work->editions, Edition, i);
        if (edition->rank > version->rank &&
            (!least || edition->rank < least->rank ||
             (edition->rank == least->rank && edition->record < least->record)))
            least = edition;
    }
    if (!catalog_record(work->accounts->catalog, least ? least->record : 0, next, error))
        return false;

    /* A label comes round again after a draft is discarded. */
    if (next->entry && next->modified != TIMESTAMP_UNKNOWN && next->modified < version->time)
        record_copy(next, &(Record){0});
    return true;
}

/* By its source's history; 0 if that does not tell. */
static int64_t listed_time(const Deposit *work, bool late)
{
    const Version *version = work->version;
    bool stale = work->twin.entry && !late && version->time <= work->twin.modified;
    return version->id && version->time > 0 && !stale ? version->time : 0;
}

/* 0 leaves it at the time of the capture. */
static uint64_t effective_of(const Deposit *work, bool late)
{
    int64_t time = work->version->seen ? snapshot_time(work) : listed_time(work, late);
    if (!time)
        return 0;
    const Record *before[] = {&work->tip.is, &work->from.is};
    for (size_t i = 0; !late && i < G_N_ELEMENTS(before); i++)
        time = before[i]->entry ? MAX(time, before[i]->effective) : time;
    return (uint64_t)time;
}

static const char *usual_remark(const Deposit *work, bool same)
{
    if (!work->twin.entry || work->from.is.entry ||
        (!(work->version->id && work->version->label) && !same))
        return NULL;
    if (!same)
        return "the source has other bytes under a label that was captured before";
    return work->twin.entry == work->tip.is.entry ? "its columns have changed without a new version"
                                                  : "an earlier version is the current one again";
}

static bool find_previous(Deposit *work, const Record *next, const Bar *bar, uint64_t *previous,
                          GError **error)
{
    Catalog *catalog = work->accounts->catalog;
    *previous = next->entry ? next->entry : work->tip.is.entry;
    if (next->entry)
        return accounts_commit(work->accounts, NULL, error) &&
               history_step(catalog, previous, false, error);
    *previous = *previous ? *previous : bar->here;
    return work->tip.present || *previous & ENTRY_WAITING ||
           catalog_last_version(catalog, previous, error);
}

static bool keep_bytes(Deposit *work, const Blob *blob, const Record *base, GError **error)
{
    Writer *writer = work->accounts->writer;
    work->accounts->broken = (base->entry & ENTRY_WAITING && !writer_flush(writer, error)) ||
                             !writer_keep(writer, blob, base->content, work->address, error);
    return !work->accounts->broken;
}

static char *named_custodian(const Deposit *work)
{
    const Offer *offer = work->offer;
    char *named = source_custodian(work->accounts->request->source.terms, offer_ruled_path(offer),
                                   work->version->author ? work->version->author : offer->owner);
    return named || !offer->custodian ? named : name_parse(offer->custodian, "a custodian", NULL);
}

/* Without a `blob`, its bytes are the twin's. */
static bool store(Deposit *work, const Blob *blob, const char *remark, const Bar *bar,
                  const Record *next, GError **error)
{
    const Offer *offer = work->offer;
    const Version *version = work->version;
    const CrawlRequest *request = work->accounts->request;
    uint64_t previous = 0;
    if (!find_previous(work, next, bar, &previous, error) || (next->entry && !look(work, error)))
        return false;
    const Record *from = !next->entry && work->from.is.entry ? &work->from.is : NULL;
    const Record *beside = next->entry ? next : (from ? from : &work->tip.is);
    g_autofree char *named = named_custodian(work);
    Capture capture = {.path = next->entry ? next->path : offer->path,
                       .attributes = {version->time, offer->created,
                                      .identity = slice_of_text(offer->identity),
                                      .access = offer->access, .readers = offer->readers},
                       .remark = remark,
                       .version = version->id,
                       .rank = version->rank,
                       .effective = effective_of(work, next->entry),
                       .formerly = slice_of_buffer(work->formerly),
                       .precedes = next->entry};
    if (!shelving_custodian(work->shelving, beside, named, &capture.custodian, error) ||
        (blob && !keep_bytes(work, blob, beside, error)))
        return false;
    succession_add_former_paths(request->source.terms, capture.path, work->properties);
    capture.content = blob ? slice_of_buffer(work->address) : work->twin.content;
    capture.properties = slice_of_buffer(work->properties);
    work->arrived |= !next->entry;
    bool stored =
        shelving_store(work->shelving, &capture, previous, from, work->fingerprint, error);
    g_string_truncate(work->formerly, 0);
    return stored;
}

/* Whether a version that has its twin's bytes needs no record of its own. */
static bool twin_will_do(const Deposit *work, size_t described, bool *will, GError **error)
{
    uint64_t last = work->tip.is.entry;
    *will = !work->version->current || (work->twin.entry == last && !work->from.is.entry &&
                                        slice_equal(slice_first(work->twin.properties, described),
                                                    slice_of(work->properties->str, described)));
    if (!*will || !work->version->current || work->tip.present || last & ENTRY_WAITING)
        return true;
    bool found = catalog_last_version(work->accounts->catalog, &last, error);
    *will = last == work->twin.entry;
    return found;
}

static bool keep_twin(Deposit *work, GError **error)
{
    accounts_remember(work->accounts, work->twin.entry, work->fingerprint);
    if (!work->version->current) {
        accounts_unchanged(work->accounts, work->twin.entry);
        return true;
    }
    g_autofree char *named = named_custodian(work);
    Attributes permissions = {.access = work->offer->access, .readers = work->offer->readers};
    return shelving_keep(work->shelving, &work->tip, &permissions, named, error);
}

bool deposit_fetch(Deposit *work, Fetched *fetched, GError **error)
{
    const Offer *offer = work->offer;
    GError **cause = &fetched->setback;
    fetched->download = download_new(catalog_archive(work->accounts->catalog)->scratch);
    g_mutex_unlock(work->depositor->guard);
    bool whole = offer->fetch(offer->context, work->version, &fetched->download, cause) &&
                 blob_of_spool(&fetched->blob, fetched->download.content, cause);
    g_mutex_lock(work->depositor->guard);
    if (work->accounts->broken)
        return fail(error, FAULT_INTERRUPTED, "the archive cannot be written to");
    if (whole)
        return look(work, error);
    if (fault_is(*cause, FAULT_INTERRUPTED) || fault_is(*cause, FAULT_OFFLINE) ||
        fault_is(*cause, FAULT_CHANGED))
        return fail_with(error, cause);
    if (work->version->label)
        g_prefix_error(cause, "version %s: ", work->version->label);
    return true;
}

bool deposit_omit(Deposit *work, const Fetched *fetched, bool failed, GError **error)
{
    work->depositor->flawed |= failed;
    return accounts_omitted(work->accounts, failed, work->offer->path, fetched->setback->message,
                            error);
}

bool deposit_compare(Deposit *work, Fetched *fetched, size_t described, GError **error)
{
    const Record *twin = &work->twin;
    bool alike = twin->entry &&
                 essence_is_shared(twin->properties, slice_of_buffer(fetched->download.properties));
    bool same = alike || (twin->entry &&
                          address_same_content(twin->content, digest_slice(&fetched->blob.sha256)));
    if (same && !twin_will_do(work, described, &fetched->needless, error))
        return false;
    fetched->moved = alike && !fetched->needless;
    fetched->remark =
        fetched->download.remark ? fetched->download.remark : usual_remark(work, same);
    g_autoptr(GError) cause = NULL;
    if (fetched->needless && work->accounts->request->reread && !(twin->entry & ENTRY_WAITING) &&
        !store_check(catalog_archive(work->accounts->catalog)->store, twin->content, &cause) &&
        !fault_is(cause, FAULT_OFFLINE)) {
        fetched->needless = false;
        fetched->remark = "captured again because the stored copy could not be read back";
    }
    return true;
}

bool deposit_admit(Deposit *work, const Fetched *fetched, const Record *next, GError **error)
{
    Accounts *accounts = work->accounts;
    Candidate candidate = {accounts->space,
                           work->offer->path,
                           slice_of_text(work->offer->identity),
                           work->version->id,
                           work->version->current,
                           !work->twin.entry,
                           fetched->blob.sha256,
                           slice_of_buffer(fetched->download.properties)};
    Bar bar = {0};
    uint64_t barring = 0;
    if (!bars_find(accounts->graveyard, &candidate, &bar, &barring, error))
        return false;
    if (barring && !accounts->request->readmit)
        return accounts_barred(accounts, barring, error);
    buffer_append(work->properties, candidate.properties);

    /* A message that has only moved keeps the bytes that it was captured with. */
    bool moved = fetched->moved && !(work->twin.entry & ENTRY_WAITING) &&
                 store_check(catalog_archive(accounts->catalog)->store, work->twin.content, NULL);
    return store(work, moved ? NULL : &fetched->blob,
                 barring ? "readmitted after a record with these bytes was destroyed"
                         : fetched->remark,
                 &bar, next, error);
}

static bool take_fetched(Deposit *work, size_t described, GError **error)
{
    g_auto(Fetched) fetched = {0};
    g_auto(Record) next = {0};
    if (!deposit_fetch(work, &fetched, error))
        return false;
    if (fetched.setback)
        return deposit_omit(work, &fetched, true, error);
    if (!deposit_compare(work, &fetched, described, error))
        return false;
    return fetched.needless
               ? keep_twin(work, error)
               : find_next(work, &next, error) && deposit_admit(work, &fetched, &next, error);
}

static bool take_version(Deposit *work, GError **error)
{
    const Version *version = work->version;
    Accounts *accounts = work->accounts;
    if (!look(work, error))
        return false;
    buffer_append(g_string_truncate(work->properties, 0), version->properties);
    property_detail_append(work->properties, PROPERTY_LABEL, version->label);
    size_t described = version->id ? work->properties->len : 0;
    property_detail_append(work->properties, PROPERTY_AUTHOR, version->author);
    const char *name = work->offer->identity ? work->offer->identity : work->offer->path;
    work->fingerprint = fingerprint_of(accounts->fingerprints, name, slice_of_text(version->stamp));
    if (is_of_snapshot(version))
        return snapshot_take(work, error);
    uint64_t twin = work->twin.entry;
    if (!twin || twin & ENTRY_WAITING || accounts->request->reread ||
        !(work->offer->journal ||
          fingerprints_match(accounts->fingerprints, twin, work->fingerprint)))
        return take_fetched(work, described, error);
    bool will_do = false;
    if (!twin_will_do(work, described, &will_do, error))
        return false;
    if (will_do)
        return keep_twin(work, error);
    if (!store_check(catalog_archive(accounts->catalog)->store, work->twin.content, NULL))
        return take_fetched(work, described, error);
    bars_inherit(work->twin.properties, work->properties);
    g_auto(Record) next = {0};
    return find_next(work, &next, error) &&
           store(work, NULL, usual_remark(work, true), &(Bar){0}, &next, error);
}

/* A version limit, or a person, has removed what was saved since the last crawl. It is said once.
 */
static bool report_losses(Deposit *work, GError **error)
{
    const Offer *offer = work->offer;
    uint64_t known = 0;
    for (unsigned i = 0; i < work->editions->len; i++)
        known = MAX(known, g_array_index(work->editions, Edition, i).rank);
    for (size_t i = 0; known && offer->is_file && !offer->sparse && i < offer->count; i++) {
        g_autofree char *labels = ranks_between(known, offer->versions[i].rank);
        g_autofree char *reason = g_strconcat(
            "version ", labels, ": the source dropped it before a crawl could see it", NULL);
        if (labels && !accounts_omitted(work->accounts, true, offer->path, reason, error))
            return false;
        known = MAX(known, offer->versions[i].rank);
    }
    return true;
}

bool deposit(Depositor *depositor, const Offer *offer, GError **error)
{
    Accounts *accounts = shelving_accounts(depositor->shelving);
    g_auto(Deposit) work = {depositor,
                            depositor->shelving,
                            accounts,
                            offer,
                            g_array_new(false, false, sizeof(Edition)),
                            g_string_new(NULL),
                            .address = g_string_new(NULL),
                            .properties = g_string_new(NULL)};
    if (!shelving_begin(work.shelving, error) || !find_origin(&work, error) ||
        !report_losses(&work, error))
        return false;
    for (work.version = offer->versions; work.version < offer->versions + offer->count;
         work.version++)
        if (!pace_check_between(accounts->request->pace, error) || !take_version(&work, error) ||
            !accounts_commit_if_due(accounts, error))
            return false;
    return !is_of_snapshot(&offer->versions[offer->count - 1]) ||
           snapshot_note_departure(&work, error);
}
