#include "discovery/review/alignment.h"

#include <stdbool.h>

static GArray *random_sequence(GRand *random, unsigned count, int kinds)
{
    GArray *all = g_array_new(false, false, sizeof(uint32_t));
    while (count--)
        g_array_append_vals(all, &(uint32_t){(uint32_t)g_rand_int_range(random, 0, kinds)}, 1);
    return all;
}

/* Applies the edits, checks that they give `new`, and returns how many elements they touch. */
static uint32_t cost_of_aligning(const GArray *old_array, const GArray *new_array)
{
    const uint32_t *old = (uint32_t *)old_array->data, *new = (uint32_t *)new_array->data;
    g_autoptr(GArray) edits = alignment_find(old, old_array->len, new, new_array->len);
    g_array_append_vals(edits,
                        &(Edit){old_array->len, old_array->len, new_array->len, new_array->len}, 1);
    uint32_t x = 0, y = 0, cost = 0;
    for (unsigned i = 0; i < edits->len; i++) {
        Edit edit = g_array_index(edits, Edit, i);
        g_assert_true(edit.old_start >= x && edit.old_start - x == edit.new_start - y);
        g_assert_true(edit.old_start > x || i == 0 || i + 1 == edits->len);
        for (; x < edit.old_start; x++, y++)
            g_assert_cmpuint(old[x], ==, new[y]);
        cost += edit.old_end - x + edit.new_end - y;
        x = edit.old_end;
        y = edit.new_end;
    }
    return cost;
}

static uint32_t least_cost(const GArray *old, const GArray *new)
{
    g_autofree uint32_t *common = g_new0(uint32_t, new->len + 1);
    for (unsigned x = 0; x < old->len; x++) {
        for (uint32_t y = 0, diagonal = 0; y < new->len; y++) {
            uint32_t above = common[y + 1];
            bool same = g_array_index(old, uint32_t, x) == g_array_index(new, uint32_t, y);
            common[y + 1] = same ? diagonal + 1 : MAX(above, common[y]);
            diagonal = above;
        }
    }
    return old->len + new->len - 2 * common[new->len];
}

static void test_short_sequences_get_the_fewest_edits(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        int kinds = g_rand_int_range(random, 1, 6);
        g_autoptr(GArray) old = random_sequence(random, g_rand_int(random) % 40, kinds);
        g_autoptr(GArray) new = random_sequence(random, g_rand_int(random) % 40, kinds);
        g_assert_cmpuint(cost_of_aligning(old, new), ==, least_cost(old, new));
    }
}

static void test_thousands_of_changes_stay_apart(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GArray) old = random_sequence(random, 100000, 50);
    g_autoptr(GArray) new = g_array_copy(old);
    for (unsigned i = 0; i < 5000; i++)
        g_array_index(new, uint32_t, g_rand_int(random) % new->len) = 1000;
    g_assert_cmpuint(cost_of_aligning(old, new), <=, 2 * 5000);
}

static void test_unrelated_sequences_are_still_turned_into_each_other(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int kinds = 2; kinds < 100000; kinds *= 30) {
        g_autoptr(GArray) old = random_sequence(random, 20000, kinds);
        g_autoptr(GArray) new = random_sequence(random, 15000, kinds);
        g_assert_cmpuint(cost_of_aligning(old, new), >=, 5000);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/alignment/short-sequences-get-the-fewest-edits",
                    test_short_sequences_get_the_fewest_edits);
    g_test_add_func("/alignment/thousands-of-changes-stay-apart",
                    test_thousands_of_changes_stay_apart);
    g_test_add_func("/alignment/unrelated-sequences-are-still-turned-into-each-other",
                    test_unrelated_sequences_are_still_turned_into_each_other);
    return g_test_run();
}
