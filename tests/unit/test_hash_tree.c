/* The tree must give the newest row of each kind, however deep its hashes have sunk. */
#include "archive/catalog/hash_tree.h"

enum { HASHES = 20000, ROUNDS = 40, EACH_ROUND = 1000 };

/* A third differ only in their last bits, and so go down to the deepest nodes. */
static uint64_t hash_at(uint32_t place)
{
    return place % 3 ? place * UINT64_C(0x9e3779b97f4a7c15) : UINT64_MAX - place / 3;
}

static void test_newest_rows(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_cmpint(g_mkdir_with_parents(g_get_user_data_dir(), 0700), ==, 0);
    g_autofree char *path = g_build_filename(g_get_user_data_dir(), "tree.db", NULL);
    g_autoptr(Database) database = database_open(path, true, &error);
    g_assert_true(database && database_run(database, "BEGIN;" HASH_TREE_SCHEMA, &error));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static uint32_t newest[HASHES][HASH_ROWS];

    for (uint32_t round = 0, row = 0; round < ROUNDS; round++) {
        g_autoptr(GArray) batch = g_array_new(false, false, sizeof(HashLeads));
        for (unsigned i = 0; i < (round % 5 ? EACH_ROUND : round / 5); i++) {
            uint32_t place = g_rand_int(random) % HASHES, kind = g_rand_int(random) % HASH_ROWS;
            HashLeads leads = {.hash = hash_at(place)};
            newest[place][kind] = leads.rows[kind] = ++row;
            g_array_append_val(batch, leads);
        }
        g_assert_true(hash_tree_add(database, batch, &error));
    }

    for (uint32_t place = 0; place < HASHES; place++) {
        for (HashRow kind = 0; kind < HASH_ROWS; kind++) {
            uint32_t row = 0;
            g_assert_true(hash_tree_find(database, hash_at(place), kind, &row, &error));
            g_assert_cmpuint(row, ==, newest[place][kind]);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/hash-tree/newest-rows", test_newest_rows);
    return g_test_run();
}
