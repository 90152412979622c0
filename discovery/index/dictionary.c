#include "discovery/index/dictionary.h"

#include "base/fault.h"

typedef struct {
    Slice parting_key;
    uint64_t offset, postings_offset;
} Page;

struct Dictionary {
    const Shard *shard;
    BlockReader *blocks;
    const Extent *extent;
    GString *directory;
    GArray *pages;

    size_t next_page;
    GString *page, *key;
    Slice rest; /* of the page */
    uint64_t postings_offset;
};

static bool take_bytes(Slice *in, Slice *bytes)
{
    uint64_t size = 0;
    if (!varint_take(in, &size) || size > in->size)
        return false;
    *bytes = slice_first(*in, size);
    *in = slice_from(*in, size);
    return true;
}

static bool read_directory(Dictionary *dictionary, GError **error)
{
    const Extent *extent = dictionary->extent;
    if (!block_reader_read(dictionary->blocks, extent,
                           extent->postings_size + extent->dictionary_size, extent->directory_size,
                           dictionary->directory, error))
        return false;
    for (Slice rest = slice_of_buffer(dictionary->directory); rest.size;) {
        Page page;
        if (!take_bytes(&rest, &page.parting_key) || !varint_take(&rest, &page.offset) ||
            !varint_take(&rest, &page.postings_offset))
            return shard_fail(dictionary->shard, "a dictionary", error);
        g_array_append_val(dictionary->pages, page);
    }
    return true;
}

Dictionary *dictionary_open(const Shard *shard, BlockReader *blocks, const Extent *extent,
                            GError **error)
{
    g_autoptr(Dictionary) dictionary = g_new(Dictionary, 1);
    *dictionary = (Dictionary){.shard = shard,
                               .blocks = blocks,
                               .extent = extent,
                               .directory = g_string_new(NULL),
                               .pages = g_array_new(false, false, sizeof(Page)),
                               .page = g_string_new(NULL),
                               .key = g_string_new(NULL)};
    return read_directory(dictionary, error) ? g_steal_pointer(&dictionary) : NULL;
}

static bool turn_page(Dictionary *dictionary, GError **error)
{
    const Extent *extent = dictionary->extent;
    const Page *page = &g_array_index(dictionary->pages, Page, dictionary->next_page++);
    uint64_t end =
        dictionary->next_page < dictionary->pages->len ? page[1].offset : extent->dictionary_size;
    if (!block_reader_read(dictionary->blocks, extent, extent->postings_size + page->offset,
                           end - page->offset, g_string_truncate(dictionary->page, 0), error))
        return false;
    dictionary->rest = slice_of_buffer(dictionary->page);
    dictionary->postings_offset = page->postings_offset;
    return true;
}

bool dictionary_next(Dictionary *dictionary, DictionaryEntry *entry, GError **error)
{
    *entry = (DictionaryEntry){0};
    if (dictionary->rest.size == 0) {
        if (dictionary->next_page == dictionary->pages->len)
            return true;
        if (!turn_page(dictionary, error))
            return false;
    }
    Slice *rest = &dictionary->rest, ending;
    uint64_t shared = 0, items = 0, positions = 0;
    if (!varint_take(rest, &shared) || shared > dictionary->key->len ||
        !take_bytes(rest, &ending) || !varint_take(rest, &items) || !varint_take(rest, &positions))
        return shard_fail(dictionary->shard, "a dictionary", error);
    g_string_set_size(dictionary->key, shared + ending.size);
    memcpy(dictionary->key->str + shared, ending.data, ending.size);
    entry->key = slice_of_buffer(dictionary->key);
    entry->postings = (Postings){dictionary->postings_offset, (uint32_t)items, (uint32_t)positions};
    dictionary->postings_offset += items + positions;
    return true;
}

bool dictionary_seek(Dictionary *dictionary, Slice key, DictionaryEntry *entry, GError **error)
{
    size_t low = 0, high = dictionary->pages->len;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (key_compare(g_array_index(dictionary->pages, Page, middle).parting_key, key) <= 0)
            low = middle;
        else
            high = middle;
    }
    dictionary->next_page = low;
    dictionary->rest = (Slice){0};
    do {
        if (!dictionary_next(dictionary, entry, error))
            return false;
    } while (entry->key.size && key_compare(entry->key, key) < 0);
    return true;
}

void dictionary_free(Dictionary *dictionary)
{
    g_string_free(dictionary->directory, true);
    g_array_unref(dictionary->pages);
    g_string_free(dictionary->page, true);
    g_string_free(dictionary->key, true);
    g_free(dictionary);
}
