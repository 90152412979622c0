#include "discovery/index/erasure.h"

#include "base/fault.h"
#include "base/file.h"
#include "discovery/index/dictionary.h"
#include "discovery/index/vocabulary.h"

typedef struct {
    Shard *shard;
    const NumberSet *records;
    ItemSet *voided; /* the places that go this time */
    BlockWriter *blocks;
    const FieldSource *source;
    const ItemSet *kept;
} Erasure;

static bool void_if_destroyed(void *context, const Item *item, GError **error)
{
    const Erasure *erasure = context;
    if (!numberset_has(erasure->records, item->record))
        return true;
    itemset_add(erasure->voided, item->slot);
    return shard_void_item(erasure->shard, item, error);
}

/* Gives one word's postings without the voided items. */
static bool sift(const Erasure *erasure, Slice postings, size_t items_size, GString *items,
                 GString *positions, GError **error)
{
    g_string_truncate(items, 0);
    g_string_truncate(positions, 0);
    Slice all = slice_from(postings, items_size);
    ItemCursor cursor = {.rest = slice_first(postings, items_size)};
    for (uint64_t last = 0; item_cursor_next(&cursor);) {
        if (cursor.place >= erasure->voided->bound || cursor.size > all.size - cursor.offset)
            return shard_fail(erasure->shard, "a list of items", error);
        if (itemset_has(erasure->voided, (uint32_t)cursor.place))
            continue;
        postings_put_item(items, (uint32_t)(cursor.place - last), cursor.size);
        buffer_append(positions, slice_first(slice_from(all, cursor.offset), cursor.size));
        last = cursor.place;
    }
    return cursor.rest.size == 0 || shard_fail(erasure->shard, "a list of items", error);
}

/* The words of the items that stay. */
typedef struct {
    const FieldSource *source;
    void *reader;
    Words *words;
    Vocabulary *vocabulary;
} Recital;

static bool take_word(void *vocabulary, const Word *word, G_GNUC_UNUSED GError **error)
{
    vocabulary_add(vocabulary, word->text);
    return true;
}

static bool begin_field(void *context, const char *field, Sink *text, GError **error)
{
    const Recital *recital = context;
    if (!words_finish(recital->words, error))
        return false;
    vocabulary_select(recital->vocabulary, field);
    *text = words_sink(recital->words);
    return true;
}

static bool recite_item(void *context, const Item *item, GError **error)
{
    Recital *recital = context;
    ItemLead lead = item_lead(item);
    return recital->source->read(recital->reader, &lead, true, (FieldTaker){begin_field, recital},
                                 error) &&
           words_finish(recital->words, error);
}

/* Where the postings are in a cluster, only the items themselves can tell which words they have. */
static bool recite(const Erasure *erasure, const Extent *extent, Vocabulary *vocabulary,
                   GError **error)
{
    g_autoptr(ItemSet) places = itemset_new(erasure->kept->bound);
    for (uint32_t place = extent->first_item; place <= extent->last_item && place < places->bound;
         place++)
        itemset_add(places, place);
    itemset_intersect(places, erasure->kept);
    const FieldSource *source = erasure->source;
    g_autoptr(Words) words = words_new(WORDS_WITH_MARKERS, source->site, take_word, vocabulary);
    Recital recital = {source, source->open(source->context), words, vocabulary};
    bool done = shard_each_item(erasure->shard, places, recite_item, &recital, error);
    source->close(recital.reader);
    return done;
}

/* Its size is 0 afterwards if no word is left. */
static bool rewrite_segment(const Erasure *erasure, Extent *extent, GError **error)
{
    const Extent old = *extent;
    g_autoptr(Vocabulary) remaining = erasure->shard->cluster ? vocabulary_new() : NULL;
    if (remaining && !recite(erasure, &old, remaining, error))
        return false;
    g_autoptr(BlockReader) reader = block_reader_new(erasure->shard);
    g_autoptr(Dictionary) dictionary = dictionary_open(erasure->shard, reader, &old, error);
    g_autoptr(SegmentWriter) out = segment_writer_new(erasure->shard, erasure->blocks);
    g_autoptr(GString) postings = g_string_new(NULL);
    g_autoptr(GString) items = g_string_new(NULL);
    g_autoptr(GString) positions = g_string_new(NULL);
    for (DictionaryEntry entry; dictionary && dictionary_next(dictionary, &entry, error);) {
        if (entry.key.size == 0)
            return segment_writer_finish(out, extent, error) &&
                   block_writer_drop(erasure->blocks, &old, error);
        Postings at = entry.postings;
        if (!block_reader_read(reader, &old, at.offset, (uint64_t)at.items_size + at.positions_size,
                               g_string_truncate(postings, 0), error) ||
            !sift(erasure, slice_of_buffer(postings), at.items_size, items, positions, error) ||
            ((items->len || (remaining && vocabulary_has(remaining, entry.key))) &&
             !segment_writer_add(out, entry.key, slice_of_buffer(items), slice_of_buffer(positions),
                                 error)))
            return false;
    }
    return false;
}

static bool rewrite_segments(const Erasure *erasure, GError **error)
{
    GArray *segments = erasure->shard->segments;
    for (unsigned i = segments->len; i--;) {
        Extent *extent = &g_array_index(segments, Extent, i);
        uint32_t place = itemset_next(erasure->voided, extent->first_item);
        if (place <= extent->last_item && !rewrite_segment(erasure, extent, error))
            return false;
        if (extent_size(extent) == 0)
            g_array_remove_index(segments, i);
    }
    /* Readers tell by this that the segments have changed, even if none was written. */
    erasure->shard->next_block++;
    return block_writer_sync(erasure->blocks, error);
}

static bool erase_from_shard(Shard *shard, uint64_t cap, const NumberSet *records,
                             const FieldSource *source, GError **error)
{
    g_autoptr(ItemSet) kept = shard_kept(shard, error);
    g_autoptr(ItemSet) voided = itemset_new(shard->items);
    g_autoptr(BlockWriter) blocks = kept ? block_writer_open(shard, cap, error) : NULL;
    Erasure erasure = {shard, records, voided, blocks, source, kept};
    if (!blocks || !database_begin_erasure(shard->database, error) ||
        !shard_each_item(shard, kept, void_if_destroyed, &erasure, error))
        return false;
    if (!itemset_is_empty(voided)) {
        itemset_subtract(kept, voided);
        shard_set_kept(shard, kept);
        if (!rewrite_segments(&erasure, error) || !shard_save(shard, shard->mark, error))
            return false;
    }
    return database_commit_erasure(shard->database, error) &&
           database_run(shard->database, "PRAGMA shrink_memory", error);
}

bool index_erase(const char *folder, uint64_t cap, const NumberSet *records,
                 const FieldSource *source, GError **error)
{
    g_autoptr(Series) series = series_open(folder, &SHARD_LAYOUT, true, error);
    for (size_t i = 0; series && i < series_count(series); i++) {
        g_autoptr(Shard) shard = shard_open(series, i, error);
        if (!shard || !erase_from_shard(shard, cap, records, source, error))
            return false;
    }
    return series;
}

/* The first flush waits for the readers that may still use the old blocks of overflow files. */
static bool scrub_shard(Shard *shard, uint64_t cap, const char *scratch, GError **error)
{
    bool needs = false;
    g_autoptr(BlockWriter) leftovers_removed = block_writer_open(shard, cap, error);
    return leftovers_removed && database_flush(shard->database, error) &&
           database_needs_scrub(shard->database, &needs, error) &&
           (!needs || (blocks_scrub(shard, scratch, error) &&
                       database_scrub(shard->database, scratch, error) &&
                       database_run(shard->database, "PRAGMA shrink_memory", error)));
}

bool index_scrub(const char *folder, uint64_t cap, const char *scratch, GError **error)
{
    g_autoptr(Series) series = series_open(folder, &SHARD_LAYOUT, true, error);
    for (size_t i = 0; series && i < series_count(series); i++) {
        g_autoptr(Shard) shard = shard_open(series, i, error);
        if (!shard || !scrub_shard(shard, cap, scratch, error))
            return false;
    }
    return series && folder_sync(folder, error);
}
