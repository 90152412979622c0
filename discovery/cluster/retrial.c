#include "discovery/cluster/retrial.h"

#include "base/crew.h"
#include "base/interrupt.h"
#include "discovery/cluster/chains.h"
#include "discovery/index/word_table.h"
#include "discovery/query/spans.h"

enum { JOBS_MOST = 64, ITEMS_A_JOB_LEAST = 64 };

/* That a word is one of a term's. */
typedef struct {
    unsigned term; /* its number */
    const ItemSet *only;
} Meaning;

typedef struct {
    const Retrial *retrial;
    GHashTable *meanings; /* from a word to an array of Meaning */
    unsigned terms;       /* above each term's number */
    GArray *items;        /* of ItemLead */
    bool *matched;        /* for each of those */
    size_t items_a_job;
} Docket;

/* One thread's reading of one item after another. */
typedef struct {
    const Docket *docket;
    Words *words;
    uint32_t slot;
    GPtrArray *positions; /* by term: an array of uint32_t */
} Hearing;

static bool take_word(void *context, const Word *word, G_GNUC_UNUSED GError **error)
{
    const Hearing *hearing = context;
    const GArray *meanings = g_hash_table_lookup(hearing->docket->meanings, &word->text);
    for (unsigned i = 0; meanings && i < meanings->len; i++) {
        const Meaning *meaning = &g_array_index(meanings, Meaning, i);
        if (!meaning->only || itemset_has(meaning->only, hearing->slot))
            g_array_append_val(hearing->positions->pdata[meaning->term], word->position);
    }
    return true;
}

static bool pass_over(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Slice bytes,
                      G_GNUC_UNUSED GError **error)
{
    return true;
}

static bool begin_field(void *context, const char *field, Sink *text, GError **error)
{
    const Hearing *hearing = context;
    *text = g_str_equal(field, hearing->docket->retrial->field) ? words_sink(hearing->words)
                                                                : (Sink){pass_over, NULL};
    return words_finish(hearing->words, error);
}

static int compare_positions(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static bool find_positions(void *context, const Term *term, Positions *found,
                           G_GNUC_UNUSED GError **error)
{
    GArray *positions = ((const Hearing *)context)->positions->pdata[term->number];
    uint32_t *at = (uint32_t *)positions->data;
    unsigned kept = 1;
    while (kept < positions->len && at[kept - 1] < at[kept])
        kept++;
    if (kept < positions->len) {
        g_array_sort(positions, compare_positions);
        kept = 1;
        for (unsigned i = 1; i < positions->len; i++)
            if (at[i] != at[kept - 1])
                at[kept++] = at[i];
        g_array_set_size(positions, kept);
    }
    *found = (Positions){(const uint32_t *)positions->data, positions->len};
    return true;
}

static bool hear(Hearing *hearing, void *reader, size_t number, GError **error)
{
    const Docket *docket = hearing->docket;
    const Retrial *retrial = docket->retrial;
    const ItemLead *item = &g_array_index(docket->items, ItemLead, number);
    hearing->slot = item->slot;
    for (unsigned i = 0; i < docket->terms; i++)
        g_array_set_size(hearing->positions->pdata[i], 0);
    g_auto(Spans) spans = {0};
    bool heard = interrupt_check(error) &&
                 retrial->source->read(reader, item, g_str_equal(retrial->field, "text"),
                                       (FieldTaker){begin_field, hearing}, error) &&
                 words_finish(hearing->words, error) &&
                 spans_find(retrial->node, (PositionSource){find_positions, hearing}, NEED_ANY,
                            &spans, error);
    docket->matched[number] = spans.count > 0;
    return heard;
}

static bool hear_some(void *context, size_t job, GError **error)
{
    const Docket *docket = context;
    const FieldSource *source = docket->retrial->source;
    g_autoptr(GPtrArray) positions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (positions->len < docket->terms)
        g_ptr_array_add(positions, g_array_new(false, false, sizeof(uint32_t)));
    Hearing hearing = {docket, .positions = positions};
    g_autoptr(Words) words = words_new(WORDS_WITH_MARKERS, source->site, take_word, &hearing);
    hearing.words = words;
    void *reader = source->open(source->context);
    bool heard = true;
    size_t first = job * docket->items_a_job;
    for (size_t i = first; heard && i < MIN(first + docket->items_a_job, docket->items->len); i++)
        heard = hear(&hearing, reader, i, error);
    source->close(reader);
    return heard;
}

static void add_meanings(GHashTable *all, const Term *term, const Sense *sense)
{
    for (unsigned i = 0; i < sense->words->len; i++) {
        const Slice *word = sense->words->pdata[i];
        GArray *meanings = g_hash_table_lookup(all, word);
        if (!meanings) {
            meanings = g_array_new(false, false, sizeof(Meaning));
            g_hash_table_insert(all, word_table_key(*word), meanings);
        }
        Meaning meaning = {term->number, sense->only};
        g_array_append_val(meanings, meaning);
    }
}

static bool add_lead(void *items, const Item *item, G_GNUC_UNUSED GError **error)
{
    ItemLead lead = item_lead(item);
    g_array_append_val(items, lead);
    return true;
}

bool retrial_run(const Retrial *retrial, const ItemSet *doubtful, ItemSet *found, GError **error)
{
    if (itemset_is_empty(doubtful))
        return true;
    g_autoptr(GHashTable) meanings = word_table_new((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(ItemLead));
    g_autoptr(GPtrArray) terms = terms_under(retrial->node);
    Docket docket = {retrial, meanings, .items = items};
    for (unsigned i = 0; i < terms->len; i++) {
        const Term *term = terms->pdata[i];
        const GPtrArray *senses = glossary_find(retrial->glossary, retrial->field, term, error);
        if (!senses)
            return false;
        for (unsigned j = 0; j < senses->len; j++)
            add_meanings(meanings, term, senses->pdata[j]);
        docket.terms = MAX(docket.terms, term->number + 1);
    }
    if (!index_each(retrial->index, doubtful, add_lead, items, error))
        return false;
    g_autofree bool *matched = g_new0(bool, items->len);
    docket.matched = matched;
    docket.items_a_job = MAX(ITEMS_A_JOB_LEAST, items->len / JOBS_MOST + 1);
    size_t jobs = (items->len + docket.items_a_job - 1) / docket.items_a_job;
    if (!crew_run(jobs, hear_some, &docket, error))
        return false;
    for (unsigned i = 0; i < items->len; i++)
        if (matched[i])
            itemset_add(found, g_array_index(items, ItemLead, i).slot);
    return true;
}
