#include "discovery/review/folding.h"

#include "archive/catalog/lineage.h"
#include "base/order.h"
#include "discovery/index/sift.h"
#include "discovery/review/counterpart.h"

struct Folding {
    GHashTable *versions; /* by slot */
    uint64_t count;
};

/* `links` lead from a record towards the one that stands for its document. */
static uint64_t document_of(GHashTable *links, uint64_t record)
{
    uint64_t top = record;
    for (uint64_t next;
         (next = GPOINTER_TO_SIZE(g_hash_table_lookup(links, GSIZE_TO_POINTER(top)))) &&
         next != top;)
        top = next;
    if (top != record)
        g_hash_table_insert(links, GSIZE_TO_POINTER(record), GSIZE_TO_POINTER(top));
    return top;
}

typedef struct {
    GHashTable *links;
    NumberSet *records; /* that have one */
} Kin;

static void free_kin(void *data)
{
    Kin *kin = data;
    g_hash_table_unref(kin->links);
    numberset_free(kin->records);
    g_free(kin);
}

static void join(void *context, uint64_t record, uint64_t other)
{
    const Kin *kin = context;
    uint64_t a = document_of(kin->links, record), b = document_of(kin->links, other);
    void *first = GSIZE_TO_POINTER(MIN(a, b));
    g_hash_table_insert(kin->links, GSIZE_TO_POINTER(a), first);
    g_hash_table_insert(kin->links, GSIZE_TO_POINTER(b), first);
    numberset_add(kin->records, record);
    numberset_add(kin->records, other);
}

static void *read_kin(Searcher *searcher, GError **error)
{
    Kin *kin = g_new(Kin, 1);
    *kin = (Kin){g_hash_table_new(NULL, NULL), numberset_new()};
    if (catalog_each_kinship(searcher_catalog(searcher), join, kin, error))
        return kin;
    free_kin(kin);
    return NULL;
}

typedef struct {
    uint64_t document, key;
    uint64_t namesakes; /* how many before it in its record have the same key */
    int64_t effective;
    uint64_t record;
    uint32_t slot;
} Candidate;

static int compare_things(const Candidate *a, const Candidate *b)
{
    if (a->document != b->document)
        return COMPARE(a->document, b->document);
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->namesakes, b->namesakes);
}

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    int order = compare_things(a, b);
    if (order)
        return order;
    return a->effective != b->effective ? COMPARE(b->effective, a->effective)
                                        : COMPARE(b->record, a->record);
}

/* Adds those of `slots` that lie inside the record of `own`. */
static bool add_insides(GArray *candidates, Searcher *searcher, const ItemSet *slots, Candidate own,
                        GError **error)
{
    g_autoptr(GArray) keys = counterpart_keys(searcher, own.record, error);
    g_autoptr(GHashTable) met = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned i = 0; keys && i < keys->len; i++) {
        Keyed *keyed = &g_array_index(keys, Keyed, i);
        own.key = keyed->key;
        own.slot = keyed->slot;
        own.namesakes = GPOINTER_TO_SIZE(g_hash_table_lookup(met, &keyed->key));
        g_hash_table_insert(met, &keyed->key, GSIZE_TO_POINTER(own.namesakes + 1));
        if (own.key && itemset_has(slots, own.slot))
            g_array_append_val(candidates, own);
    }
    return keys;
}

typedef struct {
    Searcher *searcher;
    const Kin *kin;
    const ItemSet *slots;
    NumberSet *opened; /* the records whose insides were added */
    GArray *candidates;
} Canvass;

static bool add_candidates(void *context, Tile *tile, GError **error)
{
    const Canvass *canvass = context;
    const Strip *records = tile_strip(tile, TILE_RECORD, error);
    const Strip *numbers = records ? tile_strip(tile, TILE_NUMBER, error) : NULL;
    const Strip *times = numbers ? tile_strip(tile, TILE_EFFECTIVE, error) : NULL;
    if (!times)
        return false;
    itemset_for_each (row, tile->rows) {
        uint64_t record = (uint64_t)records->values[row];
        if (numbers->values[row] && numberset_has(canvass->opened, record))
            continue;
        Candidate own = {document_of(canvass->kin->links, record), .effective = times->values[row],
                         .record = record, .slot = tile->first_slot + row};
        if (!numbers->values[row]) {
            g_array_append_val(canvass->candidates, own);
            continue;
        }
        numberset_add(canvass->opened, record);
        if (!add_insides(canvass->candidates, canvass->searcher, canvass->slots, own, error))
            return false;
    }
    return true;
}

static GArray *find_candidates(Searcher *searcher, const ItemSet *slots, GError **error)
{
    static const Derivation kinship = {read_kin, free_kin, true};
    const Index *index = searcher_index(searcher);
    const Kin *kin = searcher_derive(searcher, &kinship, error);
    g_autoptr(ItemSet) versions = kin ? index_in_records(index, kin->records, slots, error) : NULL;
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    g_autoptr(NumberSet) opened = numberset_new();
    if (!versions ||
        !index_each_tile(index, versions, add_candidates,
                         &(Canvass){searcher, kin, slots, opened, candidates}, error)) {
        catalog_advise_rebuild(error);
        return NULL;
    }
    g_array_sort(candidates, compare_candidates);
    return g_steal_pointer(&candidates);
}

Folding *folding_find(Searcher *searcher, const ItemSet *slots, GError **error)
{
    g_autoptr(GArray) candidates = find_candidates(searcher, slots, error);
    if (!candidates)
        return NULL;
    Folding *folding = g_new0(Folding, 1);
    folding->versions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    const Candidate *all = (const Candidate *)candidates->data;
    for (unsigned first = 0, end = 0; first < candidates->len; first = end) {
        while (end < candidates->len && compare_things(&all[first], &all[end]) == 0)
            end++;
        g_autoptr(GArray) versions = g_array_new(false, false, sizeof(uint32_t));
        for (unsigned i = first; end - first > 1 && i < end; i++) {
            g_array_append_val(versions, all[i].slot);
            g_hash_table_insert(folding->versions, GUINT_TO_POINTER(all[i].slot),
                                g_array_ref(versions));
        }
        folding->count += end - first - 1;
    }
    return folding;
}

uint64_t folding_count(const Folding *folding)
{
    return folding->count;
}

const GArray *folding_versions(const Folding *folding, uint32_t slot)
{
    return g_hash_table_lookup(folding->versions, GUINT_TO_POINTER(slot));
}

void folding_free(Folding *folding)
{
    g_hash_table_unref(folding->versions);
    g_free(folding);
}
