#include "discovery/query/shard_search.h"

#include "base/interrupt.h"
#include "discovery/query/neighbours.h"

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

bool shard_search(void *node, const ShardWork *work, GError **error)
{
    return match_words(node, work, error);
}
