#include "discovery/index/merge.h"

#include "base/fault.h"
#include "discovery/index/dictionary.h"
#include "discovery/index/segment_writer.h"

/* The tiers end at 16 kB, 128 kB, 1 MB and 8 MB. Larger segments are left alone. */
enum { TIER_WIDTH = 8, FIRST_TIER = 16 * 1024, LAST_TIER = 8 * 1024 * 1024 };

typedef struct {
    const Extent *extent;
    BlockReader *blocks;
    Dictionary *dictionary;
    DictionaryEntry entry;
} Input;

static void input_clear(void *data)
{
    Input *input = data;
    g_clear_pointer(&input->dictionary, dictionary_free);
    block_reader_free(input->blocks);
}

/* One word's postings, as they are joined. */
typedef struct {
    GString *items, *positions, *scratch;
    uint64_t last_place;
} Joined;

static bool join(const Shard *shard, Input *input, Joined *joined, GError **error)
{
    Postings postings = input->entry.postings;
    if (!block_reader_read(input->blocks, input->extent, postings.offset, postings.items_size,
                           g_string_truncate(joined->scratch, 0), error) ||
        !block_reader_read(input->blocks, input->extent, postings.offset + postings.items_size,
                           postings.positions_size, joined->positions, error))
        return false;
    ItemCursor cursor = {.rest = slice_of_buffer(joined->scratch)};
    for (; item_cursor_next(&cursor); joined->last_place = cursor.place)
        postings_put_item(joined->items, (uint32_t)(cursor.place - joined->last_place),
                          cursor.size);
    if (cursor.rest.size)
        return shard_fail(shard, "a list of items", error);
    return dictionary_next(input->dictionary, &input->entry, error);
}

static Slice least_key(const GArray *inputs)
{
    Slice least = {0};
    for (unsigned i = 0; i < inputs->len; i++) {
        Slice key = g_array_index(inputs, Input, i).entry.key;
        if (key.size && (least.size == 0 || key_compare(key, least) < 0))
            least = key;
    }
    return least;
}

static bool join_all(const Shard *shard, GArray *inputs, SegmentWriter *out, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) items = g_string_new(NULL);
    g_autoptr(GString) positions = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (Slice least; (least = least_key(inputs)).size;) {
        buffer_append(g_string_truncate(key, 0), least);
        Joined joined = {g_string_truncate(items, 0), g_string_truncate(positions, 0), scratch, 0};
        for (unsigned i = 0; i < inputs->len; i++) {
            Input *input = &g_array_index(inputs, Input, i);
            if (slice_equal(input->entry.key, slice_of_buffer(key)) &&
                !join(shard, input, &joined, error))
                return false;
        }
        if (!segment_writer_add(out, slice_of_buffer(key), slice_of_buffer(items),
                                slice_of_buffer(positions), error))
            return false;
    }
    return true;
}

/* Replaces the segments from `first` on with one. */
static bool merge_from(Shard *shard, BlockWriter *blocks, unsigned first, GError **error)
{
    const Extent *extents = (const Extent *)shard->segments->data;
    unsigned end = shard->segments->len;
    g_autoptr(GArray) inputs = g_array_new(false, true, sizeof(Input));
    g_array_set_clear_func(inputs, input_clear);
    for (unsigned i = first; i < end; i++) {
        g_array_set_size(inputs, inputs->len + 1);
        Input *input = &g_array_index(inputs, Input, i - first);
        input->extent = &extents[i];
        input->blocks = block_reader_new(shard);
        input->dictionary = dictionary_open(shard, input->blocks, input->extent, error);
        if (!input->dictionary || !dictionary_next(input->dictionary, &input->entry, error))
            return false;
    }
    Extent merged = {.first_item = extents[first].first_item,
                     .last_item = extents[end - 1].last_item};
    g_autoptr(SegmentWriter) out = segment_writer_new(shard, blocks);
    if (!join_all(shard, inputs, out, error) || !segment_writer_finish(out, &merged, error))
        return false;
    for (unsigned i = first; i < end; i++)
        if (!block_writer_drop(blocks, &extents[i], error))
            return false;
    g_array_set_size(shard->segments, first);
    g_array_append_val(shard->segments, merged);
    return true;
}

bool merge_segments(Shard *shard, BlockWriter *blocks, GError **error)
{
    for (uint64_t tier = FIRST_TIER; tier <= LAST_TIER; tier *= TIER_WIDTH) {
        /* Smaller segments are swept along but not counted, or a large one would be rewritten at
         * every few commits. */
        unsigned first = shard->segments->len, in_tier = 0;
        uint64_t total = 0;
        for (; first > 0 && total < LAST_TIER * TIER_WIDTH; first--) {
            uint64_t size = extent_size(&g_array_index(shard->segments, Extent, first - 1));
            if (size >= tier)
                break;
            in_tier += tier == FIRST_TIER || size >= tier / TIER_WIDTH;
            total += size;
        }
        bool room = false;
        if (in_tier >= TIER_WIDTH && !block_writer_has_room(blocks, total, &room, error))
            return false;
        if (room && !merge_from(shard, blocks, first, error))
            return false;
    }
    return true;
}
