#include "discovery/index/inverter.h"
#include "discovery/index/keeper.h"

typedef struct {
    Keeper keeper;
    Inverter *inverter;
    size_t budget;
} OwnKeeper;

static bool flush(Keeper *keeper, GError **error)
{
    Inverter *inverter = ((OwnKeeper *)keeper)->inverter;
    if (inverter_memory(inverter) == 0)
        return true;
    g_autoptr(SegmentWriter) out = segment_writer_new(keeper->shard, keeper->blocks);
    Extent extent;
    if (!inverter_drain(inverter, out, &extent, error))
        return false;
    g_array_append_val(keeper->shard->segments, extent);
    keeper->spilled = true;
    return true;
}

static bool select_field(Keeper *keeper, const char *field, G_GNUC_UNUSED GError **error)
{
    inverter_select(((OwnKeeper *)keeper)->inverter, keeper->shard->items - 1, field);
    return true;
}

static bool take(void *context, const Word *word, GError **error)
{
    OwnKeeper *own = context;
    own->keeper.length = MAX(own->keeper.length, word->position);
    return inverter_add(own->inverter, word) || flush(&own->keeper, error);
}

static bool note_length(Keeper *keeper, GError **error)
{
    static const char word[WORD_READABLE] = "n";
    return select_field(keeper, FIELD_LENGTH, error) &&
           take(keeper, &(Word){slice_of_text(word), .position = keeper->length}, error);
}

static bool end_item(G_GNUC_UNUSED Keeper *keeper, G_GNUC_UNUSED GError **error)
{
    return true;
}

/* Committing short of the budget keeps ordinary items whole within a segment. */
static bool is_full(const Keeper *keeper, uint64_t most)
{
    const OwnKeeper *own = (const OwnKeeper *)keeper;
    return inverter_memory(own->inverter) >= MIN(own->budget / 8 * 7, most);
}

static void free_keeper(Keeper *keeper)
{
    inverter_free(((OwnKeeper *)keeper)->inverter);
    g_free(keeper);
}

Keeper *own_keeper_new(size_t budget)
{
    static const KeeperKind kind = {select_field, take,  note_length, end_item,
                                    is_full,      flush, free_keeper};
    OwnKeeper *own = g_new(OwnKeeper, 1);
    *own = (OwnKeeper){{.kind = &kind}, inverter_new(budget), budget};
    return &own->keeper;
}
