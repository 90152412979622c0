/* Versions in snapshots have no ids, and must find their places among a document's kept records. */
#include "archive/catalog/history.h"
#include "base/fault.h"
#include "base/timestamp.h"
#include "ingest/remote/deposit_steps.h"

/* By how much the server's clock may differ from ours; Kerberos allows the same. */
#define SKEW (5 * G_TIME_SPAN_MINUTE)

typedef struct {
    uint64_t record, size;
    int64_t modified, effective;
} Stage;

static bool step_back(Catalog *catalog, uint64_t *record, GError **error)
{
    g_autoptr(GArray) links = catalog_links(catalog, *record, error);
    uint64_t before = 0, renamed = 0;
    for (unsigned i = 0; links && i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        if (link->back)
            *(link->action == ACTION_RENAMED ? &renamed : &before) = link->other;
    }
    *record = before ? before : renamed;
    return links;
}

/* From the committed record `newest` back, through renames. It is empty for 0. */
static GArray *load_stages(Catalog *catalog, uint64_t newest, GError **error)
{
    g_autoptr(GArray) stages = g_array_new(false, false, sizeof(Stage));
    g_auto(Record) record = {0};
    for (uint64_t entry = newest; entry;) {
        if (!catalog_record(catalog, entry, &record, error) || !step_back(catalog, &entry, error))
            return NULL;
        if (record.entry)
            g_array_append_vals(stages,
                                &(Stage){record.entry, address_size(record.content),
                                         record.modified, record.effective},
                                1);
    }
    return g_steal_pointer(&stages);
}

/* A record with the version's size and time; or 0. */
static uint64_t find_like(const GArray *stages, const Version *version)
{
    for (unsigned i = 0; i < stages->len; i++) {
        const Stage *stage = &g_array_index(stages, Stage, i);
        if (stage->size == version->size && stage->modified == version->time)
            return stage->record;
    }
    return 0;
}

/* Where the two clocks cannot tell which came first, the file's own times do. */
static bool follows(const Stage *stage, const Version *version)
{
    bool close = ABS(stage->effective - version->seen) < SKEW && stage->modified != version->time;
    return close ? stage->modified > version->time : stage->effective > version->seen;
}

/* The record that the version belongs before; 0 if it follows them all. */
static uint64_t find_next(const GArray *stages, const Version *version)
{
    uint64_t next = 0;
    for (unsigned i = 0; i < stages->len; i++) {
        const Stage *stage = &g_array_index(stages, Stage, i);
        if (!follows(stage, version))
            break;
        next = stage->record;
    }
    return next;
}

/* It is set against the two that it would come between. */
static bool choose_twin(Deposit *work, uint64_t next, Slice content, GError **error)
{
    Catalog *catalog = work->accounts->catalog;
    return !next || (catalog_record(catalog, next, &work->twin, error) &&
                     (address_same_content(work->twin.content, content) ||
                      (history_step(catalog, &next, false, error) &&
                       catalog_record(catalog, next, &work->twin, error))));
}

static bool take_fetched(Deposit *work, GError **error)
{
    g_auto(Fetched) fetched = {0};
    if (!deposit_fetch(work, &fetched, error))
        return false;

    /* What a snapshot lists and does not give will not come with another try. */
    if (fetched.setback)
        return deposit_omit(work, &fetched, !fault_is(fetched.setback, FAULT_MISSING), error);
    uint64_t following = find_next(work->stages, work->version);
    if (!choose_twin(work, following, digest_slice(&fetched.blob.sha256), error) ||
        !deposit_compare(work, &fetched, 0, error))
        return false;
    if (fetched.needless) {
        accounts_unchanged(work->accounts, work->twin.entry);
        return true;
    }
    g_auto(Record) next = {0};
    return catalog_record(work->accounts->catalog, following, &next, error) &&
           deposit_admit(work, &fetched, &next, error);
}

bool snapshot_take(Deposit *work, GError **error)
{
    Accounts *accounts = work->accounts;
    if (!work->stages && !(work->stages = load_stages(accounts->catalog, work->twin.entry, error)))
        return false;
    uint64_t known = find_like(work->stages, work->version);
    if (!known)
        return take_fetched(work, error);
    accounts_unchanged(accounts, known);
    return true;
}

int64_t snapshot_time(const Deposit *work)
{
    int64_t time = MIN(work->version->seen, timestamp_now());
    return work->version->current && work->twin.entry && time <= work->twin.effective ? 0 : time;
}

bool snapshot_note_departure(Deposit *work, GError **error)
{
    const Offer *offer = work->offer;
    return shelving_tip(work->shelving, offer->path, &work->tip, error) &&
           shelving_remove(work->shelving, offer->path,
                           offer->missed > work->tip.is.effective && offer->missed < timestamp_now()
                               ? offer->missed
                               : TIMESTAMP_UNKNOWN,
                           error);
}
