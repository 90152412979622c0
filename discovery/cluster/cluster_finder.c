#include "base/text_tree.h"
#include "discovery/cluster/cluster.h"
#include "discovery/cluster/documents.h"
#include "discovery/cluster/glossary.h"
#include "discovery/cluster/matching.h"
#include "discovery/query/finder.h"

enum {
    COUNTED_MOST = 450, /* words to a search, at two clauses each */
    BRANCHES_MOST = 64, /* each hit is tried against all */
};

typedef struct {
    Finder finder;
    Premises *premises;
    FieldSource source;
    Annex *annex; /* NULL until a word is sought */
} ClusterFinder;

static Annex *annex_of(Finder *finder, GError **error)
{
    ClusterFinder *self = (ClusterFinder *)finder;
    if (!self->annex)
        self->annex = annex_open(self->premises, sweep_index(finder->sweep), error);
    return self->annex;
}

static ItemSet *match(Finder *finder, const Node *node, const ItemSet *among, GError **error)
{
    Annex *annex = annex_of(finder, error);
    return annex ? matching_find(annex, finder->sweep, &((ClusterFinder *)finder)->source, node,
                                 among, error)
                 : NULL;
}

typedef struct {
    const TermCount *count;
    const ItemSet *only;
    ItemSet *having;
} Occurrences;

static void add_occurrences(void *context, G_GNUC_UNUSED size_t branch, uint32_t slot,
                            uint32_t count)
{
    const Occurrences *occurrences = context;
    if (occurrences->only && !itemset_has(occurrences->only, slot))
        return;
    itemset_add(occurrences->having, slot);
    if (itemset_has(occurrences->count->hits, slot))
        occurrences->count->counts[slot] += count;
}

/* The index's similarity makes a document's score the number of times that it has the tokens. */
static void ask_occurrences(const Sense *sense, Occurrences *occurrences, GArray *questions)
{
    for (unsigned first = 0; first < sense->words->len; first += COUNTED_MOST) {
        g_autoptr(GString) tokens = g_string_new(NULL);
        for (unsigned i = first; i < MIN(first + COUNTED_MOST, sense->words->len); i++) {
            token_append(tokens, occurrences->count->field, *(const Slice *)sense->words->pdata[i]);
            g_string_append_c(tokens, ' ');
        }
        Json *either = json_pack("{s{s[{s{ss}} {s{ss}}]}}", "bool", "should", "match", "w",
                                 tokens->str, "match", "l", tokens->str);
        Question question = {documents_but_not(either, json_pack("{s{sb}}", "term", "seam", true)),
                             .counting = true, .each = add_occurrences, .context = occurrences};
        g_array_append_val(questions, question);
    }
}

static ItemSet *count_term(Finder *finder, const TermCount *count, GError **error)
{
    Annex *annex = annex_of(finder, error);
    g_autoptr(Glossary) glossary = annex ? glossary_new(annex, finder->sweep, count->scope) : NULL;
    const GPtrArray *senses =
        glossary ? glossary_find(glossary, count->field, count->term, error) : NULL;
    if (!senses)
        return NULL;
    g_autoptr(ItemSet) having = itemset_new(count->scope->bound);
    g_autofree Occurrences *all = g_new(Occurrences, senses->len);
    g_autoptr(GArray) questions = questions_new();
    for (unsigned i = 0; i < senses->len; i++) {
        const Sense *sense = senses->pdata[i];
        all[i] = (Occurrences){count, sense->only, having};
        ask_occurrences(sense, &all[i], questions);
    }
    return questions->len == 0 || inquest_run(annex, questions, count->scope, error)
               ? g_steal_pointer(&having)
               : NULL;
}

/* One word of an expansion. */
typedef struct {
    const char *word;
    Json *tokens;    /* in each field */
    bool everywhere; /* or else it counts in */
    GPtrArray *only; /* these sets */
    uint32_t number; /* from 1 */
    uint32_t items;
} Tally;

static void free_tally(void *data)
{
    Tally *tally = data;
    json_decref(tally->tokens);
    g_ptr_array_unref(tally->only);
    g_free(tally);
}

typedef struct {
    Tally *tallies[BRANCHES_MOST];
    uint32_t *last_word; /* by slot */
} TallyGroup;

static void tally_item(void *context, size_t branch, uint32_t slot, G_GNUC_UNUSED uint32_t count)
{
    const TallyGroup *group = context;
    Tally *tally = group->tallies[branch];
    bool counts = tally->everywhere;
    for (unsigned i = 0; !counts && i < tally->only->len; i++)
        counts = itemset_has(tally->only->pdata[i], slot);
    tally->items += counts && group->last_word[slot] != tally->number;
    group->last_word[slot] = tally->number;
}

static void add_tallies(GTree *tallies, const char *field, const Sense *sense)
{
    for (unsigned i = 0; i < sense->words->len; i++) {
        const char *word = (const char *)((const Slice *)sense->words->pdata[i])->data;
        Tally *tally = g_tree_lookup(tallies, word);
        if (!tally) {
            tally = g_new(Tally, 1);
            *tally = (Tally){word, json_array(), .only = g_ptr_array_new(),
                             .number = (uint32_t)g_tree_nnodes(tallies) + 1};
            g_tree_insert(tallies, g_strdup(word), tally);
        }
        json_array_append_new(tally->tokens, token_json(field, sense->words->pdata[i]));
        tally->everywhere |= !sense->only;
        if (sense->only)
            g_ptr_array_add(tally->only, sense->only);
    }
}

static bool fill_tallies(Annex *annex, GTree *tallies, const ItemSet *among, GError **error)
{
    g_autofree uint32_t *last_word = g_new0(uint32_t, among->bound);
    g_autofree TallyGroup *groups =
        g_new0(TallyGroup, (size_t)g_tree_nnodes(tallies) / BRANCHES_MOST + 1);
    g_autoptr(GArray) questions = questions_new();
    for (GTreeNode *at = g_tree_node_first(tallies); at;) {
        TallyGroup *group = &groups[questions->len];
        group->last_word = last_word;
        Json *all = json_array(), *branches = json_array();
        for (size_t i = 0; at && i < BRANCHES_MOST; i++, at = g_tree_node_next(at)) {
            Tally *tally = group->tallies[i] = g_tree_node_value(at);
            json_array_extend(all, tally->tokens);
            json_array_append_new(branches, documents_with(json_incref(tally->tokens)));
        }
        Question question = {documents_with(all), branches, .each = tally_item, .context = group};
        g_array_append_val(questions, question);
    }
    return inquest_run(annex, questions, among, error);
}

static bool count_words(Finder *finder, const WordCount *count, GError **error)
{
    Annex *annex = annex_of(finder, error);
    if (!annex)
        return false;
    g_autoptr(Glossary) glossary = glossary_new(annex, finder->sweep, count->among);
    g_autoptr(GTree) tallies = text_tree_new(free_tally);
    for (const char *const *field = count->fields; *field; field++) {
        const GPtrArray *senses = glossary_find(glossary, *field, count->term, error);
        if (!senses)
            return false;
        for (unsigned i = 0; i < senses->len; i++)
            add_tallies(tallies, *field, senses->pdata[i]);
    }
    if (!fill_tallies(annex, tallies, count->among, error))
        return false;
    for (GTreeNode *at = g_tree_node_first(tallies); at; at = g_tree_node_next(at)) {
        const Tally *tally = g_tree_node_value(at);
        if (tally->items)
            count->each(count->context, tally->word, tally->items);
    }
    return true;
}

static void free_finder(Finder *finder)
{
    g_clear_pointer(&((ClusterFinder *)finder)->annex, annex_free);
    premises_free(((ClusterFinder *)finder)->premises);
    g_free(finder);
}

Finder *cluster_finder_new(Premises *premises, FieldSource source)
{
    static const FinderKind kind = {match, count_term, count_words, free_finder};
    ClusterFinder *self = g_new(ClusterFinder, 1);
    *self = (ClusterFinder){{.kind = &kind}, premises, source, NULL};
    return &self->finder;
}
