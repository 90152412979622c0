#include "discovery/review/sampling.h"

#include "base/interrupt.h"
#include "discovery/search/dedupe.h"

#include <math.h>

ItemSet *sample_non_hits(const Result *result, GError **error)
{
    Scope *scope = result->scope;
    const Roster *roster = searcher_roster(scope->searcher, error);
    g_autoptr(ItemSet) found = roster ? scope_match(scope, result->query, NULL, error) : NULL;
    if (!found)
        return NULL;
    if (scope->inquiry->families)
        itemset_replace(&found, roster_families(roster, found));
    g_autoptr(ItemSet) rest = itemset_copy(scope->items);
    itemset_subtract(rest, found);
    itemset_subtract(rest, result->items);
    return dedupe_items(scope, rest, NULL, error);
}

typedef struct {
    Digest hash;
    uint32_t slot;
} Lot;

typedef struct {
    const char *seed;
    uint64_t size;
    GArray *lots;
} Drawing;

static int compare_lots(const void *a, const void *b)
{
    return memcmp(a, b, DIGEST_SIZE);
}

static void keep_least(Drawing *drawing)
{
    g_array_sort(drawing->lots, compare_lots);
    g_array_set_size(drawing->lots, (unsigned)MIN(drawing->lots->len, drawing->size));
}

static bool draw_lot(void *context, const Hit *hit, GError **error)
{
    Drawing *drawing = context;
    IdText id = id_text(hit->id);
    Lot lot = {digest_of_pair(slice_of_text(drawing->seed), slice_of_text(id.text)),
               hit->item->slot};
    g_array_append_val(drawing->lots, lot);
    if (drawing->lots->len / 2 > drawing->size)
        keep_least(drawing);
    return interrupt_check(error);
}

GArray *sample_draw(Searcher *searcher, const ItemSet *population, const char *seed, uint64_t size,
                    GError **error)
{
    g_autofree char *start = g_strconcat(seed, ":", NULL);
    g_autoptr(GArray) lots = g_array_new(false, false, sizeof(Lot));
    Drawing drawing = {start, size, lots};
    if (!searcher_each(searcher, population, draw_lot, &drawing, error))
        return NULL;
    keep_least(&drawing);
    GArray *slots = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < lots->len; i++)
        g_array_append_val(slots, g_array_index(lots, Lot, i).slot);
    return slots;
}

static double log_of_ways(uint64_t from, uint64_t chosen)
{
    int sign = 0;
    return lgamma_r((double)from + 1, &sign) - lgamma_r((double)chosen + 1, &sign) -
           lgamma_r((double)(from - chosen) + 1, &sign);
}

/* The chance that the sample has `found` or more, if `having` of the population do. */
static double chance_of_as_many(uint64_t population, uint64_t having, uint64_t size, uint64_t found)
{
    double chance = 0, all = log_of_ways(population, size);
    for (uint64_t count = found; count <= MIN(size, having); count++)
        if (size - count <= population - having)
            chance += exp(log_of_ways(having, count) +
                          log_of_ways(population - having, size - count) - all);
    return chance;
}

static uint64_t fewest_plausible(uint64_t population, uint64_t size, uint64_t found, double doubt)
{
    uint64_t low = found;
    for (uint64_t high = population - (size - found); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (chance_of_as_many(population, middle, size, found) > doubt)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

Interval sample_interval(uint64_t population, uint64_t size, uint64_t found, double confidence)
{
    double doubt = (1 - confidence) / 2;
    return (Interval){fewest_plausible(population, size, found, doubt),
                      population - fewest_plausible(population, size, size - found, doubt)};
}

/* How many standard deviations about the mean hold that much of the normal distribution. */
static double deviations_for(double confidence)
{
    double low = 0, high = 10;
    while (high - low > 1e-12)
        *(erf((low + high) / 2 / M_SQRT2) < confidence ? &low : &high) = (low + high) / 2;
    return low;
}

uint64_t sample_size_for(uint64_t population, double margin, double confidence)
{
    double endless = pow(deviations_for(confidence) / 2 / margin, 2), all = (double)population;
    return population ? MIN(population, (uint64_t)ceil(endless * all / (endless + all - 1))) : 0;
}

double sample_margin_of(uint64_t population, uint64_t size, double confidence)
{
    if (size >= population)
        return 0;
    return deviations_for(confidence) / 2 *
           sqrt((double)(population - size) / (double)(population - 1) / (double)size);
}
