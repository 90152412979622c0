#include "discovery/extract/mail/pst_node.h"

#include "discovery/extract/bytes.h"

enum { INTERNAL = 2, LIST_HEADER = 8, LEVELS_MOST = 8, PERMUTED = 1, HEAP_MARK = 0xec };

/* What each byte of a permuted block stands for (MS-PST 5.1). */
static const uint8_t UNPERMUTED[] =
    "\x47\xf1\xb4\xe6\x0b\x6a\x72\x48\x85\x4e\x9e\xeb\xe2\xf8\x94\x53\xe0\xbb\xa0\x02\xe8\x5a"
    "\x09\xab\xdb\xe3\xba\xc6\x7c\xc3\x10\xdd\x39\x05\x96\x30\xf5\x37\x60\x82\x8c\xc9\x13\x4a"
    "\x6b\x1d\xf3\xfb\x8f\x26\x97\xca\x91\x17\x01\xc4\x32\x2d\x6e\x31\x95\xff\xd9\x23\xd1\x00"
    "\x5e\x79\xdc\x44\x3b\x1a\x28\xc5\x61\x57\x20\x90\x3d\x83\xb9\x43\xbe\x67\xd2\x46\x42\x76"
    "\xc0\x6d\x5b\x7e\xb2\x0f\x16\x29\x3c\xa9\x03\x54\x0d\xda\x5d\xdf\xf6\xb7\xc7\x62\xcd\x8d"
    "\x06\xd3\x69\x5c\x86\xd6\x14\xf7\xa5\x66\x75\xac\xb1\xe9\x45\x21\x70\x0c\x87\x9f\x74\xa4"
    "\x22\x4c\x6f\xbf\x1f\x56\xaa\x2e\xb3\x78\x33\x50\xb0\xa3\x92\xbc\xcf\x19\x1c\xa7\x63\xcb"
    "\x1e\x4d\x3e\x4b\x1b\x9b\x4f\xe7\xf0\xee\xad\x3a\xb5\x59\x04\xea\x40\x55\x25\x51\xe5\x7a"
    "\x89\x38\x68\x52\x7b\xfc\x27\xae\xd7\xbd\xfa\x07\xf4\xcc\x8e\x5f\xef\x35\x9c\x84\x2b\x15"
    "\xd5\x77\x34\x49\xb6\x12\x0a\x7f\x71\x88\xfd\x9d\x18\x41\x7d\x93\xd8\x58\x2c\xce\xfe\x24"
    "\xaf\xde\xb8\x36\xc8\xa1\x80\xa6\x99\x98\xa8\x2f\x0e\x81\x65\x73\xe4\xc2\xa2\x8a\xd4\xe1"
    "\x11\xd0\x08\x8b\x2a\xf2\xed\x9a\x64\x3f\xc1\x6c\xf9\xec";

/* Of records that start with a key and are sorted by it, the last whose key is not above. */
static Slice record_for(Slice records, size_t size, size_t key_size, uint32_t key)
{
    Slice found = {0};
    for (; records.size >= size && number_at(records, 0, key_size) <= key;
         records = slice_from(records, size))
        found = slice_first(records, size);
    return found;
}

PstNode pst_node_within(const PstIndex *index, const PstNode *node, uint32_t id)
{
    size_t word = index->layout->word;
    uint64_t block = node->subnodes;
    for (int depth = 0; block && depth < LEVELS_MOST; depth++) {
        g_autoptr(GBytes) loaded = pst_index_load(index, block);
        Slice list = slice_of_bytes(loaded);
        bool leaf = u8_at(list, 1) == 0;
        size_t size = (leaf ? 3 : 2) * word;
        Slice entry = record_for(bytes_at(list, word, u16_at(list, 2) * size), size, 4, id);
        block = number_at(entry, word, word);
        if (leaf && u32_at(entry, 0) == id)
            return (PstNode){id, node->id, block, number_at(entry, 2 * word, word), false, false};
        if (leaf)
            break;
    }
    return (PstNode){0};
}

/* Appends the heap's block of that number, decoded. */
static void load_heap_block(const PstIndex *index, uint64_t id, size_t number, GString *block)
{
    size_t word = index->layout->word;
    if (id & INTERNAL) {
        g_autoptr(GBytes) list = pst_index_load(index, id);
        id = number_at(slice_of_bytes(list), LIST_HEADER + number * word, word);
    } else if (number) {
        return;
    }
    g_autoptr(GBytes) loaded = pst_index_load(index, id);
    buffer_append(block, slice_of_bytes(loaded));
    for (size_t i = 0; index->encoding == PERMUTED && i < block->len; i++)
        block->str[i] = (char)UNPERMUTED[(uint8_t)block->str[i]];
}

/* The heap's item of that id, which borrows `block`. Its `data` is NULL if there is none. */
static Slice heap_item(const PstIndex *index, const PstNode *node, uint32_t id, GString *block)
{
    unsigned shift = index->layout->heap_shift;
    load_heap_block(index, node->data, id >> shift, g_string_truncate(block, 0));
    Slice bytes = slice_of_buffer(block), map = rest_at(bytes, u16_at(bytes, 0));
    size_t number = (id & ((1U << shift) - 1)) >> 5;
    size_t start = u16_at(map, 2 + 2 * number), end = u16_at(map, 4 + 2 * number);
    if ((id & PST_KIND_MASK) || !number || number > u16_at(map, 0) || start > end ||
        end > bytes.size)
        return (Slice){0};
    return slice_of(bytes.data + start, end - start);
}

bool pst_node_has_empty(const PstIndex *index, const PstNode *node, uint32_t id)
{
    g_autoptr(GString) block = g_string_new(NULL);
    load_heap_block(index, node->data, 0, block);
    if (u8_at(slice_of_buffer(block), 2) != HEAP_MARK)
        return false;
    Slice tree = heap_item(index, node, u32_at(slice_of_buffer(block), 4), block);
    uint32_t page = u32_at(tree, 4);
    for (unsigned levels = MIN(u8_at(tree, 3), LEVELS_MOST); levels; levels--)
        page = u32_at(record_for(heap_item(index, node, page, block), 6, 2, id), 2);
    Slice record = record_for(heap_item(index, node, page, block), 8, 2, id);
    if (u16_at(record, 0) != id)
        return false;

    uint32_t place = u32_at(record, 4);
    if (place & PST_KIND_MASK) {
        PstNode value = pst_node_within(index, node, place);
        const PstBlock *data = pst_index_block(index, value.data);
        return value.id && (!value.data || (data && !data->sizes));
    }
    Slice value = place ? heap_item(index, node, place, block) : (Slice){0};
    return !place || (value.data && value.size == 0);
}
