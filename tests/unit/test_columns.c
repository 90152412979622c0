/* The columns must say what the rows do, across tiles, commits, shards and a destruction. */
#include "discovery/index/erasure.h"
#include "discovery/index/shard.h"
#include "discovery/index/sift.h"
#include "discovery/search/roster.h"
#include "tests/unit/search_fixture.h"

enum { ITEMS = 4 * STRIP_MOST, PER_RECORD = 4, CAP = 3 * SMALL_CAP, COMMIT_EVERY = 1500 };

/* Mostly in order, as captures are, with some that were read late. */
static uint64_t record_at(unsigned place)
{
    unsigned turn = place / PER_RECORD;
    return turn % 97 == 5 ? 2 * ITEMS - turn : turn + 1;
}

static const char *custodian_of(uint64_t record)
{
    return record == 7 ? "xqzonlyqzx" : (const char *[]){NULL, "Lee", "Roy"}[record / 50 % 3];
}

static void write_index(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(IndexWriter) writer = open_writer(CAP);
    for (unsigned place = 0; place < ITEMS; place++) {
        Item item = plain_item(record_at(place));
        item.provenance = &(Provenance){.custodian = custodian_of(item.record)};
        item.number = (uint64_t)(place % PER_RECORD) * (item.record % 2 + 1);
        item.parent = place % PER_RECORD == 3 ? item.number / 3 : 0;
        item.extraction = place;
        item.size = (uint64_t)g_rand_int_range(random, 0, 3) << (place / 2000 * 7);
        item.reason = place % 1000 == 999 ? "encrypted" : NULL;
        item.measures[MEASURE_DATE] = place % 5000 ? (int64_t)place - 100 : TIMESTAMP_UNKNOWN;
        item.measures[MEASURE_SAVED] = (int64_t[]){INT64_MAX, -INT64_MAX, 0}[place % 3];
        memcpy(item.sha256.bytes, (uint32_t[]){place % 7, place}, 2 * sizeof(uint32_t));
        assert_ok(index_writer_begin_item(writer, &item, &error) &&
                  index_writer_end_item(writer, &error) &&
                  index_writer_advance(writer, (Mark){.position = place + 1}, &error));
        if (place % COMMIT_EVERY == 0)
            commit(writer);
    }
    commit(writer);
}

typedef struct {
    TileColumn column;
    Between range;
    ItemSet *found;
} Scan;

static bool scan_row(void *context, const Item *item, G_GNUC_UNUSED GError **error)
{
    const Scan *scan = context;
    int64_t value = scan->column == TILE_SIZE ? (int64_t)item->size : (int64_t)item->record;
    if (scan->column >= TILE_MEASURES && scan->column < TILE_CAPTURED)
        value = item->measures[scan->column - TILE_MEASURES];
    if (value == TIMESTAMP_UNKNOWN ? scan->range.unknown_too
                                   : value >= scan->range.low && value <= scan->range.high)
        itemset_add(scan->found, item->slot);
    return true;
}

static void assert_ranges_as_by_rows(const Index *index)
{
    static const TileColumn columns[] = {TILE_RECORD, TILE_DATE, TILE_SIZE,
                                         TILE_MEASURES + MEASURE_SAVED};
    static const int64_t ends[] = {-INT64_MAX, -1, 0, 1, 1024, 3995, 3996, 9000, INT64_MAX};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(ItemSet) among = itemset_copy(index_current(index));
    for (unsigned round = 0; round < 40; round++) {
        int low = g_rand_int_range(random, 0, G_N_ELEMENTS(ends));
        g_autoptr(ItemSet) expected = itemset_new(among->bound);
        Scan scan = {columns[round % G_N_ELEMENTS(columns)],
                     {ends[low], ends[g_rand_int_range(random, low, G_N_ELEMENTS(ends))],
                      g_rand_boolean(random)},
                     expected};
        g_autoptr(ItemSet) found = NULL;
        assert_ok(index_each(index, among, scan_row, &scan, &error) &&
                  (found = index_between(index, scan.column, scan.range, among, &error)));
        g_assert_cmpint(memcmp(found->words, expected->words, found->size * sizeof(uint64_t)), ==,
                        0);
        for (unsigned i = 0; i < 500; i++)
            itemset_remove(among, (uint32_t)g_rand_int_range(random, 0, (int)among->bound));
    }
}

typedef struct {
    const Index *index;
    const Roster *roster;
} Checking;

static bool check_row(void *context, const Item *item, GError **error)
{
    const Checking *checking = context;
    const Roster *roster = checking->roster;
    g_assert_cmpuint(roster_slot(roster, item->record, item->number), ==, item->slot);
    g_assert_cmpuint(roster->items[item->slot].parent, ==,
                     item->number ? roster_slot(roster, item->record, item->parent) : SLOT_NONE);
    g_assert_cmpint(itemset_has(roster->exceptions, item->slot), ==, item->reason != NULL);
    if (item->slot % 301)
        return true;
    const ItemSet *all = index_current(checking->index);
    g_autoptr(NumberSet) records = numberset_new();
    numberset_add(records, item->record);
    g_autoptr(ItemSet) inside = index_in_records(checking->index, records, all, error);
    g_autoptr(ItemSet) alike =
        index_with_hash(checking->index, HASH_SHA256, digest_slice(&item->sha256), all, error);
    g_assert_true(itemset_count(inside) == PER_RECORD && itemset_has(inside, item->slot));
    g_assert_true(itemset_count(alike) == 1 && itemset_has(alike, item->slot));
    uint32_t slot = 0, missing = 0;
    g_assert_true(index_find(checking->index, item->record, item->number, all, &slot, error) &&
                  index_find(checking->index, item->record, 99, all, &missing, error));
    g_assert_true(slot == item->slot && missing == SLOT_NONE);
    return true;
}

static bool check_custodians(void *texts, Tile *tile, GError **error)
{
    const Strip *records = tile_strip(tile, TILE_RECORD, error);
    const Strip *names = tile_strip(tile, TILE_CUSTODIAN, error);
    itemset_for_each (row, tile->rows)
        g_assert_cmpstr(strip_text(names, row), ==, custodian_of((uint64_t)records->values[row]));
    for (unsigned i = 1; i < names->texts->len; i++)
        g_string_append(texts, names->texts->pdata[i]);
    return true;
}

static void assert_as_rows(uint64_t items, bool names_the_one)
{
    g_autoptr(Index) index = open_index();
    g_assert_cmpuint(index_shard_count(index), >, 1);
    g_assert_cmpuint(index_shard(index, 0)->items, >, STRIP_MOST);
    assert_ranges_as_by_rows(index);
    g_autoptr(Roster) roster = NULL;
    g_autoptr(GString) texts = g_string_new(NULL);
    const ItemSet *all = index_current(index);
    assert_ok((roster = roster_load(index, &error)) &&
              index_each(index, all, check_row, &(Checking){index, roster}, &error) &&
              index_each_tile(index, all, check_custodians, texts, &error));
    g_assert_cmpuint(roster->count, ==, items);
    g_assert_cmpint(strstr(texts->str, custodian_of(7)) != NULL, ==, names_the_one);
}

static void test_columns_agree_with_rows(void)
{
    write_index();
    assert_as_rows(ITEMS, true);

    g_autoptr(NumberSet) records = numberset_new();
    for (unsigned place = 6 * PER_RECORD; place < ITEMS; place += 1000)
        numberset_add(records, record_at(place));
    assert_ok(index_erase(index_folder(), CAP, records, NULL, &error));
    assert_as_rows(ITEMS - PER_RECORD * numberset_count(records), false);
}

static void test_only_tiles_in_doubt_are_read(void)
{
    write_index();
    g_autofree char *path = g_build_filename(index_folder(), "shard-000001.db", NULL);
    g_autoptr(Database) database = database_open(path, true, NULL);
    assert_ok(database_run(database, "DELETE FROM strips; DELETE FROM items", &error));
    g_autoptr(Index) index = open_index();

    g_autoptr(ItemSet) late = NULL;
    assert_ok(late = index_between(index, TILE_DATE, (Between){ITEMS - 110, ITEMS, false},
                                   index_current(index), &error));
    g_assert_cmpuint(itemset_count(late), ==, 10);

    g_autoptr(GError) error = NULL;
    g_assert_null(
        index_between(index, TILE_DATE, (Between){5, 6, false}, index_current(index), &error));
    g_assert_error(error, FAULT, FAULT_DAMAGED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/columns/agree-with-rows", test_columns_agree_with_rows);
    g_test_add_func("/columns/only-tiles-in-doubt-are-read", test_only_tiles_in_doubt_are_read);
    return g_test_run();
}
