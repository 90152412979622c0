#include "discovery/index/segment_writer.h"

#include "base/wire.h"

enum { PAGE_BYTES = 2048 };

struct SegmentWriter {
    BlockWriter *blocks;
    uint64_t first_block, postings_size;
    GString *dictionary, *directory, *last_key;
    size_t page_start;
};

SegmentWriter *segment_writer_new(const Shard *shard, BlockWriter *blocks)
{
    SegmentWriter *writer = g_new(SegmentWriter, 1);
    *writer = (SegmentWriter){.blocks = blocks,
                              .first_block = shard->next_block,
                              .dictionary = g_string_new(NULL),
                              .directory = g_string_new(NULL),
                              .last_key = g_string_new(NULL)};
    return writer;
}

static void start_page(SegmentWriter *writer, Slice parting_key)
{
    writer->page_start = writer->dictionary->len;
    varint_append(writer->directory, parting_key.size);
    buffer_append(writer->directory, parting_key);
    varint_append(writer->directory, writer->page_start);
    varint_append(writer->directory, writer->postings_size);
}

bool segment_writer_add(SegmentWriter *writer, Slice key, Slice items, Slice positions,
                        GError **error)
{
    Slice last = slice_of_buffer(writer->last_key);
    size_t shared = 0;
    while (shared < MIN(key.size, last.size) && key.data[shared] == last.data[shared])
        shared++;
    if (last.size == 0 || writer->dictionary->len - writer->page_start >= PAGE_BYTES) {
        start_page(writer, slice_first(key, shared + 1));
        shared = 0;
    }
    Slice rest = slice_from(key, shared);
    varint_append(writer->dictionary, shared);
    varint_append(writer->dictionary, rest.size);
    buffer_append(writer->dictionary, rest);
    varint_append(writer->dictionary, items.size);
    varint_append(writer->dictionary, positions.size);
    buffer_append(g_string_truncate(writer->last_key, shared), rest);

    writer->postings_size += items.size + positions.size;
    return block_writer_add(writer->blocks, items, error) &&
           block_writer_add(writer->blocks, positions, error);
}

bool segment_writer_finish(SegmentWriter *writer, Extent *extent, GError **error)
{
    extent->first_block = writer->first_block;
    extent->postings_size = writer->postings_size;
    extent->dictionary_size = writer->dictionary->len;
    extent->directory_size = writer->directory->len;
    return block_writer_add(writer->blocks, slice_of_buffer(writer->dictionary), error) &&
           block_writer_add(writer->blocks, slice_of_buffer(writer->directory), error) &&
           block_writer_end_run(writer->blocks, error);
}

void segment_writer_free(SegmentWriter *writer)
{
    g_string_free(writer->dictionary, true);
    g_string_free(writer->directory, true);
    g_string_free(writer->last_key, true);
    g_free(writer);
}
