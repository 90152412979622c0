#include "discovery/search/columns.h"

#include "base/interrupt.h"
#include "base/text_tree.h"

typedef struct {
    const Custodians *custodians;
    TileColumn column;
    StripFunc *each;
    void *context;
    Strip *present; /* the custodians of the tile at hand */
} Reading;

static const char *present_name(const Reading *reading, int64_t record, const char *captured)
{
    return custodians_of(reading->custodians,
                         &(Record){.entry = (uint64_t)record, .custodian = captured});
}

static const Strip *with_present_names(Reading *reading, Tile *tile, const Strip *captured,
                                       GError **error)
{
    Spread spread = tile_spread(tile, TILE_RECORD);
    bool moved =
        !custodians_move_alike(reading->custodians, (uint64_t)spread.low, (uint64_t)spread.high);
    for (unsigned i = 1; !moved && i < captured->texts->len; i++)
        moved = present_name(reading, spread.low, captured->texts->pdata[i]) !=
                captured->texts->pdata[i];
    if (!moved)
        return captured;
    const Strip *records = tile_strip(tile, TILE_RECORD, error);
    if (!records)
        return NULL;
    g_clear_pointer(&reading->present, strip_free);
    Strip *present = reading->present = strip_new(0);
    for (uint32_t row = 0; row < tile->rows->bound; present->count = ++row)
        present->values[row] =
            row && records->values[row] == records->values[row - 1]
                ? present->values[row - 1]
                : strip_intern(present, present_name(reading, records->values[row],
                                                     strip_text(captured, row)));
    return present;
}

static bool read_tile(void *context, Tile *tile, GError **error)
{
    Reading *reading = context;
    const Strip *strip = tile_strip(tile, reading->column, error);
    if (strip && reading->column == TILE_CUSTODIAN)
        strip = with_present_names(reading, tile, strip, error);
    if (strip)
        reading->each(reading->context, tile, strip);
    return strip && interrupt_check(error);
}

bool columns_each(Searcher *searcher, TileColumn column, const ItemSet *slots, StripFunc *each,
                  void *context, GError **error)
{
    Reading reading = {searcher_custodians(searcher), column, each, context, NULL};
    bool read = index_each_tile(searcher_index(searcher), slots, read_tile, &reading, error);
    g_clear_pointer(&reading.present, strip_free);
    return read ? custodians_check(reading.custodians, error) : catalog_advise_rebuild(error);
}

static void copy_values(void *by_slot, const Tile *tile, const Strip *strip)
{
    itemset_for_each (row, tile->rows)
        ((int64_t *)by_slot)[tile->first_slot + row] = strip->values[row];
}

bool columns_read(Searcher *searcher, TileColumn column, const ItemSet *slots, int64_t *by_slot,
                  GError **error)
{
    return columns_each(searcher, column, slots, copy_values, by_slot, error);
}

typedef struct {
    CountedTextFunc *each;
    void *context;
} Counting;

static void count_texts(void *context, const Tile *tile, const Strip *strip)
{
    const Counting *counting = context;
    g_autofree uint32_t *counts = g_new0(uint32_t, strip->texts->len);
    if (strip->uniform)
        counts[strip->values[0]] = (uint32_t)itemset_count(tile->rows);
    else
        itemset_for_each (row, tile->rows)
            counts[strip->values[row]]++;
    for (unsigned i = 0; i < strip->texts->len; i++)
        if (counts[i])
            counting->each(counting->context, strip->texts->pdata[i], counts[i]);
}

bool columns_count(Searcher *searcher, TileColumn column, const ItemSet *slots,
                   CountedTextFunc *each, void *context, GError **error)
{
    return columns_each(searcher, column, slots, count_texts, &(Counting){each, context}, error);
}

typedef struct {
    TextTest *test;
    void *context;
    GTree *tried; /* not NULL if it passed; "" stands for none */
    ItemSet *found;
} Selecting;

static bool passes(Selecting *selecting, const char *text)
{
    void *passed = NULL;
    if (!g_tree_lookup_extended(selecting->tried, text ? text : "", NULL, &passed)) {
        passed = selecting->test(selecting->context, text) ? selecting : NULL;
        g_tree_insert(selecting->tried, g_strdup(text ? text : ""), passed);
    }
    return passed;
}

static void select_rows(void *context, const Tile *tile, const Strip *strip)
{
    Selecting *selecting = context;
    g_autofree bool *passing = g_new(bool, strip->texts->len);
    for (unsigned i = 0; i < strip->texts->len; i++)
        passing[i] = passes(selecting, strip->texts->pdata[i]);
    if (strip->uniform && !passing[strip->values[0]])
        return;
    itemset_for_each (row, tile->rows)
        if (passing[strip->values[row]])
            itemset_add(selecting->found, tile->first_slot + row);
}

ItemSet *columns_select(Searcher *searcher, TileColumn column, const ItemSet *among, TextTest *test,
                        void *context, GError **error)
{
    g_autoptr(GTree) tried = text_tree_new(NULL);
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    return columns_each(searcher, column, among, select_rows,
                        &(Selecting){test, context, tried, found}, error)
               ? g_steal_pointer(&found)
               : NULL;
}
