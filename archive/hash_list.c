#include "archive/hash_list.h"

#include "base/fault.h"
#include "base/interrupt.h"

#include <stdlib.h>

/* A block holds hashes. The levels above it are lists of references: a first hash, an address. */
enum { LEVEL_BLOCK, LEVEL_PAGE, LEVEL_EVENT, LEVELS };
enum { FANOUT = 512 };

G_STATIC_ASSERT(sizeof(ListedHash) == 1 + DIGEST_SIZE);

typedef struct {
    GString *bytes;
    ListedHash first;
    unsigned count;
} Level;

struct HashListWriter {
    Writer *writer;
    const char *scratch;
    Level levels[LEVELS];
    ListedHash last;
    uint64_t hashes, kinds;
};

static Slice hash_slice(const ListedHash *hash)
{
    return slice_of(hash, sizeof *hash);
}

HashListWriter *hash_list_writer_new(Writer *writer, const char *scratch)
{
    HashListWriter *list = g_new(HashListWriter, 1);
    *list = (HashListWriter){.writer = writer, .scratch = scratch};
    for (size_t i = 0; i < LEVELS; i++)
        list->levels[i].bytes = g_string_new(NULL);
    return list;
}

/* Stores what a level has gathered, and refers to that from the one above. */
static bool close_level(HashListWriter *list, Level *level, GError **error)
{
    if (level->count == 0)
        return true;
    g_autoptr(Spool) spool = spool_new(list->scratch);
    g_autoptr(GString) reference = g_string_new(NULL);
    if (!spool_write(spool, slice_of_buffer(level->bytes), error) ||
        !writer_keep_text(list->writer, spool, NULL, reference, error))
        return false;
    g_string_prepend_len(reference, (const char *)&level->first, sizeof level->first);
    Level *above = level + 1;
    if (above->count++ == 0)
        above->first = level->first;
    list_append(above->bytes, slice_of_buffer(reference));
    g_string_truncate(level->bytes, 0);
    level->count = 0;
    return interrupt_check(error);
}

bool hash_list_add(HashListWriter *list, const ListedHash *hash, GError **error)
{
    int order = list->hashes ? memcmp(&list->last, hash, sizeof *hash) : -1;
    g_assert(order <= 0);
    if (order == 0)
        return true;
    list->last = *hash;
    list->hashes++;
    list->kinds |= 1U << hash->kind;
    Level *level = &list->levels[LEVEL_BLOCK];
    if (level->count++ == 0)
        level->first = *hash;
    buffer_append(level->bytes, hash_slice(hash));
    for (; level < &list->levels[LEVEL_EVENT] && level->count == FANOUT; level++)
        if (!close_level(list, level, error))
            return false;
    return true;
}

bool hash_list_finish(HashListWriter *list, HashListing *listing, GError **error)
{
    if (!close_level(list, &list->levels[LEVEL_BLOCK], error) ||
        !close_level(list, &list->levels[LEVEL_PAGE], error))
        return false;
    listing->hashes = list->hashes;
    listing->kinds = list->kinds;
    listing->pages = slice_of_buffer(list->levels[LEVEL_EVENT].bytes);
    return true;
}

void hash_list_writer_free(HashListWriter *list)
{
    for (size_t i = 0; i < LEVELS; i++)
        g_string_free(list->levels[i].bytes, true);
    g_free(list);
}

static bool take_reference(Slice *references, Slice *reference, GError **error)
{
    return (list_take(references, reference) && reference->size > sizeof(ListedHash)) ||
           fail(error, FAULT_DAMAGED, "a list of hashes is malformed");
}

static bool load(Store *store, Slice reference, GString *out, GError **error)
{
    return interrupt_check(error) &&
           store_load(store, slice_from(reference, sizeof(ListedHash)), out, error);
}

/* Also for a WantedHash and a reference, which start with one. */
static int compare_hashes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(ListedHash));
}

static bool find_in(Store *store, Slice bytes, unsigned level, WantedHash *wanted,
                    const WantedHash *end, GError **error)
{
    if (level == LEVEL_BLOCK) {
        for (; wanted < end; wanted++)
            wanted->found = bsearch(wanted, bytes.data, bytes.size / sizeof(ListedHash),
                                    sizeof(ListedHash), compare_hashes) != NULL;
        return true;
    }
    g_autoptr(GString) below = g_string_new(NULL);
    for (Slice reference = {0}; wanted < end;) {
        Slice next = {0};
        if (bytes.size && !take_reference(&bytes, &next, error))
            return false;
        WantedHash *start = wanted;
        while (wanted < end && (!next.size || compare_hashes(wanted, next.data) < 0))
            wanted++;
        if (reference.size && wanted > start &&
            !(load(store, reference, below, error) &&
              find_in(store, slice_of_buffer(below), level - 1, start, wanted, error)))
            return false;
        reference = next;
    }
    return true;
}

bool hash_list_find(Store *store, Slice pages, WantedHash *wanted, size_t count, GError **error)
{
    if (count == 0)
        return true;
    qsort(wanted, count, sizeof *wanted, compare_hashes);
    return find_in(store, pages, LEVEL_EVENT, wanted, wanted + count, error);
}

static bool each_below(Store *store, Slice references, unsigned level, Sink each, GError **error)
{
    g_autoptr(GString) below = g_string_new(NULL);
    for (Slice reference; references.size;)
        if (!take_reference(&references, &reference, error) ||
            !sink_write(each, slice_from(reference, sizeof(ListedHash)), error) ||
            (level > LEVEL_PAGE &&
             !(load(store, reference, below, error) &&
               each_below(store, slice_of_buffer(below), level - 1, each, error))))
            return false;
    return true;
}

bool hash_list_each_object(Store *store, Slice pages, Sink each, GError **error)
{
    return each_below(store, pages, LEVEL_EVENT, each, error);
}
