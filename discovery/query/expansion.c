#include "discovery/query/expansion.h"

#include "discovery/index/words.h"
#include "discovery/query/finder.h"
#include "discovery/query/reading.h"

typedef struct {
    Expansion *expansion;
    GMutex lock;
} Collecting;

static void add_variant(void *context, const char *word, uint32_t items)
{
    Collecting *collecting = context;
    g_autoptr(GString) shown = g_string_new(word);
    g_string_replace(shown, (const char[]){WORD_CUT, 0}, "…", 0);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collecting->lock);
    Variant variant = {g_string_chunk_insert(collecting->expansion->words, shown->str), items};
    g_array_append_val(collecting->expansion->variants, variant);
}

static int compare_variants(const void *a, const void *b)
{
    return strcmp(((const Variant *)a)->word, ((const Variant *)b)->word);
}

static void merge_shards(GArray *variants)
{
    g_array_sort(variants, compare_variants);
    Variant *at = (Variant *)variants->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < variants->len; i++)
        if (kept && compare_variants(&at[kept - 1], &at[i]) == 0)
            at[kept - 1].items += at[i].items;
        else
            at[kept++] = at[i];
    g_array_set_size(variants, kept);
}

Expansion *expansion_find(Sweep *sweep, const Term *term, const char *const *fields,
                          const ItemSet *among, GError **error)
{
    g_autoptr(Expansion) expansion = g_new(Expansion, 1);
    *expansion = (Expansion){term_reading(term), g_array_new(false, false, sizeof(Variant)),
                             g_string_chunk_new(1024)};
    Collecting collecting = {.expansion = expansion};
    g_mutex_init(&collecting.lock);
    Finder *finder = sweep_finder(sweep);
    bool done = finder->kind->count_words(
        finder, &(WordCount){term, fields, among, add_variant, &collecting}, error);
    g_mutex_clear(&collecting.lock);
    merge_shards(expansion->variants);
    return done ? g_steal_pointer(&expansion) : NULL;
}

static void free_expansion(void *expansion)
{
    expansion_free(expansion);
}

GPtrArray *expansions_find(Sweep *sweep, const Query *query, const ItemSet *among, GError **error)
{
    g_autoptr(GPtrArray) expansions = g_ptr_array_new_with_free_func(free_expansion);
    g_autoptr(GPtrArray) fields = query_fields_by_term(query);
    for (unsigned i = 0; i < query->terms->len; i++) {
        const Term *term = query->terms->pdata[i];
        const GPtrArray *own = fields->pdata[i];
        if (term->exact || own->len == 0)
            continue;
        Expansion *expansion =
            expansion_find(sweep, term, (const char *const *)own->pdata, among, error);
        if (!expansion)
            return NULL;
        if (term->implied && expansion->variants->len == 0)
            expansion_free(expansion);
        else
            g_ptr_array_add(expansions, expansion);
    }
    return g_steal_pointer(&expansions);
}

void expansion_free(Expansion *expansion)
{
    g_free(expansion->term);
    g_array_unref(expansion->variants);
    g_string_chunk_free(expansion->words);
    g_free(expansion);
}
