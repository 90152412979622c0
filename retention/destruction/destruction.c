#include "retention/destruction/destruction.h"

#include "archive/claims.h"
#include "archive/destroyed.h"
#include "archive/store/drafts.h"
#include "base/fault.h"
#include "base/file.h"
#include "discovery/cluster/upkeep.h"
#include "discovery/premises_of.h"
#include "discovery/review/desk.h"
#include "retention/destruction/marking.h"
#include "retention/destruction/overtaking.h"
#include "retention/destruction/purge.h"

enum { RECORDS_AN_ENTRY = 4096 };

typedef struct {
    Archive *archive;
    const DestructionOrder *order;
    const Marking *marking;
    const GArray *drafts;
    Writer *writer;
    bool overtaken;
} Commit;

/* Takes off those of the records before `end`. */
static Slice take_tombstones(Slice *tombstones, uint64_t end)
{
    Slice all = *tombstones, rest = all;
    for (Tombstone next; tombstone_take(&rest, &next) && next.record < end;)
        *tombstones = rest;
    return slice_first(all, all.size - tombstones->size);
}

static bool add_destroyed(Commit *commit, const Head *head, GError **error)
{
    Slice tombstones = slice_of_buffer(commit->marking->tombstones);
    uint64_t previous = head->destroyed, record = 0;
    for (bool more = true; more;) {
        g_autoptr(NumberSet) part = numberset_new();
        for (unsigned count = 0;
             (more = numberset_next(commit->order->records, &record)) && count < RECORDS_AN_ENTRY;
             count++)
            numberset_add(part, record++);
        g_autoptr(GString) records = g_string_new(NULL);
        g_autoptr(GString) also = g_string_new(NULL);
        g_autoptr(GString) packs = g_string_new(NULL);
        numberset_encode(part, records);
        if (!more) {
            numberset_encode(commit->marking->also, also);
            drafts_encode(commit->drafts, packs);
        }
        Destruction message = {previous, slice_of_buffer(records), slice_of_buffer(also),
                               take_tombstones(&tombstones, record), slice_of_buffer(packs)};
        previous = head->checkpoint.size + writer_waiting(commit->writer);
        if (!writer_add(commit->writer, ACTION_DESTROYED, commit->order->plan, &message, error))
            return false;
    }
    return true;
}

static bool last_word(void *context, Head *next, GError **error)
{
    Commit *commit = context;
    const DestructionOrder *order = commit->order;
    if (!judging_is_overtaken(commit->archive, order->judged, order->involved, &commit->overtaken,
                              error))
        return false;
    if (commit->overtaken)
        return fail(error, FAULT_FAILED, "the judging was overtaken");
    g_autoptr(GArray) resealed = g_array_new(false, false, sizeof(SealedVolume));
    return drafts_publish(commit->archive->volumes, commit->drafts, &next->inventory, resealed,
                          error) &&
           add_destroyed(commit, next, error) && writer_add_seals(commit->writer, resealed, error);
}

static Clearance clearance_of(const GArray *drafts)
{
    uint64_t before = 0, after = 0;
    for (unsigned i = 0; i < drafts->len; i++) {
        before += g_array_index(drafts, Draft, i).former_length;
        after += g_array_index(drafts, Draft, i).pack.length;
    }
    return (Clearance){drafts->len, before - MIN(before, after)};
}

/* The desk is taken last and briefly, so that a hold can be placed until the very end. */
static bool commit_drafts(Commit *commit, GError **error)
{
    const DestructionOrder *order = commit->order;
    g_auto(Fd) lock = archive_lock_volumes(commit->archive, error);
    g_autoptr(Desk) desk = lock >= 0 ? desk_open(commit->archive, NULL, error) : NULL;
    if (!desk)
        return false;
    commit->writer = desk->writer;
    Clearance clearance = clearance_of(commit->drafts);
    return (!order->certify ||
            order->certify(order->context, desk->writer, desk->catalog, &clearance, error)) &&
           writer_commit_with(desk->writer, last_word, commit, NULL, error);
}

static bool draft_and_commit(Archive *archive, const DestructionOrder *order, bool *overtaken,
                             GError **error)
{
    Volumes volumes = {archive->volumes, ledger_head(archive->ledger)->cap, archive->keys};
    g_autoptr(Claims) claims = claims_take(&volumes, archive->ledger, error);
    if (!claims || !judging_is_overtaken(archive, order->judged, order->involved, overtaken, error))
        return false;
    if (*overtaken)
        return true;
    store_forget(archive->store);
    g_auto(Marking) marking = {0};
    g_autoptr(GArray) drafts =
        marking_make(&marking, archive, order, error)
            ? thinning_draft(&volumes, &ledger_head(archive->ledger)->inventory, marking.usage,
                             marking.highest_cap, error)
            : NULL;
    Commit commit = {archive, order, &marking, drafts, .overtaken = false};
    bool committed = drafts && commit_drafts(&commit, error);
    *overtaken = commit.overtaken;
    return committed;
}

/* What a killed crawl left past the head may be a copy of what is about to go. */
static bool sweep(Archive *archive, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, NULL, error);
    g_autoptr(Writer) writer = catalog ? writer_open(catalog, error) : NULL;
    return writer;
}

bool destruction_run(Archive *archive, const DestructionOrder *order, DestructionOutcome *outcome,
                     GError **error)
{
    *outcome = DESTRUCTION_NOT_BEGUN;
    if (!destruction_finish(archive, error) || !sweep(archive, error))
        return false;
    g_autoptr(Premises) premises = premises_of(archive);
    if (!cluster_prepare_purge(premises, error)) {
        g_prefix_error(error, "nothing was destroyed: ");
        return false;
    }
    g_autoptr(GError) cause = NULL;
    bool overtaken = false;
    draft_and_commit(archive, order, &overtaken, &cause);

    /* A commit that failed may be in force all the same, so only the head can tell. */
    if (!ledger_refresh(archive->ledger, cause ? NULL : &cause))
        return fail_with(error, &cause);
    if (ledger_head(archive->ledger)->unfinished) {
        *outcome = DESTRUCTION_COMMITTED;
        return cause ? fail_with(error, &cause) : destruction_finish(archive, error);
    }
    if (overtaken) {
        *outcome = DESTRUCTION_OVERTAKEN;
        return drafts_discard(archive->volumes, error);
    }
    drafts_discard(archive->volumes, NULL);
    if (store_fault_is_loss(cause) || fault_is(cause, FAULT_DESTROYED))
        fault_recast(&cause, FAULT_DAMAGED,
                     "nothing was destroyed, since evidence is damaged or missing; see 'muniment "
                     "verify': ");
    return fail_with(error, &cause);
}

static bool install(Archive *archive, const Event *destroyed, GError **error)
{
    /* The killed commit may not have lived to make its head durable. */
    g_auto(Fd) lock = archive_lock_volumes(archive, error);
    bool installed = lock >= 0 && folder_sync(ledger_folder(archive->ledger), error) &&
                     ledger_refresh(archive->ledger, error) &&
                     drafts_install(archive->volumes, &ledger_head(archive->ledger)->inventory,
                                    destroyed->as.destruction.packs, error);
    store_forget(archive->store);
    return installed;
}

static bool record_finish(Archive *archive, uint64_t plan, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, NULL, error);
    g_autoptr(Writer) writer = catalog ? writer_open(catalog, error) : NULL;
    return writer && writer_add(writer, ACTION_DISPOSAL_FINISHED, plan, NULL, error) &&
           writer_commit(writer, NULL, error);
}

bool destruction_finish(Archive *archive, GError **error)
{
    if (!ledger_refresh(archive->ledger, error) || !archive_writable(archive, error))
        return false;
    const Head *head = ledger_head(archive->ledger);
    if (!head->unfinished)
        return drafts_discard(archive->volumes, error);
    g_auto(Event) destroyed = {0};
    if (!archive_event(archive, head->destroyed, &destroyed, error))
        return false;
    if (install(archive, &destroyed, error) && drafts_discard(archive->volumes, error) &&
        purge_derived(archive, error) && record_finish(archive, destroyed.entry.subject, error))
        return true;
    g_prefix_error(error,
                   "the records of the plan %s are destroyed, but their traces are not all "
                   "removed yet: ",
                   plan_id(destroyed.entry.subject).text);
    return false;
}
