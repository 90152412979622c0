#include "discovery/query/relevance.h"

#include "discovery/query/finder.h"

#include <math.h>

/* The usual values: how soon repetition stops counting, and how much length does. */
static const float SATURATION = 1.2F, LENGTH_WEIGHT = 0.75F;

typedef struct {
    const char *field;
    const Term *term;
} Clue;

typedef struct {
    GArray *clues;
    GHashTable *seen; /* of nodes, and of a field's name with a term's number */
} Gathering;

static void add_clue(Gathering *gathering, Clue clue)
{
    if (g_hash_table_add(gathering->seen, g_strdup_printf("%s %u", clue.field, clue.term->number)))
        g_array_append_val(gathering->clues, clue);
}

static void gather(Gathering *gathering, const Node *node)
{
    if (node->kind == NODE_NOT || node->by_row || node->kind == NODE_CONDITION ||
        !g_hash_table_add(gathering->seen, g_strdup_printf("%p", (const void *)node)))
        return;
    for (size_t i = 0; i < (node->kind == NODE_NOT_NEAR ? 1 : node->count); i++)
        if (node->kind != NODE_PHRASE)
            gather(gathering, node->children[i]);
        else if (node->field)
            add_clue(gathering, (Clue){node->field->name, node->terms[i]});
        else
            for (const char *const *field = DEFAULT_FIELDS; *field; field++)
                add_clue(gathering, (Clue){*field, node->terms[i]});
}

static bool tells_nothing(const Query *query, const Term *term)
{
    return slice_equal(term->text, slice_of_text("*")) ||
           (term->exact && lexicon_is_noise(query->dialect.lexicon, term->text));
}

typedef struct {
    const ItemSet *hits;
    Clue clue;
    uint32_t *counts, *lengths;    /* by slot */
    _Atomic uint64_t texts, words; /* in the scope */
} Counting;

static bool read_lengths(void *context, const ShardWork *work, GError **error)
{
    Counting *counting = context;
    g_autoptr(ItemSet) hits = shard_places(work->shard, counting->hits);
    LengthSum sum = {0};
    bool read = lookup_lengths(work->lookup, work->among, hits,
                               counting->lengths + work->shard->first_slot, &sum, error);
    counting->texts += sum.texts;
    counting->words += sum.words;
    return read;
}

static ItemSet *count_clue(Finder *finder, const Counting *counting, const ItemSet *scope,
                           GError **error)
{
    TermCount count = {counting->clue.field, counting->clue.term, scope, counting->hits,
                       counting->counts};
    return finder->kind->count_term(finder, &count, error);
}

static void add_scores(Counting *counting, float rarity, float mean, float *scores)
{
    bool is_text = g_str_equal(counting->clue.field, "text");
    itemset_for_each (slot, counting->hits) {
        float count = (float)counting->counts[slot];
        float length = is_text ? (float)counting->lengths[slot] / mean : 1;
        scores[slot] += rarity * count * (SATURATION + 1) /
                        (count + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length));
        counting->counts[slot] = 0;
    }
}

static GArray *clues_of(const Query *query)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Gathering gathering = {g_array_new(false, false, sizeof(Clue)), seen};
    gather(&gathering, query->root);
    return gathering.clues;
}

float *relevance_of(Sweep *sweep, const Query *query, const ItemSet *hits, const ItemSet *scope,
                    GError **error)
{
    g_autofree float *scores = g_new0(float, scope->bound + 1);
    g_autoptr(GArray) clues = clues_of(query);
    if (clues->len == 0 || itemset_is_empty(hits))
        return g_steal_pointer(&scores);
    g_autofree uint32_t *counts = g_new0(uint32_t, scope->bound);
    g_autofree uint32_t *lengths = g_new0(uint32_t, scope->bound);
    Counting counting = {hits, .counts = counts, .lengths = lengths};
    g_autoptr(ItemSet) having = sweep_run(sweep, scope, read_lengths, &counting, error);
    float mean = counting.texts ? (float)counting.words / (float)counting.texts : 1;
    float all = (float)itemset_count(scope);
    for (unsigned i = 0; having && i < clues->len; i++) {
        counting.clue = g_array_index(clues, Clue, i);
        if (tells_nothing(query, counting.clue.term) ||
            !itemset_replace(&having, count_clue(sweep_finder(sweep), &counting, scope, error)))
            continue;
        float some = (float)itemset_count(having);
        if (some > 0)
            add_scores(&counting, logf(1 + (all - some + 0.5F) / (some + 0.5F)), mean, scores);
    }
    return having ? g_steal_pointer(&scores) : NULL;
}
