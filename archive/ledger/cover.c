#include "archive/ledger/cover.h"

#include "archive/ledger/merkle.h"
#include "base/wire.h"

typedef struct {
    uint64_t first, end;
    Digest hash;
} Node;

struct Cover {
    GArray *nodes;
    uint64_t size;
};

/* Where the left child of a node of two entries or more ends. */
static uint64_t middle_of(uint64_t first, uint64_t end)
{
    return first + (UINT64_C(1) << (63 - __builtin_clzll(end - first - 1)));
}

typedef struct {
    Ledger *ledger;
    const GArray *numbers;
    unsigned next;
    GString *out;
} Making;

static bool descend(Making *making, uint64_t first, uint64_t end, GError **error)
{
    const GArray *numbers = making->numbers;
    while (making->next < numbers->len && g_array_index(numbers, uint64_t, making->next) < first)
        making->next++;
    if (end - first > 1 && making->next < numbers->len &&
        g_array_index(numbers, uint64_t, making->next) < end)
        return descend(making, first, middle_of(first, end), error) &&
               descend(making, middle_of(first, end), end, error);
    Digest hash;
    if (!ledger_node(making->ledger, first, end, &hash, error))
        return false;
    varint_append(making->out, end - first);
    buffer_append(making->out, digest_slice(&hash));
    return true;
}

bool cover_make(Ledger *ledger, const GArray *numbers, GString *out, GError **error)
{
    return descend(&(Making){ledger, numbers, 0, out}, 0, ledger_size(ledger), error);
}

static int compare_nodes(const void *a, const void *b)
{
    uint64_t left = ((const Node *)a)->first, right = ((const Node *)b)->first;
    return (left > right) - (left < right);
}

static const Node *node_at(const Cover *cover, uint64_t first)
{
    unsigned place = 0;
    return g_array_binary_search(cover->nodes, &(Node){.first = first}, compare_nodes, &place)
               ? &g_array_index(cover->nodes, Node, place)
               : NULL;
}

/* `*next` is the node that starts at `first`, and moves on to the one that starts at `end`. */
static bool gather(const Node **next, uint64_t first, uint64_t end, Digest *hash)
{
    if ((*next)->end >= end) {
        *hash = (*next)->hash;
        return (*next)++->end == end;
    }
    Digest children[2];
    uint64_t middle = middle_of(first, end);
    if (!gather(next, first, middle, &children[0]) || !gather(next, middle, end, &children[1]))
        return false;
    *hash = merkle_root(children, G_N_ELEMENTS(children));
    return true;
}

static bool hash_of(const Cover *cover, uint64_t first, uint64_t end, Digest *hash)
{
    const Node *node = node_at(cover, first);
    return node && end <= cover->size && gather(&node, first, end, hash);
}

Cover *cover_open(Slice bytes, const Checkpoint *checkpoint)
{
    g_autoptr(Cover) cover = g_new(Cover, 1);
    *cover = (Cover){g_array_new(false, false, sizeof(Node)), 0};
    for (uint64_t count = 0; bytes.size; bytes = slice_from(bytes, DIGEST_SIZE)) {
        if (!varint_take(&bytes, &count) || !count || count > checkpoint->size - cover->size ||
            bytes.size < DIGEST_SIZE)
            return NULL;
        Node node = {cover->size, cover->size + count, *(const Digest *)bytes.data};
        g_array_append_val(cover->nodes, node);
        cover->size = node.end;
    }
    Digest root;
    return checkpoint->size && cover_root(cover, checkpoint->size, &root) &&
                   digest_equal(&root, &checkpoint->root)
               ? g_steal_pointer(&cover)
               : NULL;
}

bool cover_root(const Cover *cover, uint64_t size, Digest *root)
{
    *root = merkle_root(NULL, 0);
    return !size || hash_of(cover, 0, size, root);
}

bool cover_has(const Cover *cover, uint64_t number, Slice entry)
{
    const Node *node = node_at(cover, number);
    Digest leaf = merkle_leaf(entry);
    return node && node->end == number + 1 && digest_equal(&node->hash, &leaf);
}

void cover_path(const Cover *cover, uint64_t number, GArray *path)
{
    unsigned start = path->len;
    for (uint64_t first = 0, end = cover->size; end - first > 1;) {
        uint64_t middle = middle_of(first, end);
        bool left = number < middle;
        Digest sibling = {0};
        hash_of(cover, left ? middle : first, left ? end : middle, &sibling);
        g_array_insert_val(path, start, sibling);
        *(left ? &end : &first) = middle;
    }
}

void cover_free(Cover *cover)
{
    g_array_unref(cover->nodes);
    g_free(cover);
}
