#include "discovery/query/hits.h"

#include "base/fault.h"
#include "discovery/query/scan.h"
#include "discovery/query/shard_search.h"

enum { THREADS_MOST = 8 };

RecordField record_test_field(const RecordTest *test)
{
    return test->field;
}

bool record_test_text(const RecordTest *test, const char *value)
{
    g_autoptr(Scan) scan = scan_new(test->query);
    bool passes = false;
    /* Only a value of thousands of words can be too much to judge, and then doubt is a hit. */
    return !words_split(slice_of_text(value), WORDS_PLAIN, scan_take_word, scan, NULL) ||
           !scan_judge(scan, test->words, &passes, NULL) || passes;
}

void record_test_range(const RecordTest *test, int64_t *low, int64_t *high)
{
    *low = test->low;
    *high = test->high;
}

static void free_numbers(void *set)
{
    numberset_free(set);
}

static GPtrArray *answer_tests(const Query *query, const Scope *scope, GError **error)
{
    g_autoptr(GPtrArray) passing = g_ptr_array_new_with_free_func(free_numbers);
    for (unsigned i = 0; i < query->tests->len; i++) {
        g_assert(scope && scope->select);
        g_ptr_array_add(passing, numberset_new());
        if (!scope->select(scope->context, &g_array_index(query->tests, RecordTest, i),
                           passing->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&passing);
}

typedef struct {
    const Shard *shard;
    const Request *request;
    GThread *thread; /* NULL if it runs on the caller's */
    ItemSet *hits;
    Tally tally;
    GError *error;
} Job;

static void *run_job(void *data)
{
    Job *job = data;
    job->hits = shard_search(job->shard, job->request, &job->tally, &job->error);
    return NULL;
}

static void clear_job(void *data)
{
    Job *job = data;
    g_free(job->hits);
    g_clear_error(&job->error);
}

/* Searches the shards from `first` on, one a core. All have ended before any hit is given out. */
static GArray *search_wave(const Index *index, size_t first, const Request *request)
{
    size_t cores = MIN(g_get_num_processors(), THREADS_MOST);
    unsigned count = (unsigned)MIN(index_shard_count(index) - first, cores);
    GArray *wave = g_array_new(false, true, sizeof(Job));
    g_array_set_clear_func(wave, clear_job);
    Job *jobs = (Job *)g_array_set_size(wave, count)->data;
    for (unsigned i = 0; i < count; i++) {
        jobs[i] = (Job){.shard = index_shard(index, first + i), .request = request};
        if (i > 0)
            jobs[i].thread = g_thread_try_new("search", run_job, &jobs[i], NULL);
    }
    for (unsigned i = 0; i < count; i++)
        if (jobs[i].thread)
            g_thread_join(jobs[i].thread);
        else
            run_job(&jobs[i]);
    return wave;
}

typedef struct {
    ItemFunc *each;
    void *context;
} Delivery;

static bool deliver(void *context, G_GNUC_UNUSED uint32_t place, const Item *item, GError **error)
{
    const Delivery *delivery = context;
    return delivery->each(delivery->context, item, error);
}

bool hits_find(Index *index, const Query *query, const Scope *scope, ItemFunc *each, void *context,
               Tally *tally, GError **error)
{
    *tally = (Tally){0};
    g_autoptr(GPtrArray) passing = answer_tests(query, scope, error);
    if (!passing)
        return false;
    Request request = {query, scope ? scope->records : NULL, passing};
    Delivery delivery = {each, context};
    for (size_t done = 0; done < index_shard_count(index);) {
        g_autoptr(GArray) wave = search_wave(index, done, &request);
        for (unsigned i = 0; i < wave->len; i++, done++) {
            Job *job = &g_array_index(wave, Job, i);
            if (!job->hits)
                return fail_with(error, &job->error);
            tally->hits += job->tally.hits;
            tally->items += job->tally.items;
            tally->unsearchable += job->tally.unsearchable;
            if (each && !shard_each_item(job->shard, job->hits, deliver, &delivery, error))
                return false;
        }
    }
    return true;
}
