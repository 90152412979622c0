#include "discovery/query/shard_search.h"

#include "base/interrupt.h"
#include "discovery/query/lookup.h"

typedef struct {
    const Shard *shard;
    const Request *request;
    Lookup *lookup;
} Search;

/* Each step gives those of `among` that pass. */
static ItemSet *match(const Search *search, const Node *node, const ItemSet *among, GError **error);

static bool replace(ItemSet **set, ItemSet *next)
{
    g_free(*set);
    *set = next;
    return next != NULL;
}

static bool row_passes(const Request *request, const Node *node, const Item *item)
{
    switch (node->kind) {
    case NODE_RANGE: {
        int64_t value = node->field->kind == VALUE_SIZE ? (int64_t)item->size
                                                        : item->measures[node->field->measure];
        return value >= node->low && value <= node->high;
    }
    case NODE_HASH: {
        const Slice hashes[] = {[HASH_SHA256] = digest_slice(&item->sha256),
                                [HASH_SHA1] = item->sha1,
                                [HASH_MD5] = item->md5};
        HashKind kind = node->field->hash;
        return slice_equal(slice_of(node->hash.bytes, hash_size(kind)), hashes[kind]);
    }
    case NODE_RECORD:
        return numberset_has(request->passing->pdata[node->test], item->record);
    case NODE_NOT:
        return !row_passes(request, node->children[0], item);
    case NODE_OPTIONAL:
        return true;
    default:
        for (size_t i = 0; i < node->count; i++)
            if (row_passes(request, node->children[i], item) == (node->kind == NODE_OR))
                return node->kind == NODE_OR;
        return node->kind == NODE_AND;
    }
}

typedef struct {
    const Request *request;
    const Node *node;
    ItemSet *found;
    Tally *tally;
} Sifting;

static bool sift_by_node(void *context, uint32_t place, const Item *item, GError **error)
{
    const Sifting *sifting = context;
    if (row_passes(sifting->request, sifting->node, item))
        itemset_add(sifting->found, place);
    return interrupt_check(error);
}

static ItemSet *match_rows(const Search *search, const Node *node, const ItemSet *among,
                           GError **error)
{
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    Sifting sifting = {.request = search->request, .node = node, .found = found};
    return shard_each_item(search->shard, among, sift_by_node, &sifting, error)
               ? g_steal_pointer(&found)
               : NULL;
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
        replace(&left, g_steal_pointer(&next));
    }
    itemset_unite(found, left);
    return true;
}

static bool add_matches_in(Lookup *lookup, const char *field, const Node *node,
                           const ItemSet *among, ItemSet *found, GError **error)
{
    lookup_select(lookup, field);
    if (node->kind == NODE_PHRASE && node->count == 1)
        return lookup_items(lookup, node->terms[0], among, found, error);
    g_autoptr(ItemSet) candidates = itemset_new(among->bound);
    if (!add_candidates(lookup, node, among, candidates, error))
        return false;
    itemset_subtract(candidates, found);
    for (uint32_t place = 0; (place = itemset_next(candidates, place)) < among->bound; place++) {
        g_auto(Spans) spans = {0};
        if (!interrupt_check(error) ||
            !spans_find(node, lookup_positions(lookup, candidates, place), NEED_ANY, &spans, error))
            return false;
        if (spans.count)
            itemset_add(found, place);
    }
    return true;
}

static ItemSet *match_words(const Search *search, const Node *node, const ItemSet *among,
                            GError **error)
{
    const char *const named[] = {node->field ? node->field->name : NULL, NULL};
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    for (const char *const *field = node->field ? named : DEFAULT_FIELDS; *field; field++)
        if (!add_matches_in(search->lookup, *field, node, among, found, error))
            return NULL;
    return g_steal_pointer(&found);
}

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

static ItemSet *match_all(const Search *search, const Node *node, const ItemSet *among,
                          GError **error)
{
    g_autoptr(ItemSet) left = itemset_copy(among);
    /* Rows cost the most for each item, so they are read last, when the fewest are left. */
    for (int by_row = 0; by_row < 2; by_row++)
        for (size_t i = 0; i < node->count; i++)
            if (node->children[i]->by_row == by_row &&
                !replace(&left, match(search, node->children[i], left, error)))
                return NULL;
    return g_steal_pointer(&left);
}

static ItemSet *match(const Search *search, const Node *node, const ItemSet *among, GError **error)
{
    if (node->kind == NODE_OPTIONAL || itemset_is_empty(among))
        return itemset_copy(among);
    if (node->by_row)
        return match_rows(search, node, among, error);
    switch (node->kind) {
    case NODE_OR:
        return match_any(search, node, among, error);
    case NODE_AND:
        return match_all(search, node, among, error);
    case NODE_NOT:
        return match_none(search, node, among, error);
    default:
        return match_words(search, node, among, error);
    }
}

static bool sift_by_scope(void *context, uint32_t place, const Item *item, GError **error)
{
    const Sifting *sifting = context;
    if (numberset_has(sifting->request->records, item->record)) {
        itemset_add(sifting->found, place);
        sifting->tally->items++;
        sifting->tally->unsearchable += item->reason != NULL;
    }
    return interrupt_check(error);
}

static ItemSet *items_in_scope(const Shard *shard, const Request *request, Tally *tally,
                               GError **error)
{
    g_autoptr(ItemSet) all = shard_current_items(shard);
    if (!request->records) {
        *tally =
            (Tally){.items = itemset_count(all), .unsearchable = shard_current_exceptions(shard)};
        return g_steal_pointer(&all);
    }
    *tally = (Tally){0};
    g_autoptr(ItemSet) found = itemset_new(shard->items);
    Sifting sifting = {.request = request, .found = found, .tally = tally};
    return shard_each_item(shard, all, sift_by_scope, &sifting, error) ? g_steal_pointer(&found)
                                                                       : NULL;
}

/* Later commits only add items and rearrange segments, and `among` ends before those items. */
static ItemSet *match_as_stored_now(const Shard *opened, const Request *request,
                                    const ItemSet *among, GError **error)
{
    g_autoptr(Shard) shard = shard_load(opened->database, error);
    g_autoptr(Lookup) lookup = shard ? lookup_open(shard, error) : NULL;
    Search search = {shard, request, lookup};
    return lookup ? match(&search, request->query->root, among, error) : NULL;
}

ItemSet *shard_search(const Shard *shard, const Request *request, Tally *tally, GError **error)
{
    g_autoptr(ItemSet) among = items_in_scope(shard, request, tally, error);
    if (!among || !database_run(shard->database, "BEGIN", error))
        return NULL;
    g_autoptr(ItemSet) hits = match_as_stored_now(shard, request, among, error);
    if (!database_run(shard->database, "ROLLBACK", hits ? error : NULL) || !hits)
        return NULL;
    tally->hits = itemset_count(hits);
    return g_steal_pointer(&hits);
}
