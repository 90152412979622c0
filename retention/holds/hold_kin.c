#include "retention/holds/hold_kin.h"

#include "archive/catalog/lineage.h"
#include "base/order.h"

/* Looking up one record's links takes as long as reading those of so many in their order. */
enum { LOOK_UP_COST = 16 };

typedef struct {
    uint32_t earlier, later;
} Pair;

struct HoldKin {
    Catalog *catalog;
    GArray *versions, *families; /* of Pair, in about the order of `later` */
    NumberSet *known;            /* those whose every version is in `versions`; NULL for all */
    bool unsorted;
};

HoldKin *hold_kin_new(Catalog *catalog)
{
    HoldKin kin = {catalog, g_array_new(false, false, sizeof(Pair)),
                   g_array_new(false, false, sizeof(Pair)), numberset_new(), false};
    return g_memdup2(&kin, sizeof kin);
}

void hold_kin_add_family(HoldKin *kin, uint64_t first, uint64_t member)
{
    g_array_append_vals(kin->families, &(Pair){(uint32_t)first, (uint32_t)member}, 1);
}

/* Every link comes from both of its ends. */
static void add_link(void *context, uint64_t record, uint64_t other)
{
    HoldKin *kin = context;
    if (other < record && record < catalog_horizon(kin->catalog))
        g_array_append_vals(kin->versions, &(Pair){(uint32_t)other, (uint32_t)record}, 1);
}

static int compare_pairs(const void *a, const void *b)
{
    return COMPARE(((const Pair *)a)->later, ((const Pair *)b)->later);
}

static bool learn_some(HoldKin *kin, const NumberSet *records, GError **error)
{
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(uint64_t));
    for (uint64_t record = 0; numberset_next(records, &record); record++) {
        for (g_array_append_val(waiting, record); waiting->len;) {
            unsigned rest = waiting->len - 1;
            uint64_t next = g_array_index(waiting, uint64_t, rest);
            g_array_set_size(waiting, rest);
            if (numberset_has(kin->known, next))
                continue;
            numberset_add(kin->known, next);
            if (!catalog_fate(kin->catalog, next, &(Fate){0}, waiting, error))
                return catalog_advise_rebuild(error);
            for (kin->unsorted |= rest < waiting->len; rest < waiting->len; rest++)
                add_link(kin, next, g_array_index(waiting, uint64_t, rest));
        }
    }
    return true;
}

static bool learn(HoldKin *kin, const NumberSet *records, bool families, GError **error)
{
    if (!kin->known)
        return true;
    if (!families && (numberset_count(kin->known) + numberset_count(records)) * LOOK_UP_COST <
                         catalog_totals(kin->catalog)->records)
        return learn_some(kin, records, error);
    g_clear_pointer(&kin->known, numberset_free);
    g_array_set_size(kin->versions, 0);
    return catalog_each_kinship(kin->catalog, add_link, kin, error);
}

static bool spread_over(Pair pair, NumberSet *reached)
{
    bool earlier = numberset_has(reached, pair.earlier);
    if (earlier == numberset_has(reached, pair.later))
        return false;
    numberset_add(reached, earlier ? pair.later : pair.earlier);
    return true;
}

/* Backwards it reaches a document's first version, and forwards from there all the others. */
static bool spread(const GArray *pairs, NumberSet *reached)
{
    bool grew = false;
    for (unsigned i = pairs->len; i--;)
        grew |= spread_over(g_array_index(pairs, Pair, i), reached);
    for (unsigned i = 0; i < pairs->len; i++)
        grew |= spread_over(g_array_index(pairs, Pair, i), reached);
    return grew;
}

NumberSet *hold_kin_reach(HoldKin *kin, const NumberSet *records, bool families, GError **error)
{
    families &= kin->families->len > 0;
    if (!learn(kin, records, families, error))
        return NULL;
    if (kin->unsorted)
        g_array_sort(kin->versions, compare_pairs);
    kin->unsorted = false;
    NumberSet *reached = numberset_copy(records);
    while (spread(kin->versions, reached) || (families && spread(kin->families, reached)))
        continue;
    return reached;
}

void hold_kin_free(HoldKin *kin)
{
    g_array_unref(kin->versions);
    g_array_unref(kin->families);
    g_clear_pointer(&kin->known, numberset_free);
    g_free(kin);
}
