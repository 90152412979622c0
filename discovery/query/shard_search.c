#include "discovery/query/shard_search.h"

#include "base/interrupt.h"
#include "discovery/query/neighbours.h"

static bool row_passes(const Judge *judge, const Node *node, const Item *item)
{
    switch (node->kind) {
    case NODE_RANGE:
        return judge_in_range(judge, node->field, field_number(node->field, item), node->low,
                              node->high);
    case NODE_HASH:
        return slice_equal(slice_of(node->hash.bytes, hash_size(node->field->hash)),
                           field_hash(node->field, item));
    case NODE_NOT:
        return !row_passes(judge, node->children[0], item);
    case NODE_OPTIONAL:
        return true;
    default:
        for (size_t i = 0; i < node->count; i++)
            if (row_passes(judge, node->children[i], item) == (node->kind == NODE_OR))
                return node->kind == NODE_OR;
        return node->kind == NODE_AND;
    }
}

typedef struct {
    const Sought *sought;
    const ShardWork *work;
} Sifting;

static bool sift(void *context, const Item *item, GError **error)
{
    const Sifting *sifting = context;
    if (row_passes(sifting->sought->judge, sifting->sought->node, item))
        itemset_add(sifting->work->found, item->slot - sifting->work->shard->first_slot);
    return interrupt_check(error);
}

/* Adds to `found` the items that have the words a match needs, wherever those are. */
static bool add_candidates(Lookup *lookup, const Node *node, const ItemSet *among, ItemSet *found,
                           GError **error)
{
    if (node->kind == NODE_OR) {
        for (size_t i = 0; i < node->count; i++)
            if (!add_candidates(lookup, node->children[i], among, found, error))
                return false;
        return true;
    }
    size_t needed = node->kind == NODE_NOT_NEAR ? 1 : node->count;
    g_autoptr(ItemSet) left = itemset_copy(among);
    for (size_t i = 0; i < needed && !itemset_is_empty(left); i++) {
        g_autoptr(ItemSet) next = itemset_new(among->bound);
        if (!(node->kind == NODE_PHRASE
                  ? lookup_items(lookup, node->terms[i], left, next, error)
                  : add_candidates(lookup, node->children[i], left, next, error)))
            return false;
        itemset_replace(&left, g_steal_pointer(&next));
    }
    itemset_unite(found, left);
    return true;
}

static bool add_matches(Lookup *lookup, const Node *node, const ItemSet *among, ItemSet *found,
                        GError **error)
{
    if (node->kind == NODE_PHRASE && node->count == 1)
        return lookup_items(lookup, node->terms[0], among, found, error);
    g_autoptr(ItemSet) left = itemset_copy(among);
    const Term *terms[NEIGHBOURS_MOST];
    if (neighbours_of(node, terms) && !lookup_neighbours(lookup, node, left, found, error))
        return false;
    itemset_subtract(left, found);
    g_autoptr(ItemSet) candidates = itemset_new(among->bound);
    if (!add_candidates(lookup, node, left, candidates, error))
        return false;
    itemset_for_each (place, candidates) {
        g_auto(Spans) spans = {0};
        if (!interrupt_check(error) ||
            !spans_find(node, lookup_positions(lookup, candidates, place), NEED_ANY, &spans, error))
            return false;
        if (spans.count)
            itemset_add(found, place);
    }
    return true;
}

static bool match_words(const Node *node, const ShardWork *work, GError **error)
{
    if (node->kind == NODE_OR) {
        for (size_t i = 0; i < node->count; i++)
            if (!match_words(node->children[i], work, error))
                return false;
        return true;
    }
    const char *const named[] = {node->field ? node->field->name : NULL, NULL};
    for (const char *const *field = node->field ? named : DEFAULT_FIELDS; *field; field++) {
        lookup_select(work->lookup, *field);
        if (!add_matches(work->lookup, node, work->among, work->found, error))
            return false;
    }
    return true;
}

bool shard_search(void *context, const ShardWork *work, GError **error)
{
    const Sought *sought = context;
    if (sought->node->by_row)
        return shard_each_item(work->shard, work->among, sift, &(Sifting){sought, work}, error);
    return match_words(sought->node, work, error);
}
