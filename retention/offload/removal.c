#include "retention/offload/removal.h"

#include "archive/catalog/history.h"
#include "archive/destroyed.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/timestamp.h"
#include "base/url.h"
#include "ingest/remote/deposit.h"
#include "retention/destruction/overtaking.h"
#include "retention/holds/coverage.h"
#include "retention/offload/original.h"
#include "retention/offload/safety.h"
#include "retention/plans/excerpt.h"

typedef struct {
    Catalog *catalog;
    Archive *archive;
    Outing *outing;
    const Offload *offload;
    Removal *removal;
    Writer *writer;
    Safety *safety;
    NumberSet *listed, *removed;
    uint64_t *excess; /* for each gauge */

    /* What the holds keep, as of the entry `judged`, and the records that bear on that. */
    NumberSet *held, *involved;
    uint64_t judged;
    bool overtaken;
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->writer, writer_free);
    g_clear_pointer(&run->safety, safety_free);
    NumberSet **sets[] = {&run->listed, &run->removed, &run->held, &run->involved};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        g_clear_pointer(sets[i], numberset_free);
    g_free(run->excess);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool add_held(Run *run, Searcher *searcher, GError **error)
{
    g_autoptr(Coverage) coverage = searcher && holds_check_whole(searcher_catalog(searcher), error)
                                       ? coverage_find(searcher, run->listed, error)
                                       : NULL;
    if (coverage)
        numberset_unite(run->held, coverage_records(coverage));
    return coverage;
}

/* As a disposal does, it judges from the index and again from the evidence alone. */
static bool judge(Run *run, GError **error)
{
    g_autoptr(Searcher) searcher =
        catalog_follow(run->catalog, NULL, error) ? searcher_open(run->archive, error) : NULL;
    g_autoptr(GPtrArray) offloads =
        searcher ? offloads_load(searcher_catalog(searcher), error) : NULL;
    const Offload *now =
        offloads ? offloads_find(offloads, offload_id(run->offload->entry).text, error) : NULL;
    if (!now || !offload_check_open(now, error) || !add_held(run, searcher, error))
        return false;
    run->judged = searcher_position(searcher);
    g_autoptr(Excerpt) excerpt = excerpt_build(run->archive, run->listed, run->judged, error);
    if (excerpt)
        numberset_unite(run->involved, excerpt_records(excerpt));
    return excerpt && add_held(run, excerpt_searcher(excerpt), error);
}

/* Under the write lock, so that a hold is either seen here or comes after the entry that this lets
 * in. */
static bool announce_unless_overtaken(void *context, G_GNUC_UNUSED Head *next, GError **error)
{
    Run *run = context;
    g_auto(Event) event = {0};
    if (!judging_is_overtaken(run->archive, run->judged, run->involved, &run->overtaken, error))
        return false;
    for (; run->judged < ledger_size(run->archive->ledger) && !run->overtaken; run->judged++) {
        if (!archive_entry(run->archive, run->judged, &event, error))
            return false;
        run->overtaken = event.entry.action == ACTION_OFFLOAD_FINISHED ||
                         event.entry.action == ACTION_COPY_CHANGED;
    }
    return !run->overtaken || fail(error, FAULT_FAILED, "the ledger has moved on");
}

/* Commits that the version is about to go, unless it turns out to be held. */
static bool announce(Run *run, uint64_t record, const Offloading *message, GError **error)
{
    while (!numberset_has(run->held, record)) {
        g_autoptr(GError) cause = NULL;
        if (writer_add(run->writer, ACTION_OFFLOADING, record, message, &cause) &&
            writer_commit_with(run->writer, announce_unless_overtaken, run, NULL, &cause))
            return true;
        if (!run->overtaken)
            return fail_with(error, &cause);
        g_clear_pointer(&run->writer, writer_free);
        run->overtaken = false;
        if (!judge(run, error) || !(run->writer = writer_open(run->catalog, error)))
            return false;
    }
    return true;
}

static bool record_removal(Run *run, const Counterpart *original, const Offloading *message,
                           GError **error)
{
    numberset_add(run->removed, original->record.entry);
    run->removal->removed++;
    run->removal->freed += address_size(original->record.content);
    return writer_add(run->writer, ACTION_OFFLOADED, original->record.entry, message, error) &&
           writer_commit(run->writer, NULL, error);
}

static bool match_with_source(const Run *run, const Counterpart *original, GError **error)
{
    const Offer *offer = &original->document.offer;
    g_auto(Download) download = download_new(run->archive->scratch);
    Blob blob;
    return offer->fetch(offer->context, original->version, &download, error) &&
           blob_of_spool(&blob, download.content, error) &&
           (address_same_content(original->record.content, digest_slice(&blob.sha256)) ||
            fail(error, FAULT_FAILED,
                 "the source has other bytes than the archive; 'muniment crawl --reread' captures "
                 "them"));
}

/* Charges a removal to each budget that it bears on; or with a `size` of 0, only asks. */
static bool charge(Run *run, const char *path, uint64_t size)
{
    bool needed = false;
    for (unsigned i = 0; i < run->removal->gauges->len; i++) {
        if (place_is_within(path, g_array_index(run->removal->gauges, Gauge, i).address)) {
            needed |= run->excess[i] > 0;
            run->excess[i] -= MIN(run->excess[i], size);
        }
    }
    return needed;
}

/* Counts a version that must stay. */
static bool is_barred(Run *run, const Counterpart *original)
{
    const char *bar =
        original->version ? original_bar(&original->document, original->version) : NULL;
    bool held =
        numberset_has(run->held, original->record.entry) || (bar && bar == original->document.hold);
    run->removal->held += held;
    run->removal->spared += !held && bar;
    return held || bar;
}

/* The holds were judged by the address that the last crawl saw, and may cover the new one. */
static bool check_unmoved(const Counterpart *original, GError **error)
{
    return g_str_equal(original->document.offer.path, original->newest.path) ||
           fail(error, FAULT_FAILED,
                "its document has moved to %s, where no crawl has captured it yet",
                original->document.offer.path);
}

/* The proofs can take minutes, in which the source may have changed. */
static bool look_again(Run *run, Counterpart *original, GError **cause)
{
    g_autofree char *stamp = g_strdup(original->version->stamp);
    if (!original_find(original, run->catalog, run->outing, original->record.entry, cause) ||
        is_barred(run, original))
        return false;
    return original->version && g_strcmp0(original->version->stamp, stamp) == 0
               ? check_unmoved(original, cause)
               : fail(cause, FAULT_FAILED, "it changed at the source while it was checked");
}

/* A failure of this version alone becomes `cause`. */
static bool remove_version(Run *run, Counterpart *original, GError **cause, GError **error)
{
    uint64_t record = original->record.entry;
    g_autofree char *copies = check_unmoved(original, cause)
                                  ? safety_prove(run->safety, &original->capture, cause)
                                  : NULL;
    if (!copies || !match_with_source(run, original, cause) || !look_again(run, original, cause))
        return true;
    g_autofree char *address = g_strdup(original->document.offer.path);
    Offloading message = {run->offload->entry, address, original->capture.as.capture.version,
                          copies, NULL};
    if (!announce(run, record, &message, error))
        return false;
    if (numberset_has(run->held, record)) {
        run->removal->held++;
        return true;
    }

    /* Only the source's list shows what became of it: an answer may be lost, or may be a login
     * page. */
    g_autoptr(GError) refusal = NULL;
    g_auto(Counterpart) after = {0};
    run->outing->connector->steward->remove(&original->document, original->version, &refusal);
    if (!original_find(&after, run->catalog, run->outing, record, cause))
        return true;
    if (after.version) {
        fault_set(cause, FAULT_FAILED, "the source did not remove it%s%s", refusal ? ": " : "",
                  refusal ? refusal->message : "");
        return true;
    }
    charge(run, address, address_size(original->record.content));
    return record_removal(run, original, &message, error);
}

/* An earlier run may have been killed between the removal and its entry. */
static bool settle_absence(Run *run, const Counterpart *original, uint64_t announced,
                           GError **error)
{
    g_auto(Event) earlier = {0};
    run->removal->spared += !announced;
    if (!announced || !archive_event(run->archive, announced, &earlier, error))
        return !announced;
    earlier.as.offloading.remark = "found to be gone after a run that was cut short";
    return record_removal(run, original, &earlier.as.offloading, error);
}

static bool take_record(Run *run, uint64_t record, GError **error)
{
    Removal *removal = run->removal;
    g_auto(Counterpart) original = {0};
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) links = catalog_links(run->catalog, record, error);
    if (!links || !catalog_record(run->catalog, record, &original.record, error))
        return false;
    if (links_last(links, ACTION_OFFLOADED)) {
        numberset_add(run->removed, record);
        removal->removed++;
        removal->freed += address_size(original.record.content);
        return true;
    }
    bool found = original_find(&original, run->catalog, run->outing, record, &cause);
    if (found && !original.version)
        return settle_absence(run, &original, links_last(links, ACTION_OFFLOADING), error);
    if (is_barred(run, &original))
        return true;
    if (fault_is(cause, FAULT_MISSING) || (found && !charge(run, original.document.offer.path, 0)))
        removal->spared++;
    else if (found && !remove_version(run, &original, &cause, error))
        return false;
    else if (fault_is(cause, FAULT_INTERRUPTED) || (!found && fault_is(cause, FAULT_OFFLINE)))
        return fail_with(error, &cause);
    else if (cause && ++removal->failures)
        removal->failed(&original.record, cause->message);
    return true;
}

typedef struct {
    int64_t time;
    uint64_t record;
} Turn;

static int compare_turns(const void *a, const void *b)
{
    return (((const Turn *)a)->time > ((const Turn *)b)->time) -
           (((const Turn *)a)->time < ((const Turn *)b)->time);
}

/* Oldest first, and without what has been destroyed since. */
static GArray *list_turns(Run *run, GError **error)
{
    g_autoptr(GArray) turns = g_array_new(false, false, sizeof(Turn));
    g_auto(Record) record = {0};
    for (uint64_t entry = 0; numberset_next(run->offload->records, &entry); entry++) {
        if (!catalog_record(run->catalog, entry, &record, error))
            return NULL;
        run->removal->spared += !record.entry;
        if (record.entry) {
            numberset_add(run->listed, entry);
            g_array_append_vals(turns, &(Turn){record.modified, entry}, 1);
        }
    }
    g_array_sort(turns, compare_turns);
    return g_steal_pointer(&turns);
}

static bool prepare(Run *run, GError **error)
{
    const Offload *offload = run->offload;
    Removal *removal = run->removal;
    if (!offload_check_open(offload, error) ||
        !archive_check_confirmed(run->archive, "an offload", error))
        return false;
    if (!offload->approved)
        return fail(error, FAULT_REFUSED,
                    "the plan is not approved; see 'muniment offload show %s', and then 'muniment "
                    "offload approve %s'",
                    offload_id(offload->entry).text, offload_id(offload->entry).text);
    run->safety = safety_open(run->archive, run->outing->setting.folder,
                              run->outing->setting.source->copies, error);
    removal->gauges = run->safety ? gauges_read(run->catalog, run->outing, error) : NULL;
    run->excess = removal->gauges ? g_new(uint64_t, removal->gauges->len) : NULL;
    for (unsigned i = 0; run->excess && i < removal->gauges->len; i++)
        run->excess[i] = gauge_excess(&g_array_index(removal->gauges, Gauge, i));
    return removal->gauges;
}

bool removal_run(Catalog *catalog, Outing *outing, const Offload *offload, Removal *removal,
                 GError **error)
{
    g_auto(Run) run = {catalog,
                       catalog_archive(catalog),
                       outing,
                       offload,
                       removal,
                       .listed = numberset_new(),
                       .removed = numberset_new(),
                       .held = numberset_new(),
                       .involved = numberset_new()};
    g_autoptr(GArray) turns = prepare(&run, error) ? list_turns(&run, error) : NULL;
    if (!turns || !judge(&run, error) || !(run.writer = writer_open(catalog, error)))
        return false;
    for (unsigned i = 0; i < turns->len; i++)
        if (!interrupt_check(error) ||
            !take_record(&run, g_array_index(turns, Turn, i).record, error))
            return false;
    g_clear_pointer(&run.writer, writer_free);
    g_clear_pointer(&removal->gauges, g_array_unref);
    return (removal->failures ||
            offload_record_end(catalog, offload, run.removed, removal->freed, NULL, error)) &&
           (removal->gauges = gauges_read(catalog, outing, error));
}

static char *name_for(const Counterpart *original)
{
    const char *name = path_name(original->record.path), *dot = strrchr(name, '.');
    int stem = (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name));
    return g_strdup_printf("%.*s (version %s, %.10s)%s", stem, name,
                           original->capture.as.capture.version,
                           timestamp_text(original->record.effective).text, name + stem);
}

char *removal_put_back(Catalog *catalog, Outing *outing, uint64_t record, GError **error)
{
    Archive *archive = catalog_archive(catalog);
    g_auto(Counterpart) original = {0};
    g_autoptr(Spool) content = spool_new(archive->scratch);
    if (!original_find(&original, catalog, outing, record, error)) {
        if (error && fault_is(*error, FAULT_MISSING))
            fault_recast(error, FAULT_FAILED,
                         "there is nothing to put it beside, but 'muniment get' gives its bytes: ");
        return NULL;
    }
    const char *beside = original.document.offer.path;
    g_autofree char *name = name_for(&original);
    g_autofree char *address =
        g_strdup_printf("%.*s%s", (int)(path_name(beside) - beside), beside, name);
    if (!store_read(archive->store, original.record.content, spool_sink(content), error))
        return NULL;
    if (!outing->connector->steward->put_beside(&original.document, name, content, error)) {
        fault_recast(error, FAULT_FAILED, "cannot add %s: ", address);
        return NULL;
    }
    Offloading message = {.address = address, .label = original.capture.as.capture.version};
    return writer_record(catalog, ACTION_PUT_BACK, record, &message, NULL, error)
               ? g_steal_pointer(&address)
               : NULL;
}

void removal_clear(Removal *removal)
{
    g_clear_pointer(&removal->gauges, g_array_unref);
}
