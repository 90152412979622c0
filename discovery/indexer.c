#include "discovery/indexer.h"

#include "archive/delivery.h"
#include "archive/destroyed.h"
#include "base/encoding.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/spool.h"
#include "base/timestamp.h"
#include "discovery/cluster/cluster.h"
#include "discovery/dictionaries.h"
#include "discovery/index/erasure.h"
#include "discovery/index/index_writer.h"
#include "discovery/index/kinship.h"
#include "discovery/index/site_words.h"
#include "discovery/item_fields.h"
#include "discovery/items.h"
#include "discovery/premises_of.h"
#include "discovery/reading/delivered.h"
#include "discovery/worker/reading.h"

/* How long new items may wait for more before they are made searchable. */
enum { COMMIT_PAUSE = G_USEC_PER_SEC / 2 };

typedef struct {
    Archive *archive;
    Catalog *catalog;
    IndexWriter *writer;
    SiteWords *words;
    uint64_t words_entry;
    Event extraction, capture;
    GString *text;
    FreshTexts *fresh;
} Indexer;

static void indexer_clear(Indexer *indexer)
{
    g_clear_pointer(&indexer->writer, index_writer_free);
    g_clear_pointer(&indexer->words, site_words_free);
    event_clear(&indexer->extraction);
    event_clear(&indexer->capture);
    g_string_free(indexer->text, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Indexer, indexer_clear)

static bool begin_field(void *writer, const char *field, Sink *text, GError **error)
{
    return index_writer_begin_field(writer, field, text, error);
}

static void copy_to_row(Item *item, const ItemDetail *detail)
{
    for (Measure measure = 0; measure < MEASURES; measure++)
        item->measures[measure] = TIMESTAMP_UNKNOWN;
    item->measures[MEASURE_DATE] = item_date(detail);
    Slice list = detail->properties;
    for (PropertyDetail property; property_detail_take(&list, &property);) {
        if (g_str_equal(property.name, "language"))
            item->language = property.value;
        Measure measure = measure_named(property.name);
        uint64_t count = 0;
        int64_t first = 0, last = 0;
        if (measure == MEASURE_PAGES && decimal_parse(property.value, &count))
            item->measures[measure] = (int64_t)count;
        else if (measure < MEASURE_PAGES && timestamp_parse(property.value, &first, &last, NULL))
            item->measures[measure] = first;
    }
}

/* An item's row comes before its words, so it must be known by then whether its text is lost. */
static bool preview_text(Indexer *indexer, Slice text, bool *loaded, GError **error)
{
    Address address;
    if (!address_parse(&address, text, error))
        return false;
    *loaded = address.size <= SPOOL_MEMORY;
    if (fresh_texts_take(indexer->fresh, text, indexer->text))
        return true;
    return *loaded ? store_load(indexer->archive->store, text, indexer->text, error)
                   : store_check(indexer->archive->store, text, error);
}

static bool add_text(Indexer *indexer, Slice text, bool loaded, GError **error)
{
    Sink sink;
    if (!index_writer_begin_field(indexer->writer, "text", &sink, error))
        return false;
    return loaded ? sink_write(sink, slice_of_buffer(indexer->text), error)
                  : item_text_stream(indexer->archive->store, text, sink, error);
}

static uint64_t kinship_in(const Capture *capture)
{
    Slice properties = capture->properties;
    uint64_t family = delivery_family(capture->space, properties);
    return kinship_of(family, family && property_detail_find(&properties, PROPERTY_ATTACHED));
}

static bool add_item(Indexer *indexer, const ItemDetail *detail, GError **error)
{
    const Capture *capture = &indexer->capture.as.capture;
    Address content;
    if (!address_parse(&content, detail->number ? detail->content : capture->content, error))
        return false;
    Entry captured = indexer->capture.entry;
    captured.time = entry_occurred(&captured);
    Provenance provenance = {captured.epoch,
                             captured.time,
                             capture->attributes.modified,
                             effective_time(capture->effective, &captured),
                             capture->source,
                             capture->custodian};
    Item item = {.record = indexer->capture.entry.number,
                 .number = detail->number,
                 .parent = detail->number ? detail->parent : kinship_in(capture),
                 .extraction = indexer->extraction.entry.number,
                 .detail = indexer->extraction.entry.detail,
                 .name = detail->number ? detail->name : path_name(capture->path),
                 .type = detail->type,
                 .sha256 = content.sha256,
                 .size = content.size,
                 .extractor = detail->extractor,
                 .copied = detail->copies > 0,
                 .container = detail->container,
                 .sha1 = detail->sha1,
                 .md5 = detail->md5,
                 .reason = detail->reason,
                 .message = detail->message,
                 .provenance = &provenance};
    copy_to_row(&item, detail);
    bool loaded = false;
    g_autoptr(GError) loss = NULL;
    if (detail->text.size && !preview_text(indexer, detail->text, &loaded, &loss)) {
        if (!store_fault_is_loss(loss))
            return fail_with(error, &loss);
        item.reason = REASON_DAMAGED;
        item.message = loss->message;
    }
    FieldTaker taker = {begin_field, indexer->writer};
    return index_writer_begin_item(indexer->writer, &item, error) &&
           item_fields_give(capture, detail, item.reason, taker, error) &&
           (detail->text.size == 0 || loss || add_text(indexer, detail->text, loaded, error)) &&
           index_writer_end_item(indexer->writer, error);
}

/* A lost detail may be passed over only if the catalog counts it, so that searches will say so. */
static bool read_detail(Indexer *indexer, Event *event, bool *lost, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (archive_detail(indexer->archive, event, &cause))
        return true;
    if (!store_fault_is_loss(cause) && !fault_is(cause, FAULT_DESTROYED))
        return fail_with(error, &cause);
    return catalog_has_gap(indexer->catalog, event->entry.number, lost, error) &&
           (*lost || fail(error, FAULT_DAMAGED,
                          "%s; run 'muniment verify', then 'muniment rebuild'", cause->message));
}

static bool take_entry(Indexer *indexer, uint64_t number, GError **error)
{
    Event *extraction = &indexer->extraction;
    if (!archive_entry(indexer->archive, number, extraction, error))
        return false;
    if (extraction->entry.action != ACTION_EXTRACTED ||
        archive_passes_over(indexer->archive, &extraction->entry))
        return true;
    bool erased = false, lost = false;
    if (!archive_erased(indexer->archive, &extraction->entry, &erased, error))
        return false;
    if (erased)
        return true;
    if (!archive_entry(indexer->archive, extraction->entry.subject, &indexer->capture, error) ||
        !read_detail(indexer, extraction, &lost, error) ||
        (!lost && !read_detail(indexer, &indexer->capture, &lost, error)))
        return false;
    if (lost)
        return true;
    Slice items = extraction->as.extraction.items, retired = extraction->as.extraction.retired;
    for (Description old; description_take(&retired, &old);)
        if (!index_writer_retire(indexer->writer, number, old.entry, old.number, error))
            return false;
    for (ItemDetail item; item_detail_take(&items, &item);)
        if (!item_is_bundle(&item) && !add_item(indexer, &item, error))
            return false;
    return true;
}

static bool open_writer(Indexer *indexer, const char *folder, GError **error)
{
    Archive *archive = indexer->archive;
    indexer->writer = index_writer_open(folder, ledger_head(archive->ledger)->cap, error);
    if (!indexer->writer)
        return catalog_advise_rebuild(error);
    return archive_check_mark(archive, index_writer_mark(indexer->writer), error);
}

/* So an index that has passed a `destroyed` entry has none of its items. */
static bool erase_if_behind(Indexer *indexer, GError **error)
{
    Archive *archive = indexer->archive;
    const Head *head = ledger_head(archive->ledger);
    uint64_t position = index_writer_mark(indexer->writer).position;
    if (position == 0 || position > head->destroyed)
        return true;
    g_clear_pointer(&indexer->writer, index_writer_free);
    const Destroyed *destroyed = archive_destroyed(archive, error);
    FieldSource source = item_fields_source(archive, indexer->words);
    if (!destroyed ||
        !(index_erase(archive->index, head->cap, destroyed->records, &source, error) ||
          catalog_advise_rebuild(error)) ||
        !open_writer(indexer, archive->index, error))
        return false;
    index_writer_set_words(indexer->writer, indexer->words, indexer->words_entry);
    return true;
}

static bool use_words(Indexer *indexer, const Event *configured, GError **error)
{
    const char *words = configured->as.configuration.words;
    indexer->words = words ? site_words_new(words, error) : NULL;
    if (words && !indexer->words)
        return false;
    indexer->words_entry = words ? configured->entry.number : 0;
    index_writer_set_words(indexer->writer, indexer->words, indexer->words_entry);
    return true;
}

/* An index keeps the site words that it began with, so that all its texts are cut alike. */
static bool choose_words(Indexer *indexer, GError **error)
{
    Catalog *catalog = indexer->catalog;
    g_auto(Event) event = {0};
    uint64_t entry = 0;
    return (index_writer_words_entry(indexer->writer, &entry)
                ? configuration_in(catalog, entry, &event, error) || catalog_advise_rebuild(error)
                : configuration_before(catalog, catalog_position(catalog), &event, error)) &&
           use_words(indexer, &event, error);
}

/* An index that has begun keeps its place, whether or not a new one is to be `embedded`. */
static bool choose_keeper(Indexer *indexer, bool embedded, GError **error)
{
    uint64_t cluster = 0;
    bool begun = index_writer_cluster(indexer->writer, &cluster);
    return (begun ? cluster == 0 : embedded) ||
           cluster_attach(premises_of(indexer->archive), indexer->writer, error);
}

static bool catch_up(Indexer *indexer, uint64_t *position, uint64_t end, Progress *progress,
                     GError **error)
{
    progress->total = progress->done + end - *position;
    for (; *position < end && !interrupt_requested(); progress->done++) {
        Mark mark;
        if (!take_entry(indexer, (*position)++, error) ||
            !ledger_mark(indexer->archive->ledger, *position, &mark, error) ||
            !index_writer_advance(indexer->writer, mark, error))
            return false;
    }
    return true;
}

static bool follow(Archive *archive, bool embedded, Relay *extracted, FreshTexts *texts,
                   Progress *progress, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, NULL, error);
    g_auto(Indexer) indexer = {archive, catalog, .text = g_string_new(NULL), .fresh = texts};
    if (!catalog || !open_writer(&indexer, archive->index, error) ||
        !choose_words(&indexer, error) || !erase_if_behind(&indexer, error) ||
        !choose_keeper(&indexer, embedded, error))
        return false;
    for (uint64_t position = index_writer_mark(indexer.writer).position;;) {
        RelayState seen = relay_state(extracted);
        /* It stays within the catalog, so that every hit has its record there. */
        if (!catalog_follow(catalog, NULL, error) ||
            !catch_up(&indexer, &position, catalog_position(catalog), progress, error))
            return false;
        if (seen.closed || interrupt_requested())
            return index_writer_commit(indexer.writer, error) && interrupt_check(error);
        if (relay_wait_for(extracted, seen, COMMIT_PAUSE))
            continue;
        if (!index_writer_commit(indexer.writer, error))
            return false;
        relay_wait(extracted, seen);
    }
}

bool indexer_follow(Archive *archive, Relay *extracted, FreshTexts *texts, Progress *progress,
                    GError **error)
{
    return follow(archive, false, extracted, texts, progress, error);
}

bool indexer_recover(Archive *archive, Progress *progress, GError **error)
{
    Relay nothing_more = {.state.closed = true};
    bool done = follow(archive, true, &nothing_more, NULL, progress, error);
    relay_clear(&nothing_more);
    return done;
}

bool indexer_build(Catalog *catalog, const char *folder, uint64_t position, uint64_t words_entry,
                   GError **error)
{
    g_auto(Indexer) indexer = {catalog_archive(catalog), catalog, .text = g_string_new(NULL)};
    g_auto(Event) event = {0};
    return configuration_in(catalog, words_entry, &event, error) &&
           open_writer(&indexer, folder, error) && use_words(&indexer, &event, error) &&
           catch_up(&indexer, &(uint64_t){0}, position, &(Progress){0}, error) &&
           interrupt_check(error) && index_writer_commit(indexer.writer, error);
}
