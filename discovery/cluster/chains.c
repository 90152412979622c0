#include "discovery/cluster/chains.h"

#include "discovery/cluster/documents.h"

/* The cluster takes 1,024 clauses to a search. */
enum { CLAUSES_MOST = 960, CHAINS_MOST = 64, STEPS_MOST = 200, NODES_MOST = 4000 };

typedef struct {
    const GPtrArray *words; /* of Slice: any of them */
    uint32_t gap;           /* so many others may stand before it */
} Step;

typedef struct {
    bool sure; /* its matches are the node's, and not only candidates */
    unsigned count;
    Step steps[];
} Chain;

typedef struct {
    Glossary *glossary;
    const char *field;
    GPtrArray *unions; /* the lists of words that were made here */
    unsigned nodes;
    bool open;
} Planner;

static void add_chain(Planner *planner, GPtrArray *chains, Chain *chain)
{
    bool fits = chain->count <= STEPS_MOST && chains->len < CHAINS_MOST;
    planner->open |= !fits;
    if (fits)
        g_ptr_array_add(chains, chain);
    else
        g_free(chain);
}

static Chain *chain_new(size_t count, bool sure)
{
    Chain *chain = g_malloc0(sizeof *chain + count * sizeof(Step));
    chain->sure = sure;
    chain->count = (unsigned)count;
    return chain;
}

static bool plan_phrase(Planner *planner, const Node *node, GPtrArray *chains, GError **error)
{
    g_autofree Chain *chain = chain_new(node->count, true);
    bool possible = true;
    for (size_t i = 0; i < node->count; i++) {
        const GPtrArray *senses =
            glossary_find(planner->glossary, planner->field, node->terms[i], error);
        if (!senses)
            return false;
        planner->open |= senses->len > 1;
        chain->steps[i].words = ((const Sense *)senses->pdata[0])->words;
        possible &= chain->steps[i].words->len > 0;
    }
    if (possible)
        add_chain(planner, chains, g_steal_pointer(&chain));
    return true;
}

static GPtrArray *plan(Planner *planner, const Node *node, GError **error);

/* Alternatives of one word share a step. */
static bool plan_either(Planner *planner, const Node *node, GPtrArray *chains, GError **error)
{
    GPtrArray *single = g_ptr_array_new();
    g_ptr_array_add(planner->unions, single);
    for (size_t i = 0; i < node->count; i++) {
        g_autoptr(GPtrArray) own = plan(planner, node->children[i], error);
        if (!own)
            return false;
        for (unsigned j = 0; j < own->len; j++) {
            const Chain *chain = own->pdata[j];
            if (chain->count == 1 && chain->sure)
                g_ptr_array_extend(single, (GPtrArray *)chain->steps[0].words, NULL, NULL);
            else
                add_chain(planner, chains, g_steal_pointer(&own->pdata[j]));
        }
    }
    if (single->len) {
        Chain *chain = chain_new(1, true);
        chain->steps[0].words = single;
        add_chain(planner, chains, chain);
    }
    return true;
}

static void join_all(Planner *planner, const GPtrArray *earlier, const GPtrArray *later,
                     uint32_t distance, GPtrArray *chains)
{
    for (unsigned i = 0; distance && i < earlier->len * later->len; i++) {
        const Chain *a = earlier->pdata[i / later->len], *b = later->pdata[i % later->len];
        Chain *chain = chain_new(a->count + b->count, a->sure && b->sure);
        memcpy(chain->steps, a->steps, a->count * sizeof(Step));
        memcpy(chain->steps + a->count, b->steps, b->count * sizeof(Step));
        chain->steps[a->count].gap = distance - 1;
        add_chain(planner, chains, chain);
    }
}

static GPtrArray *plan(Planner *planner, const Node *node, GError **error)
{
    g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func(g_free);
    if (++planner->nodes > NODES_MOST) {
        planner->open = true;
        return g_steal_pointer(&chains);
    }
    if (node->kind == NODE_PHRASE || node->kind == NODE_OR)
        return (node->kind == NODE_OR ? plan_either : plan_phrase)(planner, node, chains, error)
                   ? g_steal_pointer(&chains)
                   : NULL;
    g_autoptr(GPtrArray) left = plan(planner, node->children[0], error);
    if (!left || node->kind == NODE_NOT_NEAR) {
        for (unsigned i = 0; left && i < left->len; i++)
            ((Chain *)left->pdata[i])->sure = false;
        return g_steal_pointer(&left);
    }
    g_autoptr(GPtrArray) right = plan(planner, node->children[1], error);
    if (!right)
        return NULL;
    join_all(planner, left, right, node->distance, chains);
    if (!node->ordered)
        join_all(planner, right, left, node->distance, chains);
    return g_steal_pointer(&chains);
}

/* Takes the clauses. */
static Json *span_of(const char *kind, Json *clauses, uint64_t slop)
{
    if (json_array_size(clauses) == 1) {
        g_autoptr(Json) taken = clauses;
        return json_incref(json_array_get(taken, 0));
    }
    if (g_str_equal(kind, "span_or"))
        return json_pack("{s{so}}", kind, "clauses", clauses);
    return json_pack("{s{so si sb}}", kind, "clauses", clauses, "slop", (int)MIN(slop, INT32_MAX),
                     "in_order", true);
}

/* Queries that are gathered into one question for as long as they fit. */
typedef struct {
    ItemSet *found;
    Json *queries;
    unsigned clauses;
} Bundle;

static void bundle_send(Bundle *bundle, GArray *questions)
{
    if (bundle->queries)
        questions_add_set(questions,
                          json_pack("{s{so}}", "bool", "should", g_steal_pointer(&bundle->queries)),
                          bundle->found);
    bundle->clauses = 0;
}

static void bundle_add(Bundle *bundle, Json *query, unsigned clauses, GArray *questions)
{
    if (bundle->clauses + clauses > CLAUSES_MOST)
        bundle_send(bundle, questions);
    if (!bundle->queries)
        bundle->queries = json_array();
    json_array_append_new(bundle->queries, query);
    bundle->clauses += clauses;
}

/* A chain as its runs of words without a gap. */
typedef struct {
    Json *pieces;
    uint64_t slop;
    unsigned clauses;
} Wording;

/* A step with too many words keeps the likeliest, which still settles most items. */
static Wording word_chain(Planner *planner, const Chain *chain)
{
    uint64_t all = 0;
    for (unsigned i = 0; i < chain->count; i++)
        all += chain->steps[i].words->len;
    planner->open |= all > CLAUSES_MOST;
    unsigned most = all > CLAUSES_MOST ? CLAUSES_MOST / chain->count : CLAUSES_MOST;
    Wording wording = {.pieces = json_array()};
    for (unsigned i = 0; i < chain->count;) {
        wording.slop += chain->steps[i].gap;
        Json *run = json_array();
        do {
            const GPtrArray *words = chain->steps[i].words;
            Json *choices = json_array();
            for (unsigned j = 0; j < MIN(words->len, most); j++, wording.clauses++)
                json_array_append_new(choices,
                                      json_pack("{s{so}}", "span_term", "w",
                                                token_json(planner->field, words->pdata[j])));
            json_array_append_new(run, span_of("span_or", choices, 0));
        } while (++i < chain->count && chain->steps[i].gap == 0);
        json_array_append_new(wording.pieces, span_of("span_near", run, 0));
    }
    return wording;
}

static Json *gap_by_gap(const Chain *chain, const Json *pieces)
{
    Json *query = json_incref(json_array_get(pieces, 0));
    for (unsigned i = 1, piece = 1; i < chain->count; i++)
        if (chain->steps[i].gap)
            query = span_of("span_near", json_pack("[oO]", query, json_array_get(pieces, piece++)),
                            chain->steps[i].gap);
    return query;
}

/* Gives the most positions that a match may cover. */
static uint64_t ask_chains(Planner *planner, const GPtrArray *chains, GArray *questions,
                           const Bounds *bounds)
{
    Bundle sure = {.found = bounds->sure}, likely = {.found = bounds->likely};
    uint64_t widest = 0;
    for (unsigned i = 0; i < chains->len; i++) {
        const Chain *chain = chains->pdata[i];
        Wording wording = word_chain(planner, chain);
        g_autoptr(Json) pieces = wording.pieces;
        widest = MAX(widest, chain->count + wording.slop);
        if (chain->sure)
            bundle_add(&sure, gap_by_gap(chain, pieces), wording.clauses, questions);
        if (!planner->open && (!chain->sure || json_array_size(pieces) > 2))
            bundle_add(&likely, span_of("span_near", json_incref(pieces), wording.slop),
                       wording.clauses, questions);
    }
    bundle_send(&sure, questions);
    bundle_send(&likely, questions);
    return widest;
}

static void gather_terms(const Node *node, GHashTable *seen, GPtrArray *terms)
{
    for (size_t i = 0; i < node->count; i++)
        if (node->kind == NODE_PHRASE && g_hash_table_add(seen, (void *)node->terms[i]))
            g_ptr_array_add(terms, (void *)node->terms[i]);
        else if (node->kind != NODE_PHRASE && g_hash_table_add(seen, (void *)node->children[i]))
            gather_terms(node->children[i], seen, terms);
}

GPtrArray *terms_under(const Node *node)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *terms = g_ptr_array_new();
    gather_terms(node, seen, terms);
    return terms;
}

static bool ask_loose(Planner *planner, const Node *node, GArray *questions, ItemSet *odd,
                      GError **error)
{
    g_autoptr(GPtrArray) terms = terms_under(node);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (unsigned i = 0; i < terms->len; i++) {
        const GPtrArray *senses =
            glossary_find(planner->glossary, planner->field, terms->pdata[i], error);
        if (!senses)
            return false;
        g_ptr_array_extend(words, ((const Sense *)senses->pdata[0])->words, NULL, NULL);
    }
    sense_ask(&(Sense){words, NULL}, planner->field, true, questions, answer_add, odd);
    return true;
}

bool chains_ask(Glossary *glossary, const Node *node, const char *field, uint32_t slots,
                GArray *questions, Bounds *bounds, GError **error)
{
    *bounds = (Bounds){itemset_new(slots), itemset_new(slots), itemset_new(slots), false};
    g_autoptr(GPtrArray) unions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Planner planner = {glossary, field, .unions = unions};
    g_autoptr(GPtrArray) chains = plan(&planner, node, error);
    if (!chains)
        return false;
    uint64_t widest = ask_chains(&planner, chains, questions, bounds);
    bounds->open = planner.open;
    if (bounds->open || chains->len == 0)
        return true;
    if (widest > SEAM_WORDS)
        questions_add_set(questions, documents_of_large_items(), bounds->odd);
    return ask_loose(&planner, node, questions, bounds->odd, error);
}

void bounds_clear(Bounds *bounds)
{
    g_free(bounds->sure);
    g_free(bounds->likely);
    g_free(bounds->odd);
}
