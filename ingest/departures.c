#include "ingest/departures.h"

#include "archive/catalog/documents.h"
#include "archive/catalog/history.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "ingest/succession.h"

/* False ends the listing. */
typedef bool DocumentFunc(void *context, const Document *document);

static bool each_within(Accounts *accounts, const char *address, DocumentFunc *each, void *context,
                        GError **error)
{
    g_autofree char *below = g_strconcat(address, g_str_has_suffix(address, "/") ? "" : "/", NULL);
    g_autoptr(DocumentCursor) cursor = document_cursor_new(accounts->catalog, accounts->space);
    const Document *document = NULL;
    if (!document_cursor_seek(cursor, address, &document, error))
        return false;
    if (document && g_str_equal(document->path, address) && !each(context, document))
        return true;
    if (!document_cursor_seek(cursor, below, &document, error))
        return false;
    while (document && g_str_has_prefix(document->path, below) && each(context, document))
        if (!document_cursor_next(cursor, &document, error))
            return false;
    return true;
}

typedef struct {
    bool present, found;
} Quest;

static bool look_for_any(void *context, const Document *document)
{
    Quest *quest = context;
    quest->found = document->present || !quest->present;
    return !quest->found;
}

bool departures_any_known(Accounts *accounts, bool present, bool *any, GError **error)
{
    Quest quest = {present, false};
    bool done =
        each_within(accounts, accounts->request->source.address, look_for_any, &quest, error);
    *any = quest.found;
    return done;
}

typedef struct {
    Accounts *accounts;
    GTree *unexamined; /* of paths */
    NumberSet *missing;
} Census;

static bool was_examined(const Census *census, const char *path)
{
    g_autofree char *part = g_strdup(path);
    for (char *end = strchr(part, '\0'); end && end > part; end = strrchr(part, '/')) {
        *end = '\0';
        if (g_tree_lookup(census->unexamined, part))
            return false;
    }
    return true;
}

static bool note_if_missing(void *context, const Document *document)
{
    Census *census = context;
    NumberSet *const *sets = census->accounts->sets;
    if (document->present && !numberset_has(sets[CRAWL_UNCHANGED], document->record) &&
        !numberset_has(sets[CRAWL_STORED], document->record) &&
        was_examined(census, document->path))
        numberset_add(census->missing, document->record);
    return true;
}

static NumberSet *find_missing(Accounts *accounts, GError **error)
{
    g_autoptr(GTree) unexamined = g_tree_new((GCompareFunc)strcmp);
    for (unsigned i = 0; i < accounts->unexamined->len; i++)
        g_tree_insert(unexamined, accounts->unexamined->pdata[i], unexamined);
    g_autoptr(NumberSet) missing = numberset_new();
    const SourceOptions *source = &accounts->request->source;
    for (unsigned i = 0; i < (source->only ? source->only->len : 1); i++)
        if (!each_within(accounts, source->only ? source->only->pdata[i] : source->address,
                         note_if_missing, &(Census){accounts, unexamined, missing}, error))
            return NULL;
    return g_steal_pointer(&missing);
}

/*
 * A missing record and one that has arrived are the same file if they share an identity or, failing
 * that, if they alone have some content. Both are clues, held as keyed hashes and sorted.
 */
typedef struct {
    uint64_t hash;
    uint64_t record;
    bool arrived;
} Clue;

typedef struct {
    Archive *archive;
    GArray *identities, *contents; /* of Clue */
    GHashTable *successors;        /* missing record to the one that arrived */
    NumberSet *taken;              /* the latter */
} Matching;

static void add_clue(const Matching *matching, GArray *clues, Slice bytes, Clue clue)
{
    clue.hash = keys_fingerprint(matching->archive->keys, bytes);
    if (bytes.size)
        g_array_append_val(clues, clue);
}

/* A record whose detail is lost gives no clue, and is then only said to have vanished. */
static bool gather(Matching *matching, const NumberSet *records, bool arrived, GError **error)
{
    g_auto(Event) event = {0};
    for (uint64_t record = 0; numberset_next(records, &record); record++) {
        Address content;
        if (!interrupt_check(error))
            return false;
        if (!archive_event(matching->archive, record, &event, NULL) ||
            !address_parse(&content, event.as.capture.content, NULL))
            continue;
        Clue clue = {.record = record, .arrived = arrived};
        add_clue(matching, matching->identities, event.as.capture.attributes.identity, clue);
        if (content.size)
            add_clue(matching, matching->contents, digest_slice(&content.sha256), clue);
    }
    return true;
}

static int compare_clues(const void *a, const void *b)
{
    const Clue *left = a, *right = b;
    return left->hash != right->hash ? (left->hash > right->hash) - (left->hash < right->hash)
                                     : left->arrived - right->arrived;
}

static void pair(Matching *matching, GArray *all)
{
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(Clue));
    for (unsigned i = 0; i < all->len; i++) {
        Clue clue = g_array_index(all, Clue, i);
        if (!numberset_has(matching->taken, clue.record) &&
            !g_hash_table_contains(matching->successors, GSIZE_TO_POINTER(clue.record)))
            g_array_append_val(open, clue);
    }
    g_array_sort(open, compare_clues);
    const Clue *clues = (const Clue *)open->data;
    for (unsigned start = 0, end = 0; start < open->len; start = end) {
        while (end < open->len && clues[end].hash == clues[start].hash)
            end++;
        if (end - start != 2 || clues[start].arrived || !clues[start + 1].arrived)
            continue;
        g_hash_table_insert(matching->successors, GSIZE_TO_POINTER(clues[start].record),
                            GSIZE_TO_POINTER(clues[start + 1].record));
        numberset_add(matching->taken, clues[start + 1].record);
    }
}

/* Where the run of unfinished crawls of this address, which this one ends, began. */
static bool find_first_attempt(Accounts *accounts, uint64_t *first, GError **error)
{
    Archive *archive = catalog_archive(accounts->catalog);
    g_autoptr(GArray) crawls = catalog_links(accounts->catalog, 0, error);
    g_auto(Event) event = {0};
    for (unsigned i = crawls ? crawls->len : 0; i--;) {
        uint64_t crawl = g_array_index(crawls, Link, i).entry;
        if (!archive_event(archive, crawl, &event, NULL) || event.entry.instalment ||
            (crawl_is_partial(&event.as.crawl_start) && !accounts->request->source.only) ||
            !g_str_equal(event.as.crawl_start.address, accounts->request->source.address))
            continue;
        g_autoptr(GArray) links = catalog_links(accounts->catalog, crawl, error);
        if (!links)
            return false;
        uint64_t end = links_last(links, ACTION_CRAWL_FINISHED);
        if (end && archive_event(archive, end, &event, NULL) &&
            g_str_equal(event.as.crawl_end.outcome, OUTCOME_COMPLETE))
            break;
        *first = crawl;
    }
    return crawls;
}

/* The records that this crawl saw and that have come to their paths since the last complete one. */
static NumberSet *find_arrivals(Accounts *accounts, GError **error)
{
    uint64_t first = accounts->report->id.entry;
    if (!find_first_attempt(accounts, &first, error))
        return NULL;
    NumberSet *arrivals = numberset_new();
    const NumberSet *seen[] = {accounts->sets[CRAWL_STORED], accounts->sets[CRAWL_UNCHANGED],
                               accounts->returned};
    for (size_t i = 0; i < G_N_ELEMENTS(seen); i++)
        for (uint64_t record = seen[i] == accounts->returned ? 0 : first;
             numberset_next(seen[i], &record); record++)
            numberset_add(arrivals, record);
    return arrivals;
}

static GHashTable *find_successors(Accounts *accounts, const NumberSet *missing, GError **error)
{
    g_autoptr(NumberSet) arrivals = find_arrivals(accounts, error);
    g_autoptr(NumberSet) taken = numberset_new();
    g_autoptr(GArray) identities = g_array_new(false, false, sizeof(Clue));
    g_autoptr(GArray) contents = g_array_new(false, false, sizeof(Clue));
    g_autoptr(GHashTable) successors = g_hash_table_new(NULL, NULL);
    Matching matching = {catalog_archive(accounts->catalog), identities, contents, successors,
                         taken};
    if (!arrivals || !gather(&matching, arrivals, true, error) ||
        (numberset_count(arrivals) && !gather(&matching, missing, false, error)))
        return NULL;
    pair(&matching, identities);
    pair(&matching, contents);
    return g_steal_pointer(&successors);
}

/* The new path was captured before it was known to be the same file. */
static bool hand_on_custodian(Accounts *accounts, const Custodians *custodians, uint64_t from,
                              uint64_t to, GError **error)
{
    g_auto(Record) earlier = {0};
    g_auto(Record) later = {0};
    if (!catalog_record(accounts->catalog, from, &earlier, error) ||
        !catalog_record(accounts->catalog, to, &later, error))
        return false;
    g_autofree char *reason = g_strdup_printf("renamed from %s", id_text(record_id(&earlier)).text);
    Reassignment move = {custodians_of(custodians, &later), NULL, reason};
    return succession_custodian(accounts->catalog, custodians, &earlier, move.from, &move.to,
                                error) &&
           (g_strcmp0(move.from, move.to) == 0 ||
            accounts_add(accounts, ACTION_CUSTODIAN_CORRECTED, to, &move, error));
}

bool departures_record(Accounts *accounts, GError **error)
{
    g_autoptr(NumberSet) missing = find_missing(accounts, error);
    if (!missing || numberset_count(missing) == 0)
        return missing;
    g_autoptr(GHashTable) successors = find_successors(accounts, missing, error);
    g_autoptr(Custodians) custodians =
        successors ? custodians_load(accounts->catalog, error) : NULL;
    if (!custodians)
        return false;
    CrawlReport *report = accounts->report;
    for (uint64_t record = 0; numberset_next(missing, &record); record++) {
        uint64_t successor =
            GPOINTER_TO_SIZE(g_hash_table_lookup(successors, GSIZE_TO_POINTER(record)));
        Observation observation = {.crawl = report->id.entry, .successor = successor};
        if (!accounts_add(accounts, successor ? ACTION_RENAMED : ACTION_VANISHED, record,
                          &observation, error) ||
            (successor && !hand_on_custodian(accounts, custodians, record, successor, error)) ||
            !accounts_commit_if_due(accounts, error))
            return false;
        report->renamed += successor != 0;
        report->vanished += successor == 0;
    }
    return true;
}
