#include "discovery/query/sweep.h"

#include "base/fault.h"
#include "discovery/query/finder.h"

#include <stdatomic.h>

/* A view takes up to half a megabyte. */
enum { THREADS_MOST = 32, VIEWS_KEPT = 128 };

typedef struct {
    Shard *stored; /* as it is now: later commits only add items and rearrange segments */
    Lookup *lookup;
} View;

struct Sweep {
    const Index *index;
    Finder *finder;
    bool frugal;
    View views[];
};

Sweep *sweep_new(const Index *index)
{
    g_assert(index_shard_count(index) == 0 || !index_shard(index, 0)->cluster);
    return sweep_new_with(index, own_finder_new());
}

Sweep *sweep_new_with(const Index *index, Finder *finder)
{
    Sweep *sweep = g_malloc0(sizeof *sweep + index_shard_count(index) * sizeof(View));
    sweep->index = index;
    sweep->finder = finder;
    finder->sweep = sweep;
    return sweep;
}

Finder *sweep_finder(const Sweep *sweep)
{
    return sweep->finder;
}

const Index *sweep_index(const Sweep *sweep)
{
    return sweep->index;
}

static void close_view(View *view)
{
    g_clear_pointer(&view->lookup, lookup_free);
    g_clear_pointer(&view->stored, shard_free);
}

/* Blocks never change, and every change to the segments takes new ones. */
static bool refresh_view(View *view, Database *database, GError **error)
{
    g_autoptr(Shard) now = shard_load(database, error);
    if (!now)
        return false;
    if (view->lookup && view->stored->next_block == now->next_block)
        return true;
    close_view(view);
    view->stored = g_steal_pointer(&now);
    view->lookup = lookup_open(view->stored, error);
    return view->lookup != NULL;
}

typedef struct {
    Sweep *sweep;
    const ItemSet *among;
    ShardFunc *each;
    void *context;
    ItemSet *found; /* no two shards share a word of it */
    _Atomic size_t next;
    _Atomic bool failed;
    GError *error; /* the first */
} Round;

static bool work_on(Round *round, size_t number, GError **error)
{
    const Shard *shard = index_shard(round->sweep->index, number);
    g_autoptr(ItemSet) among = shard_places(shard, round->among);
    if (itemset_is_empty(among))
        return true;
    View *view = &round->sweep->views[number];
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    if (!database_run(shard->database, "SAVEPOINT sweep", error))
        return false;
    bool done =
        refresh_view(view, shard->database, error) &&
        round->each(round->context, &(ShardWork){shard, number, view->lookup, among, found}, error);
    if (done && number < VIEWS_KEPT && !round->sweep->frugal)
        lookup_select(view->lookup, NULL);
    else
        close_view(view);
    shard_add_slots(shard, found, round->found);
    return database_run(shard->database, "RELEASE sweep", done ? error : NULL) && done;
}

static void *take_shards(void *data)
{
    Round *round = data;
    g_autoptr(GError) error = NULL;
    for (size_t number;
         !round->failed && (number = round->next++) < index_shard_count(round->sweep->index);)
        if (!work_on(round, number, &error) && !atomic_exchange(&round->failed, true))
            round->error = g_steal_pointer(&error);
    return NULL;
}

ItemSet *sweep_run(Sweep *sweep, const ItemSet *among, ShardFunc *each, void *context,
                   GError **error)
{
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    Round round = {sweep, among, each, context, .found = found};
    size_t shards = index_shard_count(sweep->index);
    size_t count = shards < 2 ? shards : MIN(MIN(g_get_num_processors(), THREADS_MOST), shards);
    GThread *threads[THREADS_MOST] = {0};
    for (size_t i = 1; i < count; i++)
        threads[i] = g_thread_try_new("search", take_shards, &round, NULL);
    take_shards(&round);
    for (size_t i = 1; i < count; i++)
        if (threads[i])
            g_thread_join(threads[i]);
    return !round.failed || fail_with(error, &round.error) ? g_steal_pointer(&found) : NULL;
}

void sweep_be_frugal(Sweep *sweep)
{
    sweep->frugal = true;
}

void sweep_free(Sweep *sweep)
{
    sweep->finder->kind->free(sweep->finder);
    for (size_t i = 0; i < index_shard_count(sweep->index); i++)
        close_view(&sweep->views[i]);
    g_free(sweep);
}
