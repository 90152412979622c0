#include "retention/holds/hold_tags.h"

#include "discovery/search/tags.h"

typedef struct {
    const Condition *condition;
    const Roster *roster;
    uint64_t since;
    NumberSet *ever; /* records */
    ItemSet *always;
} Sifting;

static void free_tags(void *tags)
{
    tags_free(tags);
}

GHashTable *hold_tags_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_tags);
}

static const Tags *tags_of(Bench *bench, uint64_t matter, GError **error)
{
    Tags *tags = g_hash_table_lookup(bench->tags, GSIZE_TO_POINTER(matter));
    if (!tags && (tags = tags_load(searcher_catalog(bench->searcher), matter, NULL, error)))
        g_hash_table_insert(bench->tags, GSIZE_TO_POINTER(matter), tags);
    return tags;
}

static void sift_tag(Sifting *sifting, Tag *tag)
{
    const Condition *condition = sifting->condition;
    g_autoptr(GArray) earlier = g_array_new(false, false, sizeof(Deed));
    g_autoptr(NumberSet) meant = numberset_new();
    for (unsigned i = 0; i < tag->deeds->len; i++) {
        const Deed *deed = &g_array_index(tag->deeds, Deed, i);
        if (deed->stamp.entry < sifting->since)
            g_array_append_vals(earlier, deed, 1);
        if (deed->removes ||
            (condition->field->fact == FACT_NOTE && !condition_passes_text(condition, deed->note)))
            continue;
        numberset_add(meant, i);
        Slice ids = deed->stamp.entry < sifting->since ? (Slice){0} : deed->ids;
        for (ItemId id = {0}; idset_take(&ids, &id);)
            numberset_add(sifting->ever, id.record);
    }
    Tag then = {.deeds = earlier};
    g_autoptr(GArray) labels = (GArray *)tag_labels(&then);
    for (unsigned i = 0; i < labels->len; i++)
        if (numberset_has(meant, g_array_index(labels, Label, i).deed))
            numberset_add(sifting->ever, g_array_index(labels, Label, i).record);

    /* A label that is in force today, and was set before the placing, was never off between. */
    const GArray *today = tag_labels(tag);
    for (unsigned i = 0; i < today->len; i++) {
        const Label *label = &g_array_index(today, Label, i);
        uint32_t slot = label->deed < earlier->len && numberset_has(meant, label->deed)
                            ? roster_slot(sifting->roster, label->record, label->number)
                            : SLOT_NONE;
        if (slot != SLOT_NONE)
            itemset_add(sifting->always, slot);
    }
}

ItemSet *hold_tags_match(const Hearing *hearing, uint64_t matter, const Condition *condition,
                         bool surely, const ItemSet *among, GError **error)
{
    Bench *bench = hearing->bench;
    const Tags *tags =
        tags_of(bench, g_str_equal(condition->field->name, "archivetag") ? 0 : matter, error);
    const Roster *roster = tags ? searcher_roster(bench->searcher, error) : NULL;
    if (!roster)
        return NULL;
    g_autoptr(NumberSet) ever = numberset_new();
    g_autoptr(ItemSet) always = itemset_new(among->bound);
    Sifting sifting = {condition, roster,
                       hearing->doubt == DOUBT_ALL ? hearing->hold->placed.entry : UINT64_MAX, ever,
                       always};
    bool by_note = condition->field->fact == FACT_NOTE, used = by_note;
    for (unsigned i = 0; i < tags->all->len; i++) {
        Tag *tag = tags->all->pdata[i];
        if (!by_note && !condition_passes_text(condition, tag->name))
            continue;
        if (!tags_read(tags, tag, error))
            return NULL;
        sift_tag(&sifting, tag);
        used = true;
    }
    g_autoptr(GError) unused = NULL;
    if (!used && !tags_refuse(tags, condition->whole, &unused))
        bench_warn(bench, hearing->hold, "%s", unused->message);
    itemset_intersect(always, among);
    return surely ? g_steal_pointer(&always) : hold_rows_in(bench->rows, ever, among);
}
