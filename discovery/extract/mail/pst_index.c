#include "discovery/extract/mail/pst_index.h"

#include "base/fault.h"
#include "base/size.h"
#include "discovery/extract/mail/mapi.h"

#include <zlib.h>

enum { WINDOW = 1024 * 1024, PROGRESS_STEP = 256 * WINDOW, LEVELS_MOST = 16 };

static const PstLayout ANSI = {4, 168, 512, 496, 1, 500, 4, 8, 64, 12, 16};
static const PstLayout UNICODE = {8, 184, 512, 488, 1, 496, 8, 4, 64, 16, 16};
static const PstLayout LARGE_PAGES = {8, 184, 4096, 4056, 2, 4072, 8, 4, 512, 24, 19};

typedef struct {
    PstIndex *index;
    Output *output;
    uint64_t loaded;
    unsigned live_blocks, live_nodes; /* how many the trees gave, which come first */
    bool scanning;                    /* the pages now read may be out of date */
} Reader;

size_t pst_root_place(const PstLayout *layout, PstTree tree)
{
    return layout->root + layout->word * (tree == PST_NODE_TREE ? 4 : 6);
}

size_t pst_entry_size(const PstLayout *layout, PstTree tree, unsigned level)
{
    return layout->word * (tree == PST_NODE_TREE && level == 0 ? 4 : 3);
}

size_t pst_block_extent(const PstLayout *layout, size_t data_size)
{
    size_t unit = layout->block_unit;
    return (data_size + layout->block_trailer_size + unit - 1) / unit * unit;
}

static void note_damage(Reader *reader, const char *what)
{
    if (reader->scanning)
        return;
    reader->index->damaged = true;
    output_reason(reader->output, REASON_CORRUPT, "%s, so items may be missing", what);
}

/* NULL if it is not all there. */
static GBytes *load(Reader *reader, uint64_t offset, size_t size)
{
    const Input *input = reader->index->input;
    if (offset > input->size || size > input->size - offset)
        return NULL;
    /* A sound file is read twice over, but entries that share their targets have no end. */
    if (reader->loaded / 16 > input->size) {
        output_reason(reader->output, REASON_LIMIT, "its index names the same parts over and over");
        return NULL;
    }
    if ((reader->loaded + size) / PROGRESS_STEP > reader->loaded / PROGRESS_STEP)
        output_progress(reader->output);
    reader->loaded += size;
    return input_load(input, offset, size, NULL);
}

/* The lowest bit of a block's id is reserved. */
static int compare_blocks(const void *a, const void *b)
{
    uint64_t first = ((const PstBlock *)a)->id / 2, second = ((const PstBlock *)b)->id / 2;
    return (first > second) - (first < second);
}

static int compare_nodes(const void *a, const void *b)
{
    uint32_t first = ((const PstNode *)a)->id, second = ((const PstNode *)b)->id;
    return (first > second) - (first < second);
}

/* The best of a node's versions first. Blocks' ids only grow, so the highest is the latest. */
static int compare_versions(const void *a, const void *b)
{
    const PstNode *first = a, *second = b;
    if (first->id != second->id)
        return compare_nodes(a, b);
    if (first->lost != second->lost)
        return first->lost - second->lost;
    if (first->recovered != second->recovered)
        return first->recovered - second->recovered;
    return (first->data < second->data) - (first->data > second->data);
}

static const void *find(const GArray *sorted, unsigned count, const void *key, GCompareFunc compare)
{
    size_t size = g_array_get_element_size((GArray *)sorted);
    return count ? bsearch(key, sorted->data, count, size, compare) : NULL;
}

/* Keeps the first of those that are the same. */
static void sort_uniquely(GArray *array, GCompareFunc order, GCompareFunc same)
{
    g_array_sort(array, order);
    size_t size = g_array_get_element_size(array), kept = 0;
    for (size_t i = 0; i < array->len; i++)
        if (kept == 0 || same(array->data + (kept - 1) * size, array->data + i * size) != 0)
            memmove(array->data + kept++ * size, array->data + i * size, size);
    g_array_set_size(array, (unsigned)kept);
}

static void add_block(Reader *reader, PstBlock block)
{
    const PstLayout *layout = reader->index->layout;
    GArray *blocks = reader->index->blocks;
    if (find(blocks, reader->live_blocks, &block, compare_blocks))
        return;
    size_t size = block.sizes & UINT16_MAX, whole = pst_block_extent(layout, size);
    g_autoptr(GBytes) loaded = load(reader, block.offset, whole);
    Slice bytes = loaded ? slice_of_bytes(loaded) : (Slice){0};
    Slice trailer = bytes_at(bytes, whole - layout->block_trailer_size, SIZE_MAX);
    if (!loaded || number_at(trailer, 0, 2) != size ||
        number_at(trailer, layout->trailer_id, layout->word) / 2 != block.id / 2) {
        note_damage(reader, "a block of it is lost");
        return;
    }
    uint64_t checksum = number_at(trailer, layout->trailer_checksum, 4);
    bool sound = !checksum || checksum == mapi_checksum(slice_first(bytes, size));
    if (!sound)
        note_damage(reader, "a block of it does not match its checksum");
    uint64_t full = layout == &LARGE_PAGES ? number_at(trailer, PST_TRAILER_FULL_SIZE, 2) : 0;
    block.sizes = full == size ? size : full << 16 | size;
    if (sound || !reader->scanning)
        g_array_append_val(blocks, block);
}

static void add_node(Reader *reader, PstNode node)
{
    GArray *nodes = reader->index->nodes;
    uint32_t kind = node.id & PST_KIND_MASK;
    if ((kind == PST_FOLDER || kind == PST_MESSAGE || node.id == PST_NAME_MAP) &&
        !find(nodes, reader->live_nodes, &node, compare_nodes))
        g_array_append_val(nodes, node);
}

static bool is_page_of(const PstLayout *layout, Slice page, PstTree tree)
{
    return number_at(page, layout->page_trailer, 2) == tree * 0x101U;
}

static bool is_sound(const PstLayout *layout, Slice page)
{
    return number_at(page, layout->page_trailer + layout->trailer_checksum, 4) ==
           mapi_checksum(slice_first(page, layout->page_trailer));
}

static unsigned level_of(const PstLayout *layout, Slice page)
{
    return (unsigned)number_at(page, layout->counts + 2 * layout->count_size + 1, 1);
}

static void follow(Reader *reader, PstTree tree, Slice reference, unsigned above);

static void read_page(Reader *reader, PstTree tree, Slice page)
{
    const PstLayout *layout = reader->index->layout;
    unsigned level = level_of(layout, page);
    size_t word = layout->word, size = pst_entry_size(layout, tree, level);
    size_t count = number_at(page, layout->counts, layout->count_size);
    for (size_t i = 0; i < MIN(count, layout->counts / size); i++) {
        Slice entry = bytes_at(page, i * size, size);
        uint64_t id = number_at(entry, 0, word), second = number_at(entry, word, word),
                 third = number_at(entry, 2 * word, word);
        if (level)
            follow(reader, tree, slice_from(entry, word), level);
        else if (tree == PST_BLOCK_TREE)
            add_block(reader, (PstBlock){id, second, third});
        else
            add_node(reader, (PstNode){(uint32_t)id, (uint32_t)number_at(entry, 3 * word, 4),
                                       second, third, reader->scanning, false});
    }
}

static void follow(Reader *reader, PstTree tree, Slice reference, unsigned above)
{
    const PstLayout *layout = reader->index->layout;
    size_t word = layout->word;
    g_autoptr(GBytes) loaded = load(reader, number_at(reference, word, word), layout->page_size);
    Slice page = loaded ? slice_of_bytes(loaded) : (Slice){0};
    bool found = is_page_of(layout, page, tree) && level_of(layout, page) < above;
    if (!found || !is_sound(layout, page) ||
        number_at(page, layout->page_trailer + layout->trailer_id, word) !=
            number_at(reference, 0, word))
        note_damage(reader, "a page of its index is lost or damaged");
    if (found)
        read_page(reader, tree, page);
}

/* Leaves that the trees no longer reach tell of deleted items, and of those that damage cut off. */
static void scan(Reader *reader)
{
    const PstLayout *layout = reader->index->layout;
    uint64_t size = reader->index->input->size;
    reader->scanning = true;
    for (uint64_t offset = 0; offset < size; offset += WINDOW) {
        g_autoptr(GBytes) loaded = load(reader, offset, MIN(size - offset, WINDOW));
        Slice rest = loaded ? slice_of_bytes(loaded) : (Slice){0};
        for (; rest.size >= layout->page_size; rest = slice_from(rest, layout->page_size))
            for (PstTree tree = PST_BLOCK_TREE; tree <= PST_NODE_TREE; tree++)
                if (is_page_of(layout, rest, tree) && level_of(layout, rest) == 0 &&
                    is_sound(layout, rest))
                    read_page(reader, tree, rest);
    }
}

const PstBlock *pst_index_block(const PstIndex *index, uint64_t id)
{
    return find(index->blocks, index->blocks->len, &(PstBlock){.id = id}, compare_blocks);
}

GBytes *pst_index_load(const PstIndex *index, uint64_t id)
{
    const PstBlock *block = pst_index_block(index, id);
    g_autoptr(GBytes) stored =
        block ? input_load(index->input, block->offset, block->sizes & UINT16_MAX, NULL) : NULL;
    if (!stored || !(block->sizes >> 16))
        return stored ? g_steal_pointer(&stored) : g_bytes_new(NULL, 0);
    Slice deflated = slice_of_bytes(stored);
    uLongf size = block->sizes >> 16;
    uint8_t *data = g_malloc(size);
    bool whole =
        uncompress(data, &size, deflated.data, deflated.size) == Z_OK && size == block->sizes >> 16;
    return g_bytes_new_take(data, whole ? size : 0);
}

/* Most of what is out of date has been written over since. */
static void drop_remnants(PstIndex *index)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < index->nodes->len; i++) {
        PstNode node = g_array_index(index->nodes, PstNode, i);
        node.lost = !pst_index_block(index, node.data);
        if (!node.recovered || !node.lost)
            g_array_index(index->nodes, PstNode, kept++) = node;
    }
    g_array_set_size(index->nodes, kept);
}

static void check_header(Reader *reader)
{
    const Input *input = reader->index->input;
    const PstLayout *layout = reader->index->layout;
    uint64_t declared = number_at(input->head, layout->root, layout->word);
    if (declared > input->size) {
        g_autofree char *what = g_strdup_printf(
            "it is cut short, at %s of %s", size_text(input->size).text, size_text(declared).text);
        note_damage(reader, what);
    }
    if (number_at(input->head, 4, 4) != mapi_checksum(bytes_at(input->head, 8, 471)))
        note_damage(reader, "its header does not match its checksum");
}

PstIndex *pst_index_read(const Input *input, Output *output, GError **error)
{
    if (input->size < PST_HEADER_SIZE) {
        fault_set(error, FAULT_DAMAGED, "it is cut short within its header");
        return NULL;
    }
    uint64_t version = number_at(input->head, 10, 2);
    PstIndex *index = g_new(PstIndex, 1);
    *index = (PstIndex){input,
                        version < 21   ? &ANSI
                        : version < 36 ? &UNICODE
                                       : &LARGE_PAGES,
                        g_array_new(false, false, sizeof(PstBlock)),
                        g_array_new(false, false, sizeof(PstNode)),
                        (uint8_t)u8_at(input->head, version < 21 ? 461 : 513),
                        false};
    Reader reader = {.index = index, .output = output};
    check_header(&reader);
    for (PstTree tree = PST_BLOCK_TREE; tree <= PST_NODE_TREE; tree++)
        follow(&reader, tree, slice_from(input->head, pst_root_place(index->layout, tree)),
               LEVELS_MOST);
    sort_uniquely(index->blocks, compare_blocks, compare_blocks);
    sort_uniquely(index->nodes, compare_versions, compare_nodes);
    reader.live_blocks = index->blocks->len;
    /* After damage, an earlier version may be all that is left of a node. */
    reader.live_nodes = index->damaged ? 0 : index->nodes->len;

    scan(&reader);
    sort_uniquely(index->blocks, compare_blocks, compare_blocks);
    drop_remnants(index);
    sort_uniquely(index->nodes, compare_versions, compare_nodes);
    return index;
}

const PstNode *pst_index_node(const PstIndex *index, uint32_t id)
{
    return find(index->nodes, index->nodes->len, &(PstNode){.id = id}, compare_nodes);
}

void pst_index_free(PstIndex *index)
{
    g_array_unref(index->blocks);
    g_array_unref(index->nodes);
    g_free(index);
}
