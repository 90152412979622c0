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
    GString *list; /* pairs of varints: a shard's index and a Row's code */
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

/* Rows are in the order of their entries. */
static bool gather_rows(const Shard *shard, uint64_t entry, GArray *rows, GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    Item item;
    uint32_t low = 0;
    for (uint32_t high = shard->items; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (!shard_read_item(shard, middle, held, &item, error))
            return false;
        if (item.extraction < entry)
            low = middle + 1;
        else
            high = middle;
    }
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

bool retirer_add(Retirer *retirer, Shard *last, uint64_t entry, uint64_t number, GError **error)
{
    if (!turn_to(retirer, last, entry, error))
        return false;
    for (unsigned i = 0; i < retirer->rows->len; i++) {
        const Row *row = &g_array_index(retirer->rows, Row, i);
        if (row->number == number) {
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

static bool apply_list(const GPtrArray *shards, Slice list)
{
    for (uint64_t part = 0, code = 0; varint_take(&list, &part) && varint_take(&list, &code);) {
        Shard *shard = part < shards->len ? shards->pdata[part] : NULL;
        if (!shard || code / 2 >= shard->items)
            return false;
        if (!shard->retired)
            shard->retired = itemset_new(shard->items);
        uint32_t place = (uint32_t)(code / 2);
        shard->retired_exceptions += code % 2 && !itemset_has(shard->retired, place);
        itemset_add(shard->retired, place);
    }
    return list.size == 0;
}

static bool load_lists(const GPtrArray *shards, const Shard *shard, GError **error)
{
    g_auto(Statement) rows =
        database_statement(shard->database, "SELECT data FROM retired ORDER BY id");
    for (uint64_t id = 0; id < shard->retirements; id++) {
        Slice list = statement_step(&rows) ? statement_bytes(&rows, 0) : (Slice){0};
        if (!shard_unseal(shard, ROW_RETIRED, id, &list) || !apply_list(shards, list))
            return statement_finish(&rows, error) && shard_fail(shard, "its retired rows", error);
    }
    return statement_finish(&rows, error);
}

bool shards_load_retired(const GPtrArray *shards, GError **error)
{
    for (unsigned i = 0; i < shards->len; i++) {
        const Shard *shard = shards->pdata[i];
        if (shard->retirements && !load_lists(shards, shard, error))
            return false;
    }
    return true;
}
