/*
 * Myers's search for the shortest edit, within a budget. Past that, runs that occur once on each
 * side pin the two together, as in patience diff, and the stretches between are tried in turn.
 */
#include "discovery/review/alignment.h"

#include <stdbool.h>
#include <string.h>
#include <xxhash.h>

enum { DISTANCE_MOST = 1024, STEPS_AN_ELEMENT = 64, NOWHERE = -1 };

/* The lengths of the runs that pin, from the surest. */
static const uint32_t PINS[] = {8, 3, 1};

typedef struct {
    const uint32_t *old, *new;
    GArray *edits;
    int32_t *reach; /* for each distance d, how far its d + 1 diagonals got in the old */
} Aligner;

static void add_edit(Aligner *aligner, Edit edit)
{
    GArray *edits = aligner->edits;
    Edit *last = edits->len ? &g_array_index(edits, Edit, edits->len - 1) : NULL;
    if (last && last->old_end == edit.old_start && last->new_end == edit.new_start) {
        last->old_end = edit.old_end;
        last->new_end = edit.new_end;
    } else if (edit.old_start < edit.old_end || edit.new_start < edit.new_end) {
        g_array_append_val(edits, edit);
    }
}

/* Its element i is of the diagonal with i removals. */
static int32_t *reach_at(const Aligner *aligner, int32_t distance)
{
    return aligner->reach + (ptrdiff_t)distance * (distance + 1) / 2;
}

static bool came_by_insertion(const int32_t *before, int32_t distance, int32_t removals)
{
    return removals == 0 || (removals < distance && before[removals - 1] < before[removals]);
}

static void add_path(Aligner *aligner, Edit whole, int32_t distance, int32_t removals)
{
    if (distance == 0)
        return;
    const int32_t *before = reach_at(aligner, distance - 1);
    bool inserted = came_by_insertion(before, distance, removals);
    removals -= !inserted;
    add_path(aligner, whole, distance - 1, removals);
    uint32_t x = whole.old_start + (uint32_t)before[removals];
    uint32_t y = whole.new_start + (uint32_t)(before[removals] - 2 * removals + distance - 1);
    add_edit(aligner, (Edit){x, x + !inserted, y, y + inserted});
}

static bool align_exactly(Aligner *aligner, Edit whole)
{
    const uint32_t *old = aligner->old + whole.old_start, *new = aligner->new + whole.new_start;
    int32_t width = (int32_t)(whole.old_end - whole.old_start);
    int32_t height = (int32_t)(whole.new_end - whole.new_start);
    int64_t steps = ((int64_t)width + height + DISTANCE_MOST) * STEPS_AN_ELEMENT;
    for (int32_t distance = 0; distance <= DISTANCE_MOST && steps > 0; distance++) {
        int32_t *reach = reach_at(aligner, distance), *before = reach - distance;
        for (int32_t removals = 0; removals <= distance; removals++) {
            int32_t x = 0;
            if (!came_by_insertion(before, distance, removals))
                x = before[removals - 1] + 1;
            else if (distance > 0)
                x = before[removals];
            int32_t y = x - 2 * removals + distance;
            for (; x < width && y < height && old[x] == new[y]; x++, y++)
                steps--;
            reach[removals] = x;
            if (x == width && y == height) {
                add_path(aligner, whole, distance, removals);
                return true;
            }
        }
    }
    return false;
}

typedef struct {
    uint32_t hash;
    uint32_t place; /* twice it, plus 1 in the new */
} Run;

typedef struct {
    uint32_t old, new;
    int32_t previous; /* in the longest rising chain that ends here */
} Pin;

static void add_runs(GArray *runs, const uint32_t *all, uint32_t start, uint32_t end,
                     uint32_t length, bool is_new)
{
    for (uint32_t at = start; at + length <= end; at++) {
        Run run = {(uint32_t)XXH3_64bits(all + at, length * sizeof *all), 2 * at + is_new};
        g_array_append_val(runs, run);
    }
}

/* Also for pins, by their place in the old. */
static int compare_first_members(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static GArray *find_pins(const Aligner *aligner, Edit whole, uint32_t length)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Run));
    add_runs(all, aligner->old, whole.old_start, whole.old_end, length, false);
    add_runs(all, aligner->new, whole.new_start, whole.new_end, length, true);
    g_array_sort(all, compare_first_members);
    const Run *runs = (const Run *)all->data;
    GArray *pins = g_array_new(false, false, sizeof(Pin));
    for (unsigned i = 0, end; i < all->len; i = end) {
        for (end = i + 1; end < all->len && runs[end].hash == runs[i].hash;)
            end++;
        if (end != i + 2 || runs[i].place % 2 || runs[i + 1].place % 2 == 0)
            continue;
        Pin pin = {runs[i].place / 2, runs[i + 1].place / 2, NOWHERE};
        if (memcmp(aligner->old + pin.old, aligner->new + pin.new, length * sizeof(uint32_t)) == 0)
            g_array_append_val(pins, pin);
    }
    g_array_sort(pins, compare_first_members);
    return pins;
}

/* The indexes of the most pins that rise on both sides. */
static GArray *longest_chain(GArray *all)
{
    Pin *pins = (Pin *)all->data;
    GArray *ends = g_array_new(false, false, sizeof(int32_t));
    for (int32_t i = 0; i < (int32_t)all->len; i++) {
        unsigned low = 0;
        for (unsigned high = ends->len; low < high;) {
            unsigned middle = (low + high) / 2;
            if (pins[g_array_index(ends, int32_t, middle)].new < pins[i].new)
                low = middle + 1;
            else
                high = middle;
        }
        pins[i].previous = low ? g_array_index(ends, int32_t, low - 1) : NOWHERE;
        g_array_set_size(ends, MAX(ends->len, low + 1));
        g_array_index(ends, int32_t, low) = i;
    }
    for (unsigned i = ends->len; i > 1; i--)
        g_array_index(ends, int32_t, i - 2) = pins[g_array_index(ends, int32_t, i - 1)].previous;
    return ends;
}

static Edit without_equal_ends(const Aligner *aligner, Edit part)
{
    for (; part.old_start < part.old_end && part.new_start < part.new_end &&
           aligner->old[part.old_start] == aligner->new[part.new_start];
         part.new_start++)
        part.old_start++;
    for (; part.old_start < part.old_end && part.new_start < part.new_end &&
           aligner->old[part.old_end - 1] == aligner->new[part.new_end - 1];
         part.new_end--)
        part.old_end--;
    return part;
}

static void align(Aligner *aligner, Edit whole, size_t level)
{
    whole = without_equal_ends(aligner, whole);
    bool one_sided = whole.old_start == whole.old_end || whole.new_start == whole.new_end;
    if (!one_sided && align_exactly(aligner, whole))
        return;
    if (one_sided || level == G_N_ELEMENTS(PINS)) {
        add_edit(aligner, whole);
        return;
    }
    g_autoptr(GArray) pins = find_pins(aligner, whole, PINS[level]);
    g_autoptr(GArray) chain = longest_chain(pins);
    for (unsigned i = 0; i < chain->len; i++) {
        const Pin *pin = &g_array_index(pins, Pin, g_array_index(chain, int32_t, i));
        align(aligner, (Edit){whole.old_start, pin->old, whole.new_start, pin->new}, level + 1);
        whole.old_start = pin->old + 1;
        whole.new_start = pin->new + 1;
    }
    align(aligner, whole, level + 1);
}

GArray *alignment_find(const uint32_t *old, uint32_t old_count, const uint32_t *new,
                       uint32_t new_count)
{
    g_autofree int32_t *reach = g_new0(int32_t, (DISTANCE_MOST + 1) * (DISTANCE_MOST + 2) / 2);
    Aligner aligner = {old, new, g_array_new(false, false, sizeof(Edit)), reach};
    align(&aligner, (Edit){0, old_count, 0, new_count}, 0);
    return aligner.edits;
}
