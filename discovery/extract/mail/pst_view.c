#include "discovery/extract/mail/pst_view.h"

#include "base/file.h"
#include "discovery/extract/mail/mapi.h"

#include <stdio.h>

enum { PAGE_MOST = 4096, BLOCK_MOST = 64 * 1024, LEVELS_MOST = 16 };

/* Far above the ids that a file gives to attached messages. */
static const uint32_t FIRST_ID = 0xfff00000;

/* A B-tree over a sorted array, whose pages are made when they are read. */
typedef struct {
    PstTree kind;
    const uint64_t *words; /* of the entries of its leaves */
    size_t count;
    unsigned levels;
    size_t first_page[LEVELS_MOST + 1]; /* of each level from the leaves up, and then its end */
} Tree;

struct PstView {
    const PstIndex *index;
    uint8_t header[PST_HEADER_SIZE];
    uint64_t node_words[4 * (1 + PST_VIEW_NODES_MOST)];
    size_t first_item; /* among those nodes */
    Tree nodes, blocks;
    uint64_t pages_start, size, position; /* the new pages follow the file's own bytes */
    libbfio_handle_t *handle;
    libpff_file_t *file;
};

G_STATIC_ASSERT(sizeof(PstBlock) == 3 * sizeof(uint64_t));

static void put_number(uint8_t *place, size_t size, uint64_t number)
{
    for (size_t i = 0; i < size; i++)
        place[i] = (uint8_t)(number >> 8 * i);
}

static size_t capacity(const PstLayout *layout, const Tree *tree, unsigned level)
{
    return layout->counts / pst_entry_size(layout, tree->kind, level);
}

static Tree tree_of(const PstLayout *layout, PstTree kind, const uint64_t *words, size_t count,
                    size_t first_page)
{
    Tree tree = {kind, words, count, 0, {first_page}};
    do {
        size_t room = capacity(layout, &tree, tree.levels);
        count = MAX((count + room - 1) / room, 1);
        tree.first_page[tree.levels + 1] = tree.first_page[tree.levels] + count;
        tree.levels++;
    } while (count > 1);
    return tree;
}

/* A page's offset serves as its id too. */
static void put_reference(const PstView *view, uint8_t *place, size_t page)
{
    const PstLayout *layout = view->index->layout;
    for (size_t i = 0; i < 2; i++)
        put_number(place + i * layout->word, layout->word,
                   view->pages_start + page * layout->page_size);
}

/* Each deflated block has a place of its own after the pages, where it is read in full. */
static void put_block(const PstView *view, uint8_t *entry, size_t position)
{
    const PstLayout *layout = view->index->layout;
    uint64_t full = g_array_index(view->index->blocks, PstBlock, position).sizes >> 16;
    if (!full)
        return;
    put_number(entry + layout->word, layout->word, view->size + (uint64_t)position * BLOCK_MOST);
    put_number(entry + 2 * layout->word, layout->word, full);
}

static bool make_block(const PstView *view, uint64_t position, uint8_t *buffer, size_t size)
{
    const PstIndex *index = view->index;
    if (position >= index->blocks->len)
        return false;
    PstBlock block = g_array_index(index->blocks, PstBlock, position);
    g_autoptr(GBytes) loaded = pst_index_load(index, block.id);
    Slice data = slice_of_bytes(loaded);
    if (data.size == 0 || size != pst_block_extent(index->layout, data.size))
        return false;
    memcpy(memset(buffer, 0, size), data.data, data.size);
    uint8_t *trailer = buffer + size - index->layout->block_trailer_size;
    put_number(trailer, 2, data.size);
    put_number(trailer + PST_TRAILER_FULL_SIZE, 2, data.size);
    return true;
}

static void make_page(const PstView *view, size_t number, uint8_t *page)
{
    const PstLayout *layout = view->index->layout;
    const Tree *tree = number < view->blocks.first_page[0] ? &view->nodes : &view->blocks;
    unsigned level = 0;
    size_t span = 1; /* how many entries of the leaves are under each of this page's */
    while (number >= tree->first_page[level + 1])
        span *= capacity(layout, tree, level++);
    size_t word = layout->word, size = pst_entry_size(layout, tree->kind, level);
    size_t width = pst_entry_size(layout, tree->kind, 0) / word;
    size_t room = capacity(layout, tree, level), first = (number - tree->first_page[level]) * room;

    memset(page, 0, layout->page_size);
    size_t count = 0;
    for (; count < room && (first + count) * span < tree->count; count++) {
        const uint64_t *words = tree->words + (first + count) * span * width;
        for (size_t i = 0; i < (level ? 1 : width); i++)
            put_number(page + count * size + i * word, word, words[i]);
        if (level)
            put_reference(view, page + count * size + word,
                          tree->first_page[level - 1] + first + count);
        else if (tree == &view->blocks)
            put_block(view, page + count * size, first + count);
    }
    uint8_t *counts = page + layout->counts, *trailer = page + layout->page_trailer;
    put_number(counts, layout->count_size, count);
    put_number(counts + layout->count_size, layout->count_size, room);
    put_number(counts + 2 * layout->count_size, 2, level << 8 | size);
    trailer[0] = trailer[1] = (uint8_t)tree->kind;
    put_number(trailer + layout->trailer_id, word, view->pages_start + number * layout->page_size);
    put_number(trailer + layout->trailer_checksum, 4,
               mapi_checksum(slice_of(page, layout->page_trailer)));
}

static void make_header(PstView *view)
{
    const PstLayout *layout = view->index->layout;
    uint8_t *header = view->header;
    memcpy(header, view->index->input->head.data, PST_HEADER_SIZE);
    put_number(header + layout->root, layout->word, view->size);
    const Tree *const trees[] = {&view->nodes, &view->blocks};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        put_reference(view, header + pst_root_place(layout, trees[i]->kind),
                      trees[i]->first_page[trees[i]->levels - 1]);
    put_number(header + 4, 4, mapi_checksum(slice_of(header + 8, 471)));
    put_number(header + 524, 4, mapi_checksum(slice_of(header + 8, 516)));
}

/* libpff asks for the header, a page or a block, and never for a mixture. */
static bool read_at(const PstView *view, uint64_t at, uint8_t *buffer, size_t size)
{
    const Input *input = view->index->input;
    size_t page_size = view->index->layout->page_size;
    if (at >= view->size)
        return make_block(view, (at - view->size) / BLOCK_MOST, buffer, size);
    if (at >= view->pages_start && at % page_size == 0 && size == page_size) {
        make_page(view, (at - view->pages_start) / page_size, buffer);
        return true;
    }
    if (at > input->size || size > input->size - at)
        return false;
    if (at == 0 && size == PST_HEADER_SIZE)
        memcpy(buffer, view->header, size);
    else if (input->file < 0)
        memcpy(buffer, input->memory.data + at, size);
    else
        return file_read_at(input->file, buffer, size, at, "the item", NULL);
    return true;
}

static ssize_t on_read(intptr_t *context, uint8_t *buffer, size_t size,
                       G_GNUC_UNUSED libbfio_error_t **error)
{
    PstView *view = (PstView *)context;
    if (!read_at(view, view->position, buffer, size))
        return -1;
    view->position += size;
    return (ssize_t)size;
}

static off64_t on_seek(intptr_t *context, off64_t offset, int whence,
                       G_GNUC_UNUSED libbfio_error_t **error)
{
    if (whence != SEEK_SET || offset < 0)
        return -1;
    ((PstView *)context)->position = (uint64_t)offset;
    return offset;
}

static int on_size(intptr_t *context, size64_t *size, G_GNUC_UNUSED libbfio_error_t **error)
{
    *size = ((PstView *)context)->size;
    return 1;
}

static int say_yes(G_GNUC_UNUSED intptr_t *context, G_GNUC_UNUSED libbfio_error_t **error)
{
    return 1;
}

static void put_node(PstView *view, size_t position, uint32_t id, const PstNode *node)
{
    uint64_t words[] = {id, node->data, node->subnodes, 0};
    memcpy(view->node_words + 4 * position, words, sizeof words);
}

PstView *pst_view_open(const PstIndex *index, const PstNode *names, const PstNode *const *nodes,
                       size_t count)
{
    g_assert(count <= PST_VIEW_NODES_MOST);
    const PstLayout *layout = index->layout;
    g_autoptr(PstView) view = g_new0(PstView, 1);
    view->index = index;
    if (names)
        put_node(view, view->first_item++, names->id, names);
    for (uint32_t i = 0; i < count; i++)
        put_node(view, view->first_item + i, FIRST_ID | i << 5 | (nodes[i]->id & PST_KIND_MASK),
                 nodes[i]);
    view->nodes = tree_of(layout, PST_NODE_TREE, view->node_words, view->first_item + count, 0);
    view->blocks = tree_of(layout, PST_BLOCK_TREE, (const void *)index->blocks->data,
                           index->blocks->len, view->nodes.first_page[view->nodes.levels]);
    view->pages_start = (index->input->size / PAGE_MOST + 1) * PAGE_MOST;
    view->size =
        view->pages_start + view->blocks.first_page[view->blocks.levels] * layout->page_size;
    make_header(view);

    bool open =
        libbfio_handle_initialize(&view->handle, (intptr_t *)view, NULL, NULL, NULL, NULL, on_read,
                                  NULL, on_seek, say_yes, say_yes, on_size,
                                  LIBBFIO_FLAG_IO_HANDLE_NON_MANAGED, NULL) == 1 &&
        libpff_file_initialize(&view->file, NULL) == 1 &&
        libpff_file_open_file_io_handle(view->file, view->handle, LIBPFF_OPEN_READ, NULL) == 1;
    return open ? g_steal_pointer(&view) : NULL;
}

libpff_item_t *pst_view_item(PstView *view, size_t position)
{
    libpff_item_t *item = NULL;
    uint32_t id = (uint32_t)view->node_words[4 * (view->first_item + position)];
    return libpff_file_get_item_by_identifier(view->file, id, &item, NULL) == 1 ? item : NULL;
}

void pst_view_free(PstView *view)
{
    libpff_file_free(&view->file, NULL);
    libbfio_handle_free(&view->handle, NULL);
    g_free(view);
}
