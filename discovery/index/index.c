#include "discovery/index/index.h"

#include "discovery/index/retired.h"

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
    return shards_load_retired(index->shards, error) ? g_steal_pointer(&index) : NULL;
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
    bool only_exceptions;
    uint64_t since;
    ItemFunc *each;
    void *context;
} Listing;

static bool list_item(void *context, G_GNUC_UNUSED uint32_t place, const Item *item, GError **error)
{
    const Listing *listing = context;
    return (listing->only_exceptions && !item->reason) || item->extraction < listing->since ||
           listing->each(listing->context, item, error);
}

bool index_each_item(Index *index, bool only_exceptions, uint64_t since, ItemFunc *each,
                     void *context, GError **error)
{
    Listing listing = {only_exceptions, since, each, context};
    for (size_t i = 0; i < index->shards->len; i++) {
        const Shard *shard = index_shard(index, i);
        if ((only_exceptions && !shard_current_exceptions(shard)) || shard->mark.position <= since)
            continue;
        g_autoptr(ItemSet) current = shard_current_items(shard);
        if (!shard_each_item(shard, current, list_item, &listing, error))
            return false;
    }
    return true;
}

bool index_count(Index *index, uint64_t *items, uint64_t *exceptions, G_GNUC_UNUSED GError **error)
{
    *items = *exceptions = 0;
    for (size_t i = 0; i < index->shards->len; i++) {
        g_autoptr(ItemSet) current = shard_current_items(index_shard(index, i));
        *items += itemset_count(current);
        *exceptions += shard_current_exceptions(index_shard(index, i));
    }
    return true;
}

void index_free(Index *index)
{
    g_ptr_array_unref(index->shards);
    g_clear_pointer(&index->series, series_free);
    g_free(index);
}
