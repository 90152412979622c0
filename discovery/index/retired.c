#include "discovery/index/retired.h"

#include "base/fault.h"
#include "base/wire.h"

enum { LIST_MOST = 16 * 1024 };

typedef struct {
    uint64_t number;
    uint64_t code; /* twice its place, plus 1 if it is an exception */
} Row;

struct Retirer {
    const Series *series;
    GString *list; /* threes of varints: the entry that retires, a shard's index, a Row's code */
    /* Retirements come in runs that name the same entry. */
    uint64_t entry;
    size_t part;
    GArray *rows; /* of Row: all that `entry` gave */
};

Retirer *retirer_new(const Series *series)
{
    Retirer *retirer = g_new(Retirer, 1);
    *retirer =
        (Retirer){series, g_string_new(NULL), .rows = g_array_new(false, false, sizeof(Row))};
    return retirer;
}

static bool gather_rows(const Shard *shard, uint64_t entry, GArray *rows, GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    Item item;
    uint32_t low = 0;
    if (!shard_items_before(shard, entry, &low, error))
        return false;
    for (uint32_t place = low; place < shard->items; place++) {
        if (!shard_read_item(shard, place, held, &item, error))
            return false;
        if (item.extraction != entry)
            break;
        Row row = {item.number, 2 * (uint64_t)place + (item.reason != NULL)};
        g_array_append_val(rows, row);
    }
    return true;
}

static bool turn_to(Retirer *retirer, const Shard *last, uint64_t entry, GError **error)
{
    if (retirer->entry == entry)
        return true;
    size_t part = series_count(retirer->series) - 1;
    while (series_start(retirer->series, part) > entry)
        part--;
    retirer->entry = entry;
    retirer->part = part;
    g_array_set_size(retirer->rows, 0);
    if (part + 1 == series_count(retirer->series))
        return gather_rows(last, entry, retirer->rows, error);
    g_autoptr(Shard) earlier = shard_load(series_part(retirer->series, part), error);
    return earlier && gather_rows(earlier, entry, retirer->rows, error);
}

bool retirer_add(Retirer *retirer, Shard *last, uint64_t by, RowName name, GError **error)
{
    if (!turn_to(retirer, last, name.entry, error))
        return false;
    for (unsigned i = 0; i < retirer->rows->len; i++) {
        const Row *row = &g_array_index(retirer->rows, Row, i);
        if (row->number == name.number) {
            varint_append(retirer->list, by);
            varint_append(retirer->list, retirer->part);
            varint_append(retirer->list, row->code);
        }
    }
    return retirer->list->len < LIST_MOST || retirer_flush(retirer, last, error);
}

bool retirer_flush(Retirer *retirer, Shard *last, GError **error)
{
    if (retirer->list->len == 0)
        return true;
    shard_seal(last, ROW_RETIRED, last->retirements, retirer->list);
    g_auto(Statement) insert =
        database_statement(last->database, "INSERT INTO retired VALUES (?, ?)");
    statement_bind_count(&insert, last->retirements++);
    statement_bind_bytes(&insert, slice_of_buffer(retirer->list));
    bool written = statement_run(&insert, error);
    g_string_truncate(retirer->list, 0);
    return written;
}

void retirer_free(Retirer *retirer)
{
    g_string_free(retirer->list, true);
    g_array_unref(retirer->rows);
    g_free(retirer);
}

typedef struct {
    const GPtrArray *shards;
    uint64_t position;
    ItemSet *slots;
    uint64_t exceptions;
} Removal;

static bool apply_list(Removal *removal, Slice list)
{
    uint64_t by = 0, part = 0, code = 0;
    while (varint_take(&list, &by) && varint_take(&list, &part) && varint_take(&list, &code)) {
        const Shard *shard = part < removal->shards->len ? removal->shards->pdata[part] : NULL;
        if (!shard || code / 2 >= shard->items)
            return false;
        uint32_t slot = shard->first_slot + (uint32_t)(code / 2);
        if (by >= removal->position || !itemset_has(removal->slots, slot))
            continue;
        removal->exceptions += code % 2;
        itemset_remove(removal->slots, slot);
    }
    return list.size == 0;
}

static bool apply_lists(Removal *removal, const Shard *shard, GError **error)
{
    g_auto(Statement) rows =
        database_statement(shard->database, "SELECT data FROM retired ORDER BY id");
    for (uint64_t id = 0; id < shard->retirements; id++) {
        Slice list = statement_step(&rows) ? statement_bytes(&rows, 0) : (Slice){0};
        if (!shard_unseal(shard, ROW_RETIRED, id, &list) || !apply_list(removal, list))
            return statement_finish(&rows, error) && shard_fail(shard, "its retired rows", error);
    }
    return statement_finish(&rows, error);
}

bool retired_remove(const GPtrArray *shards, uint64_t position, ItemSet *slots,
                    uint64_t *exceptions, GError **error)
{
    Removal removal = {shards, position, slots, 0};
    for (unsigned i = 0; i < shards->len; i++) {
        const Shard *shard = shards->pdata[i];
        if (shard->retirements && !apply_lists(&removal, shard, error))
            return false;
    }
    *exceptions = removal.exceptions;
    return true;
}
