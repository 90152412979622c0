#include "discovery/index/index.h"

#include "discovery/index/shard.h"

struct Index {
    Series *series;
    GPtrArray *shards;
    Mark mark;
};

static void free_shard(void *shard)
{
    shard_free(shard);
}

Index *index_open(const char *folder, GError **error)
{
    g_autoptr(Index) index = g_new0(Index, 1);
    index->shards = g_ptr_array_new_with_free_func(free_shard);
    index->series = series_open(folder, &SHARD_LAYOUT, false, error);
    if (!index->series)
        return NULL;
    for (size_t i = 0; i < series_count(index->series); i++) {
        Shard *shard = shard_open(index->series, i, error);
        if (!shard)
            return NULL;
        g_ptr_array_add(index->shards, shard);
        if (shard->committed)
            index->mark = shard->mark;
        /* Pages are seldom read twice, and there may be hundreds of shards. */
        if (!database_run(shard->database, "PRAGMA cache_size = 32", error))
            return NULL;
    }
    return g_steal_pointer(&index);
}

Mark index_mark(const Index *index)
{
    return index->mark;
}

size_t index_shard_count(const Index *index)
{
    return index->shards->len;
}

const Shard *index_shard(const Index *index, size_t number)
{
    return index->shards->pdata[number];
}

typedef struct {
    ItemFunc *each;
    void *context;
} Listing;

static bool list_if_exception(void *context, G_GNUC_UNUSED uint32_t place, const Item *item,
                              GError **error)
{
    const Listing *listing = context;
    return !item->reason || listing->each(listing->context, item, error);
}

bool index_each_exception(Index *index, ItemFunc *each, void *context, GError **error)
{
    Listing listing = {each, context};
    for (size_t i = 0; i < index->shards->len; i++) {
        const Shard *shard = index_shard(index, i);
        g_autoptr(ItemSet) all = itemset_new_full(shard->items);
        if (shard->exceptions && !shard_each_item(shard, all, list_if_exception, &listing, error))
            return false;
    }
    return true;
}

bool index_count(Index *index, uint64_t *items, uint64_t *exceptions, G_GNUC_UNUSED GError **error)
{
    *items = *exceptions = 0;
    for (size_t i = 0; i < index->shards->len; i++) {
        *items += index_shard(index, i)->items;
        *exceptions += index_shard(index, i)->exceptions;
    }
    return true;
}

void index_free(Index *index)
{
    g_ptr_array_unref(index->shards);
    g_clear_pointer(&index->series, series_free);
    g_free(index);
}
