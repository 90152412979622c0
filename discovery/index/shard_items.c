/* The rows of a shard's items. */
#include "discovery/index/shard.h"

#include "base/fault.h"
#include "base/message.h"
#include "base/timestamp.h"
#include "discovery/index/row_fields.h"

enum { BATCH_BYTES = 64 * 1024 };

static void put_text(GString *out, const char *text)
{
    buffer_append(out, slice_of_text(text));
    g_string_append_c(out, '\0');
}

static bool take_text(Slice *in, const char **text)
{
    const uint8_t *end = memchr(in->data, 0, in->size);
    if (!end)
        return false;
    *text = (const char *)in->data;
    *in = slice_from(*in, (size_t)(end - in->data) + 1);
    return true;
}

bool shard_add_item(Shard *shard, const Item *item, GError **error)
{
    if (!shard_set_cells(shard, shard->items, item, error))
        return false;
    g_autoptr(GString) row = g_string_sized_new(250);
    uint64_t flags = (uint64_t)(item->copied | item->container << 1) << MEASURES;
    for (Measure i = 0; i < MEASURES; i++)
        flags |= (uint64_t)(item->measures[i] != TIMESTAMP_UNKNOWN) << i;
    uint64_t numbers[] = {item->record,     item->number, item->parent,
                          item->extraction, item->size,   flags};
    put_numbers(row, numbers, G_N_ELEMENTS(numbers));
    for (Measure i = 0; i < MEASURES; i++)
        if (flags >> i & 1)
            varint_append(row, (uint64_t)item->measures[i]);
    buffer_append(row, digest_slice(&item->sha256));
    list_append(row, item->sha1);
    list_append(row, item->md5);
    list_append(row, item->detail);
    put_text(row, item->name);
    put_text(row, item->type);
    put_text(row, item->extractor);
    put_text(row, item->language);
    if (item->reason)
        put_text(row, item->reason);
    if (item->reason && item->message)
        put_text(row, item->message);
    shard_seal(shard, ROW_ITEM, shard->items, row);

    g_auto(Statement) insert =
        database_statement(shard->database, "INSERT INTO items VALUES (?, ?)");
    statement_bind_count(&insert, shard->items++);
    statement_bind_bytes(&insert, slice_of_buffer(row));
    shard->exceptions += item->reason != NULL;
    return statement_run(&insert, error);
}

bool shard_void_item(Shard *shard, const Item *item, GError **error)
{
    uint32_t place = item->slot - shard->first_slot;
    g_autoptr(GString) row = g_string_new(NULL);
    varint_append(row, item->extraction);
    shard_seal(shard, ROW_ITEM, place, row);
    g_auto(Statement) update =
        database_statement(shard->database, "UPDATE items SET data = ? WHERE id = ?");
    statement_bind_bytes(&update, slice_of_buffer(row));
    statement_bind_count(&update, place);
    shard->exceptions -= item->reason != NULL;
    return statement_run(&update, error) && shard_set_cells(shard, place, NULL, error);
}

ItemSet *shard_kept(const Shard *shard, GError **error)
{
    g_autoptr(NumberSet) voids = numberset_decode(slice_of_buffer(shard->voids), shard->items);
    if (!voids) {
        (void)shard_fail(shard, "its manifest", error);
        return NULL;
    }
    ItemSet *kept = itemset_new_full(shard->items);
    for (uint64_t place = 0; numberset_next(voids, &place); place++)
        itemset_remove(kept, (uint32_t)place);
    return kept;
}

void shard_set_kept(Shard *shard, const ItemSet *kept)
{
    g_autoptr(NumberSet) voids = numberset_new();
    for (uint32_t place = 0; place < kept->bound; place++)
        if (!itemset_has(kept, place))
            numberset_add(voids, place);
    numberset_encode(voids, g_string_truncate(shard->voids, 0));
}

static bool decode_item(Slice row, uint32_t slot, Item *item)
{
    uint64_t numbers[6];
    if (!varint_take(&row, numbers))
        return false;
    if (row.size == 0) {
        *item = (Item){.slot = slot, .extraction = numbers[0], .name = "", .type = ""};
        return true;
    }
    if (!take_numbers(&row, numbers + 1, G_N_ELEMENTS(numbers) - 1))
        return false;
    *item = (Item){.slot = slot,
                   .record = numbers[0],
                   .number = numbers[1],
                   .parent = numbers[2],
                   .extraction = numbers[3],
                   .size = numbers[4],
                   .copied = numbers[5] >> MEASURES & 1,
                   .container = numbers[5] >> MEASURES & 2};
    for (Measure i = 0; i < MEASURES; i++) {
        uint64_t value = (uint64_t)TIMESTAMP_UNKNOWN;
        if (numbers[5] >> i & 1 && !varint_take(&row, &value))
            return false;
        item->measures[i] = (int64_t)value;
    }
    return take_digest(&row, &item->sha256) && list_take(&row, &item->sha1) &&
           list_take(&row, &item->md5) && list_take(&row, &item->detail) &&
           take_text(&row, &item->name) && take_text(&row, &item->type) &&
           take_text(&row, &item->extractor) && take_text(&row, &item->language) &&
           (!row.size || take_text(&row, &item->reason)) &&
           (!row.size || take_text(&row, &item->message));
}

ItemSet *shard_places(const Shard *shard, const ItemSet *slots)
{
    ItemSet *places = itemset_new(shard->items);
    memcpy(places->words, slots->words + shard->first_slot / 64, places->size * sizeof(uint64_t));
    return places;
}

void shard_add_slots(const Shard *shard, const ItemSet *places, ItemSet *slots)
{
    for (size_t i = 0; i < places->size; i++)
        slots->words[shard->first_slot / 64 + i] |= places->words[i];
}

bool shard_read_item(const Shard *shard, uint32_t place, GString *held, Item *item, GError **error)
{
    g_auto(Statement) rows =
        database_statement(shard->database, "SELECT data FROM items WHERE id = ?");
    statement_bind_count(&rows, place);
    Slice row = statement_step(&rows) ? statement_bytes(&rows, 0) : (Slice){0};
    bool sound = shard_unseal(shard, ROW_ITEM, place, &row);
    buffer_append(g_string_truncate(held, 0), row);
    return statement_finish(&rows, error) &&
           ((sound && decode_item(slice_of_buffer(held), shard->first_slot + place, item)) ||
            shard_fail(shard, "an item's row", error));
}

bool shard_items_before(const Shard *shard, uint64_t entry, uint32_t *count, GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    *count = 0;
    for (uint32_t high = shard->items; *count < high;) {
        uint32_t middle = *count + (high - *count) / 2;
        Item item;
        if (!shard_read_item(shard, middle, held, &item, error))
            return false;
        if (item.extraction < entry)
            *count = middle + 1;
        else
            high = middle;
    }
    return true;
}

/* Copies rows from `*place` on while the wanted ones are neighbours, each after its size. */
static bool copy_rows(const Shard *shard, const ItemSet *wanted, uint32_t *place, GString *batch,
                      GError **error)
{
    g_auto(Statement) rows =
        database_statement(shard->database, "SELECT data FROM items WHERE id >= ? ORDER BY id");
    statement_bind_count(&rows, *place);
    uint32_t neighbour = 0;
    do {
        Slice row = statement_step(&rows) ? statement_bytes(&rows, 0) : (Slice){0};
        if (!shard_unseal(shard, ROW_ITEM, *place, &row))
            return statement_finish(&rows, error) && shard_fail(shard, "an item's row", error);
        varint_append(batch, row.size);
        buffer_append(batch, row);
        neighbour = *place + 1;
        *place = itemset_next(wanted, neighbour);
    } while (*place == neighbour && *place < wanted->bound && batch->len < BATCH_BYTES);
    return statement_finish(&rows, error);
}

static bool copy_batch(const Shard *shard, const ItemSet *wanted, uint32_t place, GString *batch,
                       GError **error)
{
    g_string_truncate(batch, 0);
    if (!database_run(shard->database, "SAVEPOINT batch", error))
        return false;
    bool copied = true;
    while (copied && place < wanted->bound && batch->len < BATCH_BYTES)
        copied = copy_rows(shard, wanted, &place, batch, error);
    return database_run(shard->database, "RELEASE batch", copied ? error : NULL) && copied;
}

bool shard_each_item(const Shard *shard, const ItemSet *wanted, ItemFunc *each, void *context,
                     GError **error)
{
    g_autoptr(GString) batch = g_string_new(NULL);
    for (uint32_t place = itemset_next(wanted, 0); place < wanted->bound;) {
        if (!copy_batch(shard, wanted, place, batch, error))
            return false;
        Slice rest = slice_of_buffer(batch);
        for (uint64_t size = 0; varint_take(&rest, &size); rest = slice_from(rest, size)) {
            Item item;
            if (!decode_item(slice_first(rest, size), shard->first_slot + place, &item))
                return shard_fail(shard, "an item's row", error);
            if (!each(context, &item, error))
                return false;
            place = itemset_next(wanted, place + 1);
        }
    }
    return true;
}
