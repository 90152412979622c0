#include "archive/ledger/merkle.h"

Digest merkle_leaf(Slice data)
{
    return digest_of_pair(slice_of("\0", 1), data);
}

static Digest join(Digest left, Digest right)
{
    Digest children[] = {left, right};
    return digest_of_pair(slice_of("\1", 1), slice_of(children, sizeof children));
}

/* The size of the left subtree: the largest power of two below `count`, which is 2 or more. */
static uint64_t split(uint64_t count)
{
    return UINT64_C(1) << (63 - __builtin_clzll(count - 1));
}

Digest merkle_root(const Digest *nodes, size_t count)
{
    if (count < 2)
        return count ? nodes[0] : digest_of((Slice){0});
    size_t left = split(count);
    return join(merkle_root(nodes, left), merkle_root(nodes + left, count - left));
}

void merkle_path(const Digest *nodes, size_t count, size_t index, GArray *path)
{
    if (count < 2)
        return;
    size_t left = split(count);
    if (index < left)
        merkle_path(nodes, left, index, path);
    else
        merkle_path(nodes + left, count - left, index - left, path);
    Digest sibling =
        index < left ? merkle_root(nodes + left, count - left) : merkle_root(nodes, left);
    g_array_append_val(path, sibling);
}

/* Takes siblings from the end of the first `steps` of `path`, since that is the root's end. */
static bool climb(Digest *node, uint64_t index, uint64_t count, const GArray *path, unsigned steps)
{
    if (count == 1 || steps == 0)
        return count == 1 && steps == 0;
    uint64_t left = split(count);
    Digest sibling = g_array_index(path, Digest, steps - 1);
    bool whole = index < left ? climb(node, index, left, path, steps - 1)
                              : climb(node, index - left, count - left, path, steps - 1);
    *node = index < left ? join(*node, sibling) : join(sibling, *node);
    return whole;
}

bool merkle_includes(const Digest *root, uint64_t count, const Digest *leaf, uint64_t index,
                     const GArray *path)
{
    Digest node = *leaf;
    return index < count && climb(&node, index, count, path, path->len) &&
           digest_equal(&node, root);
}
