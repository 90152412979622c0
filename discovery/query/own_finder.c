#include "discovery/query/finder.h"
#include "discovery/query/shard_search.h"

static ItemSet *match(Finder *finder, const Node *node, const ItemSet *among, GError **error)
{
    return sweep_run(finder->sweep, among, shard_search, (void *)node, error);
}

static bool count_term_in(void *context, const ShardWork *work, GError **error)
{
    const TermCount *count = context;
    g_autoptr(ItemSet) hits = shard_places(work->shard, count->hits);
    lookup_select(work->lookup, count->field);
    return lookup_items(work->lookup, count->term, work->among, work->found, error) &&
           (itemset_is_empty(hits) ||
            lookup_counts(work->lookup, count->term, hits, count->counts + work->shard->first_slot,
                          error));
}

static ItemSet *count_term(Finder *finder, const TermCount *count, GError **error)
{
    return sweep_run(finder->sweep, count->scope, count_term_in, (void *)count, error);
}

static bool count_words_in(void *context, const ShardWork *work, GError **error)
{
    const WordCount *count = context;
    return lookup_each_word(work->lookup, count->term, count->fields, work->among, count->each,
                            count->context, error);
}

static bool count_words(Finder *finder, const WordCount *count, GError **error)
{
    g_autoptr(ItemSet) none =
        sweep_run(finder->sweep, count->among, count_words_in, (void *)count, error);
    return none != NULL;
}

static void free_finder(Finder *finder)
{
    g_free(finder);
}

Finder *own_finder_new(void)
{
    static const FinderKind kind = {match, count_term, count_words, free_finder};
    Finder *finder = g_new0(Finder, 1);
    finder->kind = &kind;
    return finder;
}
