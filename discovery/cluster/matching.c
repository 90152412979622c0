#include "discovery/cluster/matching.h"

#include "discovery/cluster/chains.h"
#include "discovery/cluster/retrial.h"

/* So many nodes are asked about at once. Each takes a few sets. */
enum { CASES_AT_ONCE = 8 };

/* One node in one field, which is no OR. */
typedef struct {
    const Node *node;
    const char *field;
    Bounds bounds;
    Bounds near; /* for NOT W/n, where the sides are near each other */
} Case;

static void clear_case(void *data)
{
    bounds_clear(&((Case *)data)->bounds);
    bounds_clear(&((Case *)data)->near);
}

typedef struct {
    Annex *annex;
    Sweep *sweep;
    const FieldSource *source;
    const ItemSet *among;
    Glossary *glossary;
    ItemSet *found;
    GArray *cases, *questions;
    GPtrArray *sinks; /* the questions' contexts */
} Matching;

typedef struct {
    const ItemSet *only;
    ItemSet *found;
} Narrowing;

static void add_if_meant(void *context, G_GNUC_UNUSED size_t branch, uint32_t slot,
                         G_GNUC_UNUSED uint32_t count)
{
    const Narrowing *narrowing = context;
    if (!narrowing->only || itemset_has(narrowing->only, slot))
        itemset_add(narrowing->found, slot);
}

static bool ask_term(Matching *matching, const char *field, const Term *term, ItemSet *found,
                     GError **error)
{
    const GPtrArray *senses = glossary_find(matching->glossary, field, term, error);
    for (unsigned i = 0; senses && i < senses->len; i++) {
        const Sense *sense = senses->pdata[i];
        Narrowing *narrowing = g_memdup2(&(Narrowing){sense->only, found}, sizeof(Narrowing));
        g_ptr_array_add(matching->sinks, narrowing);
        sense_ask(sense, field, false, matching->questions, add_if_meant, narrowing);
    }
    return senses != NULL;
}

static bool hear_answers(Matching *matching, const ItemSet *among, GError **error)
{
    bool heard = inquest_run(matching->annex, matching->questions, among, error);
    g_array_set_size(matching->questions, 0);
    g_ptr_array_set_size(matching->sinks, 0);
    return heard;
}

/* Leaves in `items` those that have the words a match needs, wherever those are. */
static bool narrow(Matching *matching, const Node *node, const char *field, ItemSet *items,
                   GError **error)
{
    g_autoptr(ItemSet) any = itemset_new(items->bound);
    size_t needed = node->kind == NODE_NOT_NEAR ? 1 : node->count;
    for (size_t i = 0; i < needed && !itemset_is_empty(items); i++) {
        g_autoptr(ItemSet) own =
            node->kind == NODE_PHRASE ? itemset_new(items->bound) : itemset_copy(items);
        if (node->kind == NODE_PHRASE ? !ask_term(matching, field, node->terms[i], own, error) ||
                                            !hear_answers(matching, items, error)
                                      : !narrow(matching, node->children[i], field, own, error))
            return false;
        if (node->kind == NODE_OR)
            itemset_unite(any, own);
        else
            itemset_intersect(items, own);
    }
    if (node->kind == NODE_OR)
        itemset_intersect(items, any);
    return true;
}

/* An item whose left side matches, and never near the right side, matches NOT W/n. */
static void bound_not_near(Case *one)
{
    Bounds *left = &one->bounds;
    itemset_unite(left->likely, left->sure);
    itemset_subtract(left->sure, one->near.open ? left->likely : one->near.sure);
    itemset_subtract(left->sure, one->near.likely);
    itemset_subtract(left->sure, one->near.odd);
}

static bool settle(Matching *matching, Case *one, GError **error)
{
    Bounds *bounds = &one->bounds;
    if (bounds->open)
        itemset_unite(bounds->odd, matching->among);
    itemset_subtract(bounds->odd, matching->found);
    if (!narrow(matching, one->node, one->field, bounds->odd, error))
        return false;
    itemset_unite(bounds->likely, bounds->odd);
    itemset_subtract(bounds->likely, matching->found);
    Retrial retrial = {sweep_index(matching->sweep), matching->source, matching->glossary,
                       one->node, one->field};
    return retrial_run(&retrial, bounds->likely, matching->found, error);
}

static bool settle_all(Matching *matching, GError **error)
{
    if (!hear_answers(matching, matching->among, error))
        return false;
    for (unsigned i = 0; i < matching->cases->len; i++) {
        Case *one = &g_array_index(matching->cases, Case, i);
        if (one->node->kind == NODE_NOT_NEAR)
            bound_not_near(one);
        itemset_unite(matching->found, one->bounds.sure);
    }
    for (unsigned i = 0; i < matching->cases->len; i++)
        if (!settle(matching, &g_array_index(matching->cases, Case, i), error))
            return false;
    g_array_set_size(matching->cases, 0);
    return true;
}

static bool ask_case(Matching *matching, const Node *node, const char *field, GError **error)
{
    /* Markers come in pairs, so an item that has the first has the pattern. */
    if (node->kind == NODE_PHRASE && (node->count == 1 || word_is_marker(node->terms[0]->text)))
        return ask_term(matching, field, node->terms[0], matching->found, error);
    if (matching->cases->len == CASES_AT_ONCE && !settle_all(matching, error))
        return false;
    g_array_append_vals(matching->cases, &(Case){node, .field = field}, 1);
    Case *one = &g_array_index(matching->cases, Case, matching->cases->len - 1);
    uint32_t slots = matching->among->bound;
    bool negative = node->kind == NODE_NOT_NEAR;
    Node near = *node;
    near.kind = NODE_NEAR;
    return chains_ask(matching->glossary, negative ? node->children[0] : node, field, slots,
                      matching->questions, &one->bounds, error) &&
           (!negative || chains_ask(matching->glossary, &near, field, slots, matching->questions,
                                    &one->near, error));
}

static bool ask_all(Matching *matching, const Node *node, GError **error)
{
    if (node->kind == NODE_OR) {
        for (size_t i = 0; i < node->count; i++)
            if (!ask_all(matching, node->children[i], error))
                return false;
        return true;
    }
    const char *const named[] = {node->field ? node->field->name : NULL, NULL};
    for (const char *const *field = node->field ? named : DEFAULT_FIELDS; *field; field++)
        if (!ask_case(matching, node, *field, error))
            return false;
    return true;
}

ItemSet *matching_find(Annex *annex, Sweep *sweep, const FieldSource *source, const Node *node,
                       const ItemSet *among, GError **error)
{
    g_autoptr(Glossary) glossary = glossary_new(annex, sweep, among);
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    g_autoptr(GArray) cases = g_array_new(false, false, sizeof(Case));
    g_array_set_clear_func(cases, clear_case);
    g_autoptr(GArray) questions = questions_new();
    g_autoptr(GPtrArray) sinks = g_ptr_array_new_with_free_func(g_free);
    Matching matching = {annex, sweep, source, among, glossary, found, cases, questions, sinks};
    return ask_all(&matching, node, error) && settle_all(&matching, error) ? g_steal_pointer(&found)
                                                                           : NULL;
}
