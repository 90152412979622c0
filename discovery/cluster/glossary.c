#include "discovery/cluster/glossary.h"

#include "base/text_tree.h"
#include "discovery/cluster/documents.h"
#include "discovery/index/word_table.h"
#include "discovery/query/lookup.h"

/* The cluster takes 65,536 to a query. */
enum { TOKENS_MOST = 20000 };

struct Glossary {
    Annex *annex;
    Sweep *sweep;
    const ItemSet *among;
    GTree *senses;     /* by a term's address and a field */
    GPtrArray *tables; /* which own the words */
};

static void free_sense(void *data)
{
    Sense *sense = data;
    g_ptr_array_unref(sense->words);
    g_free(sense->only);
    g_free(sense);
}

Glossary *glossary_new(Annex *annex, Sweep *sweep, const ItemSet *among)
{
    Glossary *glossary = g_new(Glossary, 1);
    *glossary = (Glossary){annex, sweep, among, text_tree_new((GDestroyNotify)g_ptr_array_unref),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)};
    return glossary;
}

typedef struct {
    const char *field, *language;
    const Term *term;
    GHashTable *words; /* to how many segments have each */
    GMutex lock;
} Gathering;

static void add_word(void *context, Slice word)
{
    Gathering *gathering = context;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gathering->lock);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(gathering->words, &word));
    g_hash_table_insert(gathering->words, word_table_key(word), GSIZE_TO_POINTER(count + 1));
}

static bool gather_in(void *context, const ShardWork *work, GError **error)
{
    Gathering *gathering = context;
    lookup_select(work->lookup, gathering->field);
    return lookup_each_spelling(work->lookup, gathering->term, gathering->language, add_word,
                                gathering, error);
}

static int compare_commonness(const void *first, const void *second, void *words)
{
    const Slice *a = *(const Slice *const *)first, *b = *(const Slice *const *)second;
    size_t x = GPOINTER_TO_SIZE(g_hash_table_lookup(words, a));
    size_t y = GPOINTER_TO_SIZE(g_hash_table_lookup(words, b));
    if (x != y)
        return x > y ? -1 : 1;
    return a->size != b->size ? (a->size > b->size) - (a->size < b->size)
                              : memcmp(a->data, b->data, a->size);
}

/* As lookup_each_spelling. */
static GPtrArray *gather(Glossary *glossary, const char *field, const Term *term,
                         const char *language, GError **error)
{
    Gathering gathering = {field, language, term, .words = word_table_new(NULL)};
    g_ptr_array_add(glossary->tables, gathering.words);
    g_mutex_init(&gathering.lock);
    g_autoptr(ItemSet) none =
        sweep_run(glossary->sweep, glossary->among, gather_in, &gathering, error);
    g_mutex_clear(&gathering.lock);
    if (!none)
        return NULL;
    GPtrArray *words = g_ptr_array_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, gathering.words);
    for (void *word = NULL; g_hash_table_iter_next(&all, &word, NULL);)
        g_ptr_array_add(words, word);
    g_ptr_array_sort_with_data(words, compare_commonness, gathering.words);
    return words;
}

static Sense *add_sense(GPtrArray *senses, GPtrArray *words)
{
    Sense *sense = g_new(Sense, 1);
    *sense = (Sense){words, NULL};
    g_ptr_array_add(senses, sense);
    return sense;
}

static bool add_languages(Glossary *glossary, const char *field, const Term *term,
                          GPtrArray *senses, GError **error)
{
    g_autoptr(GPtrArray) codes = gather(glossary, "language", NULL, NULL, error);
    g_autoptr(GArray) questions = questions_new();
    for (unsigned i = 0; codes && i < codes->len; i++) {
        const Slice *code = codes->pdata[i];
        g_autoptr(GPtrArray) words = gather(glossary, field, term, (const char *)code->data, error);
        if (!words)
            return false;
        if (words->len == 0)
            continue;
        Sense *sense = add_sense(senses, g_steal_pointer(&words));
        sense->only = itemset_new(glossary->among->bound);
        questions_add_set(questions, documents_with(json_pack("[o]", token_json("language", code))),
                          sense->only);
    }
    return codes &&
           (questions->len == 0 || inquest_run(glossary->annex, questions, glossary->among, error));
}

const GPtrArray *glossary_find(Glossary *glossary, const char *field, const Term *term,
                               GError **error)
{
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)term, field);
    const GPtrArray *known = g_tree_lookup(glossary->senses, key);
    GPtrArray *words = known ? NULL : gather(glossary, field, term, NULL, error);
    if (!words)
        return known;
    g_autoptr(GPtrArray) senses = g_ptr_array_new_with_free_func(free_sense);
    add_sense(senses, words);
    if (term->kind == TERM_STEM && !add_languages(glossary, field, term, senses, error))
        return NULL;
    g_tree_insert(glossary->senses, g_steal_pointer(&key), g_ptr_array_ref(senses));
    return senses;
}

void glossary_free(Glossary *glossary)
{
    g_tree_unref(glossary->senses);
    g_ptr_array_unref(glossary->tables);
    g_free(glossary);
}

Json *token_json(const char *field, const Slice *word)
{
    g_autoptr(GString) token = g_string_new(NULL);
    token_append(token, field, *word);
    return json_string(token->str);
}

Json *documents_with(Json *tokens)
{
    return json_pack("{s{s[{s{sO}} {s{so}}]}}", "bool", "should", "terms", "w", tokens, "terms",
                     "l", tokens);
}

void sense_ask(const Sense *sense, const char *field, bool loose, GArray *questions,
               AnswerFunc *each, void *context)
{
    for (unsigned first = 0; first < sense->words->len; first += TOKENS_MOST) {
        Json *tokens = json_array();
        for (unsigned i = first; i < MIN(first + TOKENS_MOST, sense->words->len); i++)
            json_array_append_new(tokens, token_json(field, sense->words->pdata[i]));
        Question question = {loose ? json_pack("{s{so}}", "terms", "l", tokens)
                                   : documents_with(tokens),
                             .each = each, .context = context};
        g_array_append_val(questions, question);
    }
}
