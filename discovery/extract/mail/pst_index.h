/*
 * The two B-trees of a PST or OST (MS-PST 2.2), read and checked here because libpff passes over
 * what it cannot read of them without a word, and ignores their checksums.
 */
#pragma once
#include "discovery/extract/output.h"

enum { PST_HEADER_SIZE = 564, PST_NAME_MAP = 0x61, PST_TRAILER_FULL_SIZE = 18 };

/* The low five bits of a node's id. */
enum { PST_KIND_MASK = 0x1f, PST_FOLDER = 2, PST_MESSAGE = 4 };

typedef enum { PST_BLOCK_TREE = 0x80, PST_NODE_TREE = 0x81 } PstTree;

/* What differs between the ANSI and Unicode forms, and that with pages of 4 KiB. */
typedef struct {
    size_t word; /* the size of an id or offset. An entry has three, or in a leaf of nodes four. */
    size_t root; /* where the header has the file's size, which the trees' roots follow */
    size_t page_size;
    size_t counts, count_size; /* where a page's entries end and their number follows */
    size_t page_trailer;
    size_t trailer_id, trailer_checksum; /* within the trailer of a page or block */
    size_t block_unit, block_trailer_size;
    unsigned heap_shift; /* the bits of an item's id that are below the number of its block */
} PstLayout;

typedef struct {
    uint64_t id, offset;
    uint64_t sizes; /* 16 bits for that of its data; and above them, if deflated, its full size */
} PstBlock;

typedef struct {
    uint32_t id, parent;
    uint64_t data, subnodes; /* blocks' ids */
    bool recovered;          /* only a page that is outside the tree has it */
    bool lost;               /* its data is not there */
} PstNode;

typedef struct {
    const Input *input;
    const PstLayout *layout;
    GArray *blocks;   /* those that are there, by id */
    GArray *nodes;    /* the folders, messages and map of names, by id */
    uint8_t encoding; /* of its blocks */
    bool damaged;
} PstIndex;

/* Reads the whole file, and gives `output` a reason for any damage. NULL if it has no header. */
PstIndex *pst_index_read(const Input *input, Output *output, GError **error);

/* NULL if it is not there. */
const PstBlock *pst_index_block(const PstIndex *index, uint64_t id);

/* A block's data, inflated but not decoded. Empty if that cannot be had whole. */
GBytes *pst_index_load(const PstIndex *index, uint64_t id);

/* NULL if there is none. */
const PstNode *pst_index_node(const PstIndex *index, uint32_t id);

/* With its padding and trailer. */
size_t pst_block_extent(const PstLayout *layout, size_t data_size);

/* Where the header has a tree's root: the id of its page, and then its offset. */
size_t pst_root_place(const PstLayout *layout, PstTree tree);
size_t pst_entry_size(const PstLayout *layout, PstTree tree, unsigned level);

void pst_index_free(PstIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PstIndex, pst_index_free)
