#include "app/cli/output/parallel_output.h"

#include "discovery/review/parallel.h"

enum { ROWS_MOST = 10 * 1000, PIECES_MOST = 100 * 1000, BYTES_MOST = 4 * 1000 * 1000 };

typedef struct {
    Slice old, new;
} SameRow;

typedef struct {
    Json *rows;
    uint64_t context;
    uint64_t following; /* unchanged rows still to be shown after a change */
    GQueue waiting;     /* of SameRow: those that would be shown before the next */
    uint64_t skipped;   /* before those */
    size_t pieces, bytes;
    bool truncated;
} Table;

static void add_piece(Table *table, Json *pieces, const uint8_t *start, const uint8_t *end,
                      bool changed)
{
    if (start == end)
        return;
    g_autofree char *valid = g_utf8_make_valid((const char *)start, end - start);
    json_array_append_new(pieces, json_pack("{ss sb}", "text", valid, "changed", changed));
    table->pieces++;
    table->bytes += (size_t)(end - start);
}

static Json *json_of_column(Table *table, const Column *column)
{
    Json *pieces = json_array();
    const uint8_t *done = column->text.data;
    for (unsigned i = 0; column->changed && i < column->changed->len; i++) {
        Slice changed = g_array_index(column->changed, Slice, i);
        add_piece(table, pieces, done, changed.data, false);
        done = changed.data + changed.size;
        add_piece(table, pieces, changed.data, done, true);
    }
    if (column->text.size)
        add_piece(table, pieces, done, column->text.data + column->text.size, false);
    return pieces;
}

static void add_row(Table *table, const char *kind, const Column *old, const Column *new,
                    uint64_t skipped)
{
    table->truncated |= json_array_size(table->rows) == ROWS_MOST || table->pieces >= PIECES_MOST ||
                        table->bytes >= BYTES_MOST;
    if (!table->truncated)
        json_array_append_new(table->rows, json_pack("{ss so so so}", "kind", kind, "left",
                                                     json_of_column(table, old), "right",
                                                     json_of_column(table, new), "skipped",
                                                     json_of_count(skipped)));
}

static void add_waiting(Table *table)
{
    if (table->skipped)
        add_row(table, "gap", &(Column){0}, &(Column){0}, table->skipped);
    table->skipped = 0;
    for (SameRow *row; (row = g_queue_pop_head(&table->waiting)); g_free(row))
        add_row(table, "same", &(Column){.text = row->old}, &(Column){.text = row->new}, 0);
}

static bool take_row(void *context, const Column *old, const Column *new)
{
    Table *table = context;
    if (!row_is_same(old, new)) {
        add_waiting(table);
        add_row(table,
                !old->text.size   ? "added"
                : !new->text.size ? "removed"
                                  : "changed",
                old, new, 0);
        table->following = table->context;
    } else if (table->following) {
        table->following--;
        add_row(table, "same", old, new, 0);
    } else {
        g_queue_push_tail(&table->waiting,
                          g_memdup2(&(SameRow){old->text, new->text}, sizeof(SameRow)));
        if (table->waiting.length > MIN(table->context, ROWS_MOST)) {
            g_free(g_queue_pop_head(&table->waiting));
            table->skipped++;
        }
    }
    return !table->truncated;
}

void parallel_put_rows(Json *object, const Redline *redline, uint64_t context)
{
    Table table = {json_array(), context, .following = context == CONTEXT_ALL ? CONTEXT_ALL : 0};
    parallel_each_row(redline->old, redline->new, redline->changes, take_row, &table);
    table.skipped += table.waiting.length;
    g_queue_clear_full(&table.waiting, g_free);
    add_waiting(&table);
    json_put(object, "rows", table.rows);
    json_put(object, "truncated", json_boolean(table.truncated));
}
