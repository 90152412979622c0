#include "retention/offload/choice.h"

#include "archive/catalog/documents.h"
#include "archive/catalog/editions.h"
#include "archive/catalog/history.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/url.h"
#include "retention/holds/coverage.h"
#include "retention/offload/original.h"
#include "retention/offload/safety.h"

typedef struct {
    int64_t time;
    uint64_t record, version, size;
    uint64_t newest; /* of its document */
} Candidate;

/* What the source says of one version. */
typedef struct {
    uint64_t version;
    bool removable, held;
} Saying;

typedef struct {
    Choice *choice;
    Catalog *catalog;
    Outing *outing;
    const NumberSet *held;
    Safety *safety;
    GArray *candidates;
    GHashTable *verdicts; /* a document's newest record to an array of Saying, or to NULL */
    uint64_t *excess;     /* for each gauge */
} Choosing;

static bool add_versions(Choosing *choosing, const char *space, uint64_t newest, GError **error)
{
    g_auto(Event) capture = {0};
    g_auto(Record) record = {0};
    g_autoptr(GArray) editions = g_array_new(false, false, sizeof(Edition));
    g_autoptr(GHashTable) last = g_hash_table_new(NULL, NULL);
    if (!archive_event(catalog_archive(choosing->catalog), newest, &capture, error))
        return false;
    const Capture *own = &capture.as.capture;
    if (!own->version || property_detail_find(&(Slice){own->properties.data, own->properties.size},
                                              PROPERTY_MADE_FROM))
        return true;
    if (!catalog_editions(choosing->catalog, space, own->attributes.identity, NULL, editions,
                          error))
        return false;
    for (unsigned i = 0; i < editions->len; i++) {
        const Edition *edition = &g_array_index(editions, Edition, i);
        void *key = GSIZE_TO_POINTER(edition->version);
        if (edition->record > GPOINTER_TO_SIZE(g_hash_table_lookup(last, key)))
            g_hash_table_insert(last, key, GSIZE_TO_POINTER(edition->record));
    }
    g_hash_table_remove(last, GSIZE_TO_POINTER(edition_key(own->version)));
    GHashTableIter each;
    g_hash_table_iter_init(&each, last);
    for (void *version, *entry; g_hash_table_iter_next(&each, &version, &entry);) {
        g_autoptr(GArray) links = catalog_links(choosing->catalog, GPOINTER_TO_SIZE(entry), error);
        if (!links || !catalog_record(choosing->catalog, GPOINTER_TO_SIZE(entry), &record, error))
            return false;
        Candidate candidate = {record.modified, record.entry, GPOINTER_TO_SIZE(version),
                               address_size(record.content), newest};
        if (record.entry && !links_last(links, ACTION_OFFLOADED))
            g_array_append_val(choosing->candidates, candidate);
    }
    return true;
}

static bool is_needed(const Choosing *choosing, const char *path)
{
    const GArray *gauges = choosing->choice->gauges;
    for (unsigned i = 0; i < gauges->len; i++)
        if (choosing->excess[i] && place_is_within(path, g_array_index(gauges, Gauge, i).address))
            return true;
    return false;
}

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->record > b->record) - (a->record < b->record);
}

static bool gather(Choosing *choosing, GError **error)
{
    g_autofree char *space = source_space(choosing->outing->setting.source);
    g_autoptr(DocumentCursor) cursor = document_cursor_new(choosing->catalog, space);
    const Document *document = NULL;
    if (!document_cursor_seek(cursor, "", &document, error))
        return false;
    while (document)
        if (!interrupt_check(error) ||
            (document->present && is_needed(choosing, document->path) &&
             !add_versions(choosing, space, document->record, error)) ||
            !document_cursor_next(cursor, &document, error))
            return false;
    g_array_sort(choosing->candidates, compare_candidates);
    return true;
}

/* Sets `verdicts` to NULL for a document that cannot be read. */
static bool ask_source(Choosing *choosing, const Candidate *candidate, const char *path,
                       GArray **verdicts, GError **error)
{
    void *key = GSIZE_TO_POINTER(candidate->newest);
    if (g_hash_table_lookup_extended(choosing->verdicts, key, NULL, (void **)verdicts))
        return true;
    g_auto(Counterpart) original = {0};
    g_autoptr(GError) cause = NULL;
    bool found =
        original_find(&original, choosing->catalog, choosing->outing, candidate->newest, &cause);
    if (fault_is(cause, FAULT_INTERRUPTED) || fault_is(cause, FAULT_OFFLINE))
        return fail_with(error, &cause);
    if (!found && !fault_is(cause, FAULT_MISSING))
        notice("%s is passed over: %s", path, cause->message);
    *verdicts =
        found || fault_is(cause, FAULT_MISSING) ? g_array_new(false, false, sizeof(Saying)) : NULL;
    const LiveDocument *document = &original.document;
    for (size_t i = 0; found && i < document->offer.count; i++) {
        const Version *version = &document->offer.versions[i];
        const char *bar = original_bar(document, version);
        g_array_append_vals(
            *verdicts, &(Saying){edition_key(version->id), !bar, bar && bar == document->hold}, 1);
    }
    g_hash_table_insert(choosing->verdicts, key, *verdicts);
    return true;
}

static void choose(Choosing *choosing, const Candidate *candidate, const char *path)
{
    Choice *choice = choosing->choice;
    numberset_add(choice->records, candidate->record);
    choice->bytes += candidate->size;
    for (unsigned i = 0; i < choice->gauges->len; i++)
        if (place_is_within(path, g_array_index(choice->gauges, Gauge, i).address))
            choosing->excess[i] -= MIN(choosing->excess[i], candidate->size);
}

static bool consider(Choosing *choosing, const Candidate *candidate, GError **error)
{
    uint64_t *passed = choosing->choice->passed;
    g_auto(Record) newest = {0};
    GArray *verdicts = NULL;
    if (!interrupt_check(error) ||
        !catalog_record(choosing->catalog, candidate->newest, &newest, error))
        return false;
    if (!is_needed(choosing, newest.path))
        return true;
    if (numberset_has(choosing->held, candidate->record) ||
        numberset_has(choosing->held, candidate->newest)) {
        passed[PASSED_HELD]++;
        return true;
    }
    if (!ask_source(choosing, candidate, newest.path, &verdicts, error))
        return false;
    passed[PASSED_UNREADABLE] += !verdicts;
    for (unsigned i = 0; verdicts && i < verdicts->len; i++) {
        const Saying *verdict = &g_array_index(verdicts, Saying, i);
        if (verdict->version != candidate->version)
            continue;
        passed[PASSED_HELD_THERE] += verdict->held;
        if (verdict->removable && safety_is_likely(choosing->safety, candidate->record))
            choose(choosing, candidate, newest.path);
        else
            passed[PASSED_UNCOPIED] += verdict->removable;
    }
    return true;
}

static void free_verdicts(void *verdicts)
{
    if (verdicts)
        g_array_unref(verdicts);
}

bool choice_make(Choice *choice, Outing *outing, GError **error)
{
    choice->records = numberset_new();
    g_autoptr(Searcher) searcher = searcher_open(outing->archive, error);
    Catalog *catalog = searcher ? searcher_catalog(searcher) : NULL;
    if (!catalog || !catalog_check_current(catalog, error) ||
        !(choice->gauges = gauges_read(catalog, outing, error)))
        return false;
    g_autofree uint64_t *excess = g_new(uint64_t, choice->gauges->len);
    uint64_t any = 0;
    for (unsigned i = 0; i < choice->gauges->len; i++)
        any |= excess[i] = gauge_excess(&g_array_index(choice->gauges, Gauge, i));
    if (!any)
        return true;
    g_autoptr(Safety) safety =
        safety_open(outing->archive, outing->setting.folder, outing->setting.source->copies, error);
    g_autoptr(Coverage) coverage = safety ? coverage_find(searcher, NULL, error) : NULL;
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    g_autoptr(GHashTable) verdicts = g_hash_table_new_full(NULL, NULL, NULL, free_verdicts);
    Choosing choosing = {choice, catalog,    outing,   coverage ? coverage_records(coverage) : NULL,
                         safety, candidates, verdicts, excess};
    if (!coverage || !gather(&choosing, error))
        return false;
    for (unsigned i = 0; i < candidates->len; i++)
        if (!consider(&choosing, &g_array_index(candidates, Candidate, i), error))
            return false;
    for (unsigned i = 0; i < choice->gauges->len; i++)
        choice->short_by = MAX(choice->short_by, excess[i]);
    return true;
}

void choice_clear(Choice *choice)
{
    g_clear_pointer(&choice->gauges, g_array_unref);
    g_clear_pointer(&choice->records, numberset_free);
}
