/* Sets and maps of numbers, against plain arrays. */
#include "base/numbermap.h"

enum { BOUND = 20000, VALUES = 4 };

/* In a few runs, so that some pages are full, some mixed and some absent. */
static NumberSet *draw(GRand *random, bool *members)
{
    NumberSet *set = numberset_new();
    memset(members, 0, BOUND);
    for (int runs = g_rand_int_range(random, 0, 5); runs; runs--) {
        int first = g_rand_int_range(random, 0, BOUND), step = g_rand_int_range(random, 1, 4);
        int length = 1 << g_rand_int_range(random, 0, 14), end = MIN(first + length, BOUND);
        for (int number = first; number < end; number += step) {
            numberset_add(set, (uint64_t)number);
            members[number] = true;
        }
    }
    return set;
}

static void assert_members(const NumberSet *set, const bool *members)
{
    uint64_t count = 0, next = 0;
    for (uint64_t number = 0; number < BOUND; number++) {
        g_assert_true(numberset_has(set, number) == members[number]);
        if (!members[number])
            continue;
        g_assert_true(numberset_next(set, &next));
        g_assert_cmpuint(next++, ==, number);
        count++;
    }
    g_assert_false(numberset_next(set, &next));
    g_assert_cmpuint(numberset_count(set), ==, count);
}

static void test_sets_combine_as_arrays_do(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    bool mine[BOUND], others[BOUND];
    for (int round = 0; round < 150; round++) {
        g_autoptr(NumberSet) set = draw(random, mine), other = draw(random, others);
        bool met = false;
        for (size_t i = 0; i < BOUND; i++) {
            met |= mine[i] && others[i];
            bool results[] = {mine[i] || others[i], mine[i] && others[i], mine[i] && !others[i]};
            mine[i] = results[round % 3];
        }
        g_assert_true(numberset_meets(set, other) == met);
        void (*const operations[])(NumberSet *, const NumberSet *) = {
            numberset_unite, numberset_intersect, numberset_subtract};
        operations[round % 3](set, other);
        assert_members(set, mine);
    }
}

static void test_a_map_keeps_the_last_value_of_each_number(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    NumberMap *map = numbermap_new();
    uint8_t values[BOUND] = {0};
    bool members[BOUND];
    for (int round = 0; round < 12; round++) {
        g_autoptr(NumberSet) some = draw(random, members);
        uint8_t value = (uint8_t)(1 + round % (VALUES - 1));
        for (uint64_t number = 0; numberset_next(some, &number); number++)
            numbermap_put(map, number, values[number] = value);
        for (size_t i = 0; i < BOUND; i++) {
            g_assert_cmpuint(numbermap_get(map, i), ==, values[i]);
            members[i] = values[i] == 2;
        }
        g_autoptr(NumberSet) selected = numbermap_select(map, (bool[VALUES]){[2] = true});
        assert_members(selected, members);
    }
    numbermap_free(map);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/numbers/sets-combine-as-arrays-do", test_sets_combine_as_arrays_do);
    g_test_add_func("/numbers/a-map-keeps-the-last-value-of-each-number",
                    test_a_map_keeps_the_last_value_of_each_number);
    return g_test_run();
}
