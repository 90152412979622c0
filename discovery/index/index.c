#include "discovery/index/index.h"

#include "base/fault.h"
#include "discovery/index/retired.h"
#include "discovery/index/sift.h"

struct Index {
    Series *series;
    GPtrArray *shards;
    Mark mark;
    uint32_t bound; /* of sets of slots */
    ItemSet *current;
    uint64_t position; /* at which those were current */
    uint64_t exceptions;
    NumberSet *hidden;   /* records, or NULL */
    ItemSet *unconfined; /* NULL unless it is confined */
    ItemSet *flawed;     /* those of all that have a reason, once it has been */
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
    uint64_t slots = 0;
    for (size_t i = 0; i < series_count(index->series); i++) {
        Shard *shard = shard_open(index->series, i, error);
        if (!shard)
            return NULL;
        g_ptr_array_add(index->shards, shard);
        shard->first_slot = (uint32_t)slots;
        slots += (uint64_t)shard->items / 64 * 64 + 64;
        if (slots > INT32_MAX) {
            fault_set(error, FAULT_FAILED, "the index has more than %d items", INT32_MAX);
            return NULL;
        }
        if (shard->committed)
            index->mark = shard->mark;
        if (shard->committed && shard->words_entry != index_shard(index, 0)->words_entry) {
            (void)shard_fail(shard, "it has other site words than the first shard", error);
            return NULL;
        }
        if (shard->committed && shard->cluster != index_shard(index, 0)->cluster) {
            (void)shard_fail(shard, "its words are kept elsewhere than the first shard's", error);
            return NULL;
        }
        /* Pages are seldom read twice, and there may be hundreds of shards. */
        if (!database_run(shard->database, "PRAGMA cache_size = 32", error))
            return NULL;
    }
    index->bound = (uint32_t)slots;
    return index_rewind(index, UINT64_MAX, error) ? g_steal_pointer(&index) : NULL;
}

static bool count_exception(void *count, const Item *item, G_GNUC_UNUSED GError **error)
{
    *(uint64_t *)count += item->reason != NULL;
    return true;
}

static bool add_rows_before(Index *index, const Shard *shard, uint64_t position, GError **error)
{
    uint32_t count = shard->items;
    if (shard->mark.position > position && !shard_items_before(shard, position, &count, error))
        return false;
    g_autoptr(ItemSet) places = shard_kept(shard, error);
    if (!places)
        return false;
    for (uint32_t later = count; later < shard->items; later++)
        itemset_remove(places, later);
    shard_add_slots(shard, places, index->current);
    if (count < shard->items)
        return shard_each_item(shard, places, count_exception, &index->exceptions, error);
    index->exceptions += shard->exceptions;
    return true;
}

/* Takes `slots`, which are current, and fails if that is NULL. */
static bool drop(Index *index, ItemSet *slots, GError **error)
{
    g_autoptr(ItemSet) dropped = slots;
    g_autoptr(ItemSet) flawed = dropped ? index_flawed(index, dropped, error) : NULL;
    if (!flawed)
        return false;
    itemset_subtract(index->current, dropped);
    index->exceptions -= itemset_count(flawed);
    return true;
}

bool index_hide(Index *index, const NumberSet *records, GError **error)
{
    g_assert(!index->hidden);
    index->hidden = numberset_copy(records);
    /* The record of rows that have become void since the opening. */
    numberset_add(index->hidden, 0);
    return index_rewind(index, UINT64_MAX, error);
}

bool index_rewind(Index *index, uint64_t position, GError **error)
{
    g_assert(!index->flawed);
    itemset_replace(&index->current, itemset_new(index->bound));
    index->exceptions = 0;
    index->position = position;
    for (unsigned i = 0; i < index->shards->len; i++)
        if (!add_rows_before(index, index_shard(index, i), position, error))
            return false;
    uint64_t retired = 0;
    if (!retired_remove(index->shards, position, index->current, &retired, error))
        return false;
    index->exceptions -= retired;
    return !index->hidden ||
           drop(index, index_in_records(index, index->hidden, index->current, error), error);
}

bool index_rewind_records(Index *index, uint64_t position, GError **error)
{
    Between later = {(int64_t)MIN(position, INT64_MAX), INT64_MAX, false};
    return index_rewind(index, UINT64_MAX, error) &&
           drop(index, index_between(index, TILE_RECORD, later, index->current, error), error);
}

bool index_confine(Index *index, const ItemSet *slots, GError **error)
{
    if (index->unconfined)
        itemset_replace(&index->current, g_steal_pointer(&index->unconfined));
    if (!index->flawed && !(index->flawed = index_flawed(index, index->current, error)))
        return false;
    if (slots) {
        index->unconfined = itemset_copy(index->current);
        itemset_intersect(index->current, slots);
    }
    g_autoptr(ItemSet) exceptions = itemset_copy(index->flawed);
    itemset_intersect(exceptions, index->current);
    index->exceptions = itemset_count(exceptions);
    return true;
}

const ItemSet *index_unconfined(const Index *index)
{
    return index->unconfined ? index->unconfined : index->current;
}

const ItemSet *index_current(const Index *index)
{
    return index->current;
}

ItemSet *index_replaced_since(const Index *index, uint64_t position, GError **error)
{
    g_autoptr(ItemSet) then = itemset_new_full(index->bound);
    g_autoptr(ItemSet) now = itemset_new_full(index->bound);
    uint64_t exceptions = 0;
    if (!retired_remove(index->shards, position, then, &exceptions, error) ||
        !retired_remove(index->shards, index->position, now, &exceptions, error))
        return NULL;
    itemset_subtract(then, now);
    return g_steal_pointer(&then);
}

uint64_t index_exceptions(const Index *index)
{
    return index->exceptions;
}

Mark index_mark(const Index *index)
{
    return index->mark;
}

bool index_words_entry(const Index *index, uint64_t *entry)
{
    const Shard *first = index->shards->len ? index_shard(index, 0) : NULL;
    *entry = first ? first->words_entry : 0;
    return first && first->committed;
}

size_t index_shard_count(const Index *index)
{
    return index->shards->len;
}

const Shard *index_shard(const Index *index, size_t number)
{
    return index->shards->pdata[number];
}

bool index_each(const Index *index, const ItemSet *slots, ItemFunc *each, void *context,
                GError **error)
{
    for (unsigned i = 0; i < index->shards->len; i++) {
        g_autoptr(ItemSet) places = shard_places(index_shard(index, i), slots);
        if (!shard_each_item(index_shard(index, i), places, each, context, error))
            return false;
    }
    return true;
}

bool index_each_tile(const Index *index, const ItemSet *slots, TileFunc *each, void *context,
                     GError **error)
{
    for (unsigned i = 0; i < index->shards->len; i++)
        if (!shard_each_tile(index_shard(index, i), slots, each, context, error))
            return false;
    return true;
}

bool index_read(const Index *index, uint32_t slot, GString *held, Item *item, GError **error)
{
    size_t number = index->shards->len - 1;
    while (index_shard(index, number)->first_slot > slot)
        number--;
    const Shard *shard = index_shard(index, number);
    return shard_read_item(shard, slot - shard->first_slot, held, item, error);
}

typedef struct {
    uint64_t since;
    ItemFunc *each;
    void *context;
} Listing;

static bool list_item(void *context, const Item *item, GError **error)
{
    const Listing *listing = context;
    return item->extraction < listing->since || listing->each(listing->context, item, error);
}

bool index_each_item(Index *index, bool only_exceptions, uint64_t since, ItemFunc *each,
                     void *context, GError **error)
{
    Listing listing = {since, each, context};
    g_autoptr(ItemSet) slots =
        only_exceptions ? index_flawed(index, index->current, error) : itemset_copy(index->current);
    if (!slots)
        return false;
    for (size_t i = 0; i < index->shards->len; i++) {
        const Shard *shard = index_shard(index, i);
        if (shard->mark.position <= since)
            continue;
        g_autoptr(ItemSet) places = shard_places(shard, slots);
        if (!shard_each_item(shard, places, list_item, &listing, error))
            return false;
    }
    return true;
}

void index_free(Index *index)
{
    g_free(index->current);
    g_free(index->unconfined);
    g_free(index->flawed);
    g_clear_pointer(&index->hidden, numberset_free);
    g_ptr_array_unref(index->shards);
    g_clear_pointer(&index->series, series_free);
    g_free(index);
}
