#include "ingest/accounts.h"

#include "archive/catalog/documents.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/version.h"

/* Something to do at the next commit. */
typedef struct {
    uint64_t entry; /* which may itself be waiting */
    CrawlSet set;   /* that is to hold it; CRAWL_SETS for none */
    uint64_t fingerprint;
} Waiting;

void accounts_init(Accounts *accounts, Catalog *catalog, const CrawlRequest *request,
                   CrawlReport *report)
{
    *report = (CrawlReport){0};
    *accounts = (Accounts){.request = request,
                           .report = report,
                           .catalog = catalog,
                           .space = g_strjoin(":", kind_name(request->kind), request->name, NULL),
                           .fingerprints = fingerprints_open(catalog_archive(catalog)),
                           .graveyard = graveyard_new(catalog_archive(catalog)),
                           .returned = numberset_new(),
                           .unexamined = g_ptr_array_new_with_free_func(g_free),
                           .barred = g_hash_table_new(NULL, NULL),
                           .waiting = g_array_new(false, false, sizeof(Waiting))};
    for (CrawlSet set = 0; set < CRAWL_SETS; set++)
        accounts->sets[set] = numberset_new();
}

bool accounts_start(Accounts *accounts, CrawlStart start, GError **error)
{
    const CrawlRequest *request = accounts->request;
    start.kind = kind_name(request->kind);
    start.source = request->name ? request->name : start.address;
    start.defined = request->source.terms ? request->source.terms->entry : 0;
    start.program = MUNIMENT_VERSION;
    start.host = g_get_host_name();
    Id *id = &accounts->report->id;
    id->epoch = ledger_head(catalog_archive(accounts->catalog)->ledger)->epoch;
    accounts->writer = writer_open(accounts->catalog, error);
    accounts->broken = !accounts->writer;
    return accounts->writer && accounts_add(accounts, ACTION_CRAWL_STARTED, 0, &start, error) &&
           accounts_commit(accounts, &id->entry, error);
}

bool accounts_add(Accounts *accounts, Action action, uint64_t subject, const void *message,
                  GError **error)
{
    accounts->broken = !writer_add(accounts->writer, action, subject, message, error);
    return !accounts->broken;
}

static bool add_counted(Accounts *accounts, CrawlSet set, Action action, uint64_t subject,
                        const void *message, uint64_t fingerprint, GError **error)
{
    Waiting waiting = {writer_next(accounts->writer), set, fingerprint};
    g_array_append_val(accounts->waiting, waiting);
    return accounts_add(accounts, action, subject, message, error);
}

static void count_seen(Accounts *accounts)
{
    accounts->request->progress->done = ++accounts->report->seen;
}

bool accounts_stored(Accounts *accounts, const Capture *capture, uint64_t previous,
                     uint64_t fingerprint, GError **error)
{
    count_seen(accounts);
    if (accounts->request->pace)
        pace_note_headway(accounts->request->pace);
    return add_counted(accounts, CRAWL_STORED, ACTION_CAPTURED, previous, capture, fingerprint,
                       error);
}

void accounts_unchanged(Accounts *accounts, uint64_t record)
{
    if (accounts->revisits &&
        (record & ENTRY_WAITING || numberset_has(accounts->sets[CRAWL_STORED], record) ||
         numberset_has(accounts->sets[CRAWL_UNCHANGED], record)))
        return;
    count_seen(accounts);
    numberset_add(accounts->sets[CRAWL_UNCHANGED], record);
}

bool accounts_omitted(Accounts *accounts, bool failed, const char *path, const char *reason,
                      GError **error)
{
    Omission omission = {accounts->report->id.entry, accounts->space, path, reason};
    Action action = failed ? ACTION_FAILED : ACTION_EXCLUDED;
    CrawlSet set = failed ? CRAWL_FAILED : CRAWL_EXCLUDED;
    uint64_t known = 0;
    if (!catalog_omission(accounts->catalog, action, &omission, &known, error))
        return false;
    if (accounts->revisits && known && numberset_has(accounts->sets[set], known))
        return true;
    count_seen(accounts);
    if (failed && !accounts->revisits)
        g_ptr_array_add(accounts->unexamined, g_strdup(path));
    accounts->request->omitted(accounts->request->context, failed, path, reason);
    if (!known)
        return add_counted(accounts, set, action, 0, &omission, 0, error);
    numberset_add(accounts->sets[set], known);
    return true;
}

bool accounts_count(Accounts *accounts, CrawlSet set, uint64_t entry)
{
    for (CrawlSet any = 0; any < CRAWL_SETS; any++)
        if (numberset_has(accounts->sets[any], entry))
            return false;
    count_seen(accounts);
    numberset_add(accounts->sets[set], entry);
    return true;
}

void accounts_discard(Accounts *accounts)
{
    g_clear_pointer(&accounts->writer, writer_free);
    accounts->writer = accounts->broken ? NULL : writer_open(accounts->catalog, NULL);
    accounts->broken = !accounts->writer;
}

/* The record's id stands for the path. Each further copy needs an entry of its own, to be counted.
 */
bool accounts_barred(Accounts *accounts, uint64_t record, GError **error)
{
    g_auto(Event) capture = {0};
    if (!archive_entry(catalog_archive(accounts->catalog), record, &capture, error))
        return false;
    unsigned copy =
        GPOINTER_TO_UINT(g_hash_table_lookup(accounts->barred, GSIZE_TO_POINTER(record))) + 1;
    g_hash_table_insert(accounts->barred, GSIZE_TO_POINTER(record), GUINT_TO_POINTER(copy));
    IdText id = id_text((Id){capture.entry.epoch, record, 0});
    g_autofree char *name =
        copy == 1 ? g_strdup(id.text) : g_strdup_printf("%s, copy %u", id.text, copy);
    accounts->report->barred++;
    return accounts_omitted(accounts, false, name,
                            "the file has the bytes of this record, which was destroyed", error);
}

void accounts_remember(Accounts *accounts, uint64_t record, uint64_t fingerprint)
{
    Waiting waiting = {record, CRAWL_SETS, fingerprint};
    if (writer_waiting(accounts->writer))
        g_array_append_val(accounts->waiting, waiting);
    else
        fingerprints_set(accounts->fingerprints, record, fingerprint);
}

bool accounts_commit(Accounts *accounts, uint64_t *first, GError **error)
{
    uint64_t start = 0;
    bool any = accounts->writer && writer_waiting(accounts->writer);
    accounts->broken = accounts->writer && !writer_commit(accounts->writer, &start, error);
    if (accounts->broken)
        return false;
    for (unsigned i = 0; i < accounts->waiting->len; i++) {
        const Waiting *waiting = &g_array_index(accounts->waiting, Waiting, i);
        uint64_t entry = entry_settled(waiting->entry, start);
        if (waiting->set != CRAWL_SETS)
            numberset_add(accounts->sets[waiting->set], entry);
        fingerprints_set(accounts->fingerprints, entry, waiting->fingerprint);
    }
    g_array_set_size(accounts->waiting, 0);
    fingerprints_flush(accounts->fingerprints);
    if (first)
        *first = start;
    if (any)
        relay_signal(accounts->request->committed);
    accounts->broken = accounts->committed && !accounts->committed(accounts->context, start, error);
    return !accounts->broken;
}

bool accounts_commit_if_due(Accounts *accounts, GError **error)
{
    return !writer_due(accounts->writer) || accounts_commit(accounts, NULL, error);
}

static bool finish(Accounts *accounts, CrawlEnd end, GError **error)
{
    if (!accounts_commit(accounts, NULL, error))
        return false;
    CrawlReport *report = accounts->report;
    if (!report->id.entry)
        return true;
    end.seen = report->seen;
    end.bytes = report->bytes;
    uint64_t *counts[] = {&report->stored, &report->unchanged, &report->excluded, &report->failed};
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(g_free);
    uint64_t sum = 0;
    for (CrawlSet set = 0; set < CRAWL_SETS; set++) {
        sum += *counts[set] = numberset_count(accounts->sets[set]);
        GString *runs = g_string_new(NULL);
        numberset_encode(accounts->sets[set], runs);
        end.sets[set] = slice_of_buffer(runs);
        g_ptr_array_add(held, g_string_free(runs, false));
    }
    if (sum != report->seen) {
        end.outcome = OUTCOME_FAILED;
        end.message = "the crawl's numbers do not add up: the source gave something twice";
    }
    report->finished =
        accounts_add(accounts, ACTION_CRAWL_FINISHED, report->id.entry, &end, error) &&
        accounts_commit(accounts, NULL, error);
    return report->finished &&
           (sum == report->seen || fail(error, FAULT_FAILED, "%s", end.message));
}

bool accounts_conclude(Accounts *accounts, GError **cause, const char *hosts, GError **error)
{
    const char *note = accounts->report->note;
    CrawlEnd end = {OUTCOME_COMPLETE, *note ? note : NULL, .hosts = hosts};
    if (!*cause)
        return finish(accounts, end, error);
    bool interrupted = fault_is(*cause, FAULT_INTERRUPTED);
    end.outcome = interrupted ? OUTCOME_INTERRUPTED : OUTCOME_FAILED;
    end.message = interrupted && interrupt_requested() ? end.message : (*cause)->message;
    return (accounts->broken || finish(accounts, end, error)) && fail_with(error, cause);
}

void accounts_clear(Accounts *accounts)
{
    g_clear_pointer(&accounts->writer, writer_free);
    g_free(accounts->space);
    graveyard_free(accounts->graveyard);
    fingerprints_free(accounts->fingerprints);
    for (CrawlSet set = 0; set < CRAWL_SETS; set++)
        numberset_free(accounts->sets[set]);
    numberset_free(accounts->returned);
    g_ptr_array_unref(accounts->unexamined);
    g_array_unref(accounts->waiting);
    g_hash_table_unref(accounts->barred);
}
