#include "discovery/query/hits.h"

#include "base/interrupt.h"
#include "discovery/query/field_column.h"
#include "discovery/query/finder.h"

typedef struct {
    Sweep *sweep;
    const Judge *judge;
} Search;

/* Each step gives those of `among` that pass. */
static ItemSet *match(const Search *search, const Node *node, const ItemSet *among, GError **error);

/* Those that match no child. */
static ItemSet *match_none(const Search *search, const Node *node, const ItemSet *among,
                           GError **error)
{
    g_autoptr(ItemSet) left = itemset_copy(among);
    for (size_t i = 0; i < node->count; i++) {
        g_autoptr(ItemSet) found = match(search, node->children[i], left, error);
        if (!found)
            return NULL;
        itemset_subtract(left, found);
    }
    return g_steal_pointer(&left);
}

static ItemSet *match_any(const Search *search, const Node *node, const ItemSet *among,
                          GError **error)
{
    g_autoptr(ItemSet) missed = match_none(search, node, among, error);
    if (!missed)
        return NULL;
    ItemSet *found = itemset_copy(among);
    itemset_subtract(found, missed);
    return found;
}

/* Columns come first, so that shards which they rule out are not searched for words. */
static int cost_of(const Node *node)
{
    if (node->kind == NODE_CONDITION)
        return field_column(node->condition.field) == TILE_COLUMNS ? 2 : 0;
    int cost = node->has_spans;
    for (size_t i = 0; !node->has_spans && i < node->count; i++)
        cost = MAX(cost, cost_of(node->children[i]));
    return cost;
}

static ItemSet *match_all(const Search *search, const Node *node, const ItemSet *among,
                          GError **error)
{
    g_autoptr(ItemSet) left = itemset_copy(among);
    for (int cost = 0; cost <= 2; cost++)
        for (size_t i = 0; i < node->count; i++)
            if (cost_of(node->children[i]) == cost &&
                !itemset_replace(&left, match(search, node->children[i], left, error)))
                return NULL;
    return g_steal_pointer(&left);
}

static ItemSet *match(const Search *search, const Node *node, const ItemSet *among, GError **error)
{
    if (node->kind == NODE_OPTIONAL)
        return itemset_copy(among);
    if (!interrupt_check(error))
        return NULL;
    Finder *finder = sweep_finder(search->sweep);
    if (node->has_spans)
        return finder->kind->match(finder, node, among, error);
    const Index *index = sweep_index(search->sweep);
    switch (node->kind) {
    case NODE_RANGE:
        return index_between(index, field_column(node->field),
                             judge_range(search->judge, node->field, node->low, node->high), among,
                             error);
    case NODE_HASH:
        return index_with_hash(index, node->field->hash,
                               slice_of(node->hash.bytes, hash_size(node->field->hash)), among,
                               error);
    case NODE_OR:
        return match_any(search, node, among, error);
    case NODE_AND:
        return match_all(search, node, among, error);
    case NODE_NOT:
        return match_none(search, node, among, error);
    default:
        /* Also when nothing is left, so that a name that is wrong is always refused. */
        return search->judge->select(search->judge, &node->condition, among, error);
    }
}

ItemSet *hits_find(Sweep *sweep, const Query *query, const ItemSet *among, const Judge *judge,
                   GError **error)
{
    return match(&(Search){sweep, judge}, query->root, among, error);
}
