#include "discovery/search.h"

#include "archive/catalog/custodians.h"
#include "archive/catalog/history.h"
#include "base/fault.h"
#include "base/size.h"
#include "base/timestamp.h"

struct Searcher {
    Archive *archive;
    Index *index;
    Catalog *catalog;
    Custodians *custodians;
    char *shortfall;
    Record record;
    Event extraction;
};

static bool find_shortfall(Searcher *searcher, GError **error)
{
    const Totals *totals = catalog_totals(searcher->catalog);
    const char *unknown = ledger_head(searcher->archive->ledger)->unknown;
    bool lags = false;
    if (!catalog_lags(searcher->catalog, &lags, error))
        return false;
    if (totals->gaps)
        searcher->shortfall =
            g_strdup_printf("the details of %s ledger entries could not be read; 'muniment verify' "
                            "names the files to put back before a 'muniment rebuild'",
                            count_text(totals->gaps).text);
    else if (lags && unknown)
        searcher->shortfall = g_strdup("the index is behind a ledger that a newer Muniment wrote");
    else if (lags || totals->extracted < totals->records ||
             (totals->last_extraction &&
              index_mark(searcher->index).position <= totals->last_extraction))
        searcher->shortfall =
            g_strdup("the index is behind the ledger; let a running ingest finish, or run the one "
                     "that stopped again, or 'muniment rebuild'");
    return true;
}

/* Each is opened after the one that follows it, so that none is honestly ahead of the next. */
Searcher *searcher_open(Archive *archive, GError **error)
{
    g_autoptr(Searcher) searcher = g_new0(Searcher, 1);
    searcher->archive = archive;
    searcher->index = index_open(archive->index, error);
    if (!searcher->index) {
        catalog_advise_rebuild(error);
        return NULL;
    }
    searcher->catalog = catalog_open(archive, error);
    searcher->custodians = searcher->catalog ? custodians_load(searcher->catalog, error) : NULL;
    return searcher->custodians &&
                   archive_check_mark(archive, index_mark(searcher->index), error) &&
                   find_shortfall(searcher, error)
               ? g_steal_pointer(&searcher)
               : NULL;
}

const char *searcher_shortfall(const Searcher *searcher)
{
    return searcher->shortfall;
}

Catalog *searcher_catalog(const Searcher *searcher)
{
    return searcher->catalog;
}

Index *searcher_index(const Searcher *searcher)
{
    return searcher->index;
}

typedef struct {
    const Searcher *searcher;
    const RecordTest *test;
    NumberSet *passing;
    char *last_text; /* records in a row mostly share it */
    bool last_passed;
} RecordChoice;

static bool text_passes(RecordChoice *selection, const char *text)
{
    if (!text)
        return false;
    if (g_strcmp0(text, selection->last_text) != 0) {
        g_free(selection->last_text);
        selection->last_text = g_strdup(text);
        selection->last_passed = record_test_text(selection->test, text);
    }
    return selection->last_passed;
}

static bool number_passes(const RecordChoice *selection, int64_t value)
{
    int64_t low = 0, high = 0;
    record_test_range(selection->test, &low, &high);
    return value != TIMESTAMP_UNKNOWN && value >= low && value <= high;
}

static bool record_passes(RecordChoice *selection, const Record *record)
{
    switch (record_test_field(selection->test)) {
    case RECORD_CUSTODIAN:
        return text_passes(selection, custodians_of(selection->searcher->custodians, record));
    case RECORD_SOURCE:
        return text_passes(selection, record->source);
    case RECORD_VERSION:
        return number_passes(selection, (int64_t)record->version);
    case RECORD_CAPTURED:
        return number_passes(selection, record->captured);
    case RECORD_MODIFIED:
        return number_passes(selection, record->modified);
    }
    g_assert_not_reached();
}

static bool select_record(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    RecordChoice *selection = context;
    if (record_passes(selection, record))
        numberset_add(selection->passing, record->entry);
    return true;
}

static bool select_records(void *context, const RecordTest *test, NumberSet *passing,
                           GError **error)
{
    RecordChoice selection = {context, test, passing, NULL, false};
    bool done =
        catalog_each_record(selection.searcher->catalog, 0, select_record, &selection, error);
    g_free(selection.last_text);
    return done;
}

typedef struct {
    int64_t time;
    NumberSet *records;
} Capturing;

static bool note_if_captured_by(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    Capturing *capturing = context;
    if (record->captured <= capturing->time)
        numberset_add(capturing->records, record->entry);
    return true;
}

static NumberSet *narrow(Searcher *searcher, const Narrowing *narrowing, GError **error)
{
    bool dated = narrowing->as_of != TIMESTAMP_UNKNOWN;
    g_autoptr(NumberSet) records = numberset_new();
    Capturing capturing = {dated ? narrowing->as_of : INT64_MAX, records};
    return catalog_each_record(searcher->catalog, 0, note_if_captured_by, &capturing, error) &&
                   catalog_drop_outdated(searcher->catalog, capturing.time, dated, records, error)
               ? g_steal_pointer(&records)
               : NULL;
}

typedef struct {
    Searcher *searcher;
    HitFunc *each;
    void *context;
} Joining;

static bool join(void *context, const Item *item, GError **error)
{
    Joining *joining = context;
    Searcher *searcher = joining->searcher;
    Record *record = &searcher->record;
    if (record->entry != item->record &&
        !catalog_record(searcher->catalog, item->record, record, error))
        return false;
    if (!record->entry)
        return fail(error, FAULT_DAMAGED, "the catalog lacks a record that the postings have");
    Hit hit = {.id = {record->epoch, record->entry, item->number},
               .parent = {record->epoch, item->number ? record->entry : 0, item->parent},
               .item = item,
               .record = record,
               .custodian = custodians_of(searcher->custodians, record)};
    return joining->each(joining->context, &hit, error);
}

bool searcher_find(Searcher *searcher, const Query *query, const Narrowing *narrowing,
                   HitFunc *each, void *context, Tally *tally, GError **error)
{
    bool narrowed = narrowing->latest || narrowing->as_of != TIMESTAMP_UNKNOWN;
    g_autoptr(NumberSet) records = narrowed ? narrow(searcher, narrowing, error) : NULL;
    return ((records || !narrowed) &&
            hits_find(searcher->index, query, &(Scope){records, select_records, searcher},
                      each ? join : NULL, &(Joining){searcher, each, context}, tally, error)) ||
           catalog_advise_rebuild(error);
}

bool searcher_each_item(Searcher *searcher, bool only_exceptions, uint64_t since, HitFunc *each,
                        void *context, GError **error)
{
    return index_each_item(searcher->index, only_exceptions, since, join,
                           &(Joining){searcher, each, context}, error) ||
           catalog_advise_rebuild(error);
}

typedef struct {
    Store *store;
    Slice address;
} StoredText;

static bool stream_text(void *context, Sink sink, GError **error)
{
    StoredText *text = context;
    return text->address.size == 0 || store_read(text->store, text->address, sink, error);
}

Snippet *searcher_snippet(Searcher *searcher, const Query *query, const Hit *hit, size_t width,
                          GError **error)
{
    Event *event = &searcher->extraction;
    ItemDetail detail = {0};
    bool known = event->entry.number == hit->item->extraction;
    if (!known && !archive_event(searcher->archive, hit->item->extraction, event, error)) {
        event->entry.number = 0;
        return NULL;
    }
    StoredText text = {searcher->archive->store, {0}};
    if (item_in_event(event, hit->item->number, &detail))
        text.address = detail.text;
    return snippet_make(query, stream_text, &text, width, error);
}

void searcher_free(Searcher *searcher)
{
    g_clear_pointer(&searcher->custodians, custodians_free);
    g_clear_pointer(&searcher->catalog, catalog_free);
    g_clear_pointer(&searcher->index, index_free);
    g_free(searcher->shortfall);
    record_clear(&searcher->record);
    event_clear(&searcher->extraction);
    g_free(searcher);
}
