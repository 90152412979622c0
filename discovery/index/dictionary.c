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
    uint32_t *starts; /* of each page's entry in it */
    size_t pages;

    size_t next_page;
    GString *page, *key;
    Slice rest; /* of the page */
    uint64_t postings_offset;
};

static inline bool take_bytes(Slice *in, Slice *bytes)
{
    uint64_t size = 0;
    if (!varint_take(in, &size) || size > in->size)
        return false;
    *bytes = slice_first(*in, size);
    *in = slice_from(*in, size);
    return true;
}

static inline bool take_page(Slice *in, Page *page)
{
    return take_bytes(in, &page->parting_key) && varint_take(in, &page->offset) &&
           varint_take(in, &page->postings_offset);
}

static bool read_directory(Dictionary *dictionary, GError **error)
{
    const Extent *extent = dictionary->extent;
    if (!block_reader_read(dictionary->blocks, extent,
                           extent->postings_size + extent->dictionary_size, extent->directory_size,
                           dictionary->directory, error))
        return false;
    Slice rest = slice_of_buffer(dictionary->directory);
    dictionary->starts = g_new(uint32_t, rest.size / 3 + 1);
    for (Page page; rest.size;) {
        dictionary->starts[dictionary->pages++] =
            (uint32_t)(dictionary->directory->len - rest.size);
        if (!take_page(&rest, &page))
            return shard_fail(dictionary->shard, "a dictionary", error);
    }
    return true;
}

static Page page_at(const Dictionary *dictionary, size_t index)
{
    Page page = {.offset = dictionary->extent->dictionary_size};
    if (index < dictionary->pages)
        take_page((Slice[]){slice_from(slice_of_buffer(dictionary->directory),
                                       dictionary->starts[index])},
                  &page);
    return page;
}

Dictionary *dictionary_open(const Shard *shard, BlockReader *blocks, const Extent *extent,
                            GError **error)
{
    g_autoptr(Dictionary) dictionary = g_new(Dictionary, 1);
    *dictionary = (Dictionary){.shard = shard,
                               .blocks = blocks,
                               .extent = extent,
                               .directory = g_string_new(NULL),
                               .page = g_string_new(NULL),
                               .key = g_string_new(NULL)};
    return read_directory(dictionary, error) ? g_steal_pointer(&dictionary) : NULL;
}

static bool turn_page(Dictionary *dictionary, GError **error)
{
    const Extent *extent = dictionary->extent;
    Page page = page_at(dictionary, dictionary->next_page++);
    uint64_t end = page_at(dictionary, dictionary->next_page).offset;
    if (!block_reader_read(dictionary->blocks, extent, extent->postings_size + page.offset,
                           end - page.offset, g_string_truncate(dictionary->page, 0), error))
        return false;
    dictionary->rest = slice_of_buffer(dictionary->page);
    dictionary->postings_offset = page.postings_offset;
    return true;
}

bool dictionary_next(Dictionary *dictionary, DictionaryEntry *entry, GError **error)
{
    *entry = (DictionaryEntry){0};
    if (dictionary->rest.size == 0) {
        if (dictionary->next_page == dictionary->pages)
            return true;
        if (!turn_page(dictionary, error))
            return false;
    }
    Slice *rest = &dictionary->rest, ending;
    uint64_t shared = 0, items = 0, positions = 0;
    if (!varint_take(rest, &shared) || shared > dictionary->key->len ||
        !take_bytes(rest, &ending) || !varint_take(rest, &items) || !varint_take(rest, &positions))
        return shard_fail(dictionary->shard, "a dictionary", error);
    GString *key = dictionary->key;
    if (shared + ending.size >= key->allocated_len)
        g_string_set_size(key, shared + ending.size);
    memcpy(key->str + shared, ending.data, ending.size);
    key->len = shared + ending.size;
    key->str[key->len] = '\0';
    entry->key = slice_of_buffer(dictionary->key);
    entry->postings = (Postings){dictionary->postings_offset, (uint32_t)items, (uint32_t)positions};
    dictionary->postings_offset += items + positions;
    return true;
}

bool dictionary_seek(Dictionary *dictionary, Slice key, DictionaryEntry *entry, GError **error)
{
    size_t low = 0, high = dictionary->pages;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (key_compare(page_at(dictionary, middle).parting_key, key) <= 0)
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
    g_free(dictionary->starts);
    g_string_free(dictionary->page, true);
    g_string_free(dictionary->key, true);
    g_free(dictionary);
}
