#include "archive/catalog/objects.h"

#include "archive/catalog/parts.h"
#include "archive/catalog/records.h"

enum { FILED_AT_ONCE = 1000 * 1000 };

/*
 * Rows go by the first eight bytes of a hash. Two that share them only cost a second copy. Each
 * record has rows of its own, so that what it shares is still found when the others are destroyed.
 */
static uint64_t prefix_of(Slice starts_with_hash)
{
    uint64_t prefix = 0;
    if (starts_with_hash.size >= sizeof prefix)
        memcpy(&prefix, starts_with_hash.data, sizeof prefix);
    return GUINT64_FROM_LE(prefix);
}

/* A row tells where the bytes lie, or which item is a reading of them, or both. */
static bool add_row(Catalog *catalog, const Entry *entry, Slice content, const ItemDetail *item,
                    GError **error)
{
    g_auto(Statement) insert =
        catalog_change(catalog, "INSERT INTO objects VALUES (NULL,?,?,?,?,?)");
    statement_bind_number(&insert, (int64_t)prefix_of(content));
    statement_bind_count(&insert, item ? entry->subject : entry->number);
    statement_bind_count(&insert, item && item->children == 0 ? entry->number : 0);
    statement_bind_count(&insert, item ? item->number : 0);
    statement_bind_bytes(&insert, item && item->number == 0 ? (Slice){0} : content);
    return statement_run(&insert, error);
}

static bool take_item(Catalog *catalog, const Entry *entry, const ItemDetail *item, GError **error)
{
    if (item->number)
        return add_row(catalog, entry, item->content, item, error);
    if (item->children)
        return true;
    g_auto(Statement) record = catalog_select(catalog, catalog_part_of(catalog, entry->subject),
                                              "SELECT content FROM records WHERE entry = ?");
    statement_bind_count(&record, entry->subject);
    return (!statement_step(&record) ||
            add_row(catalog, entry, statement_bytes(&record, 0), item, error)) &&
           statement_finish(&record, error);
}

bool objects_take(Catalog *catalog, const Event *event, GError **error)
{
    if (event->entry.action == ACTION_CAPTURED)
        return add_row(catalog, &event->entry, event->as.capture.content, NULL, error);
    if (event->entry.action != ACTION_EXTRACTED)
        return true;
    Slice items = event->as.extraction.items;
    for (ItemDetail item; item_detail_take(&items, &item);)
        if (!take_item(catalog, &event->entry, &item, error))
            return false;
    return true;
}

bool objects_last_row(Database *part, uint64_t *last, GError **error)
{
    g_auto(Statement) row = database_statement(part, "SELECT max(id) FROM objects");
    *last = statement_step(&row) ? statement_count(&row, 0) : 0;
    return statement_finish(&row, error);
}

bool objects_file(Database *part, uint64_t after, GError **error)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(HashLeads));
    g_auto(Statement) rows = database_statement(
        part, "SELECT id, hash, length(address), reading FROM objects WHERE id > ? ORDER BY id");
    statement_bind_count(&rows, after);
    while (statement_step(&rows)) {
        uint32_t id = (uint32_t)statement_count(&rows, 0);
        HashLeads leads = {statement_count(&rows, 1),
                           {[HASH_ROW_OBJECT] = statement_count(&rows, 2) ? id : 0,
                            [HASH_ROW_READING] = statement_count(&rows, 3) ? id : 0}};
        g_array_append_val(all, leads);
        if (all->len < FILED_AT_ONCE)
            continue;
        if (!hash_tree_add(part, all, error))
            return false;
        g_array_set_size(all, 0);
    }
    return statement_finish(&rows, error) && hash_tree_add(part, all, error);
}

/* The tree has only the newest row for a hash, so it is made again from those that stay. */
bool objects_forget(Database *part, const NumberSet *records, GError **error)
{
    g_auto(Statement) row = database_statement(part, "SELECT id FROM objects WHERE has(?, record)");
    statement_bind_set(&row, records);
    uint64_t first = statement_step(&row) ? statement_count(&row, 0) : 0;
    if (!statement_finish(&row, error))
        return false;
    if (!first)
        return true;
    g_auto(Statement) drop =
        database_statement(part, "DELETE FROM objects WHERE id >= ? AND has(?, record)");
    statement_bind_count(&drop, first);
    statement_bind_set(&drop, records);
    return statement_run(&drop, error) && hash_tree_empty(part, error) &&
           objects_file(part, 0, error);
}

/* Leaves `row` on the newest of its kind, if any part has one. */
static bool find(Catalog *catalog, const Digest *sha256, HashRow kind, Statement *row, bool *found,
                 GError **error)
{
    uint32_t id = 0;
    *found = false;
    for (size_t part = catalog_parts(catalog); part-- && !id;) {
        /* While one statement is open, the others need not lock the file each for itself. */
        Database *database = series_part(catalog->series, part);
        g_auto(Statement) open = database_statement(database, "SELECT 1 FROM range");
        statement_step(&open);
        if (!hash_tree_find(database, prefix_of(digest_slice(sha256)), kind, &id, error))
            return false;
        if (id) {
            *row = database_statement(database,
                                      "SELECT address, reading, item FROM objects WHERE id = ?");
            statement_bind_count(row, id);
            *found = statement_step(row);
        }
    }
    return !id || *found || statement_finish(row, error);
}

bool catalog_object(Catalog *catalog, const Digest *sha256, GString *address, GError **error)
{
    g_string_truncate(address, 0);
    g_auto(Statement) row = {0};
    bool found = false;
    if (!find(catalog, sha256, HASH_ROW_OBJECT, &row, &found, error))
        return false;
    if (found && address_same_content(statement_bytes(&row, 0), digest_slice(sha256)))
        buffer_append(address, statement_bytes(&row, 0));
    return true;
}

bool catalog_reading(Catalog *catalog, const Digest *sha256, uint64_t *entry, uint64_t *item,
                     GError **error)
{
    g_auto(Statement) row = {0};
    bool found = false, done = find(catalog, sha256, HASH_ROW_READING, &row, &found, error);
    *entry = found ? statement_count(&row, 1) : 0;
    *item = found ? statement_count(&row, 2) : 0;
    return done;
}
