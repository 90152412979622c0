#include "discovery/review/hash_sort.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "base/size.h"

#include <stdlib.h>

enum { RUN_SIZE = 500 * 1000, RUNS_MOST = 2000, READ_SIZE = 500 };

struct HashSort {
    GArray *run; /* being gathered */
    Spool *runs; /* each in order, and all but the last of RUN_SIZE */
    ListedHash last;
    uint64_t count;
};

HashSort *hash_sort_new(const char *scratch)
{
    HashSort *sort = g_new(HashSort, 1);
    *sort = (HashSort){g_array_new(false, false, sizeof(ListedHash)), .runs = spool_new(scratch)};
    return sort;
}

static int compare_hashes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(ListedHash));
}

static bool close_run(HashSort *sort, GError **error)
{
    g_array_sort(sort->run, compare_hashes);
    Slice bytes = slice_of(sort->run->data, sort->run->len * sizeof(ListedHash));
    if (bytes.size && !spool_write(sort->runs, bytes, error))
        return false;
    g_array_set_size(sort->run, 0);
    return interrupt_check(error);
}

bool hash_sort_add(HashSort *sort, const ListedHash *hash, GError **error)
{
    /* NSRL lists a file once for each package that has it, in a row. */
    if (sort->count && compare_hashes(&sort->last, hash) == 0)
        return true;
    if (sort->count == (uint64_t)RUN_SIZE * RUNS_MOST)
        return fail(error, FAULT_REFUSED, "it has more than %s hashes; divide it",
                    count_text(sort->count).text);
    sort->last = *hash;
    g_array_append_vals(sort->run, hash, 1);
    return ++sort->count % RUN_SIZE || close_run(sort, error);
}

typedef struct {
    ListedHash read[READ_SIZE];
    uint64_t next, end; /* places among all */
} Run;

G_STATIC_ASSERT(RUN_SIZE % READ_SIZE == 0);

static const ListedHash *next_of(const Run *run)
{
    return &run->read[run->next % READ_SIZE];
}

static bool fill(const HashSort *sort, Run *run, GError **error)
{
    return run->next % READ_SIZE ||
           spool_read_at(sort->runs, run->read,
                         MIN(READ_SIZE, run->end - run->next) * sizeof(ListedHash),
                         run->next * sizeof(ListedHash), error);
}

static void sift_down(Run **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child +=
            child + 1 < count && compare_hashes(next_of(heap[child + 1]), next_of(heap[child])) < 0;
        if (compare_hashes(next_of(heap[at]), next_of(heap[child])) <= 0)
            return;
        Run *lesser = heap[child];
        heap[child] = heap[at];
        heap[at] = lesser;
    }
}

bool hash_sort_write(HashSort *sort, HashListWriter *list, GError **error)
{
    if (!close_run(sort, error))
        return false;
    size_t count = (sort->count + RUN_SIZE - 1) / RUN_SIZE;
    g_autofree Run *runs = g_new(Run, count);
    g_autofree Run **heap = g_new(Run *, count);
    for (size_t i = count; i--;) {
        heap[i] = &runs[i];
        runs[i].next = (uint64_t)i * RUN_SIZE;
        runs[i].end = MIN(runs[i].next + RUN_SIZE, sort->count);
        if (!fill(sort, &runs[i], error))
            return false;
        sift_down(heap, count, i);
    }
    while (count) {
        Run *run = heap[0];
        if (!hash_list_add(list, next_of(run), error))
            return false;
        if (++run->next == run->end)
            heap[0] = heap[--count];
        else if (!fill(sort, run, error))
            return false;
        sift_down(heap, count, 0);
    }
    return true;
}

void hash_sort_free(HashSort *sort)
{
    g_array_unref(sort->run);
    spool_free(sort->runs);
    g_free(sort);
}
