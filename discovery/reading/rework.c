#include "discovery/reading/rework.h"

#include "base/fault.h"
#include "base/notice.h"

struct Rework {
    GMutex mutex;
    Progress *progress;
    GArray *keys, *waiting; /* of ItemKey, sorted */
    unsigned next;
    Record record;
    Outline *outline; /* of `record`; NULL if its details are lost */
};

static int compare_keys(const void *a, const void *b)
{
    const ItemKey *x = a, *y = b;
    if (x->record != y->record)
        return x->record < y->record ? -1 : 1;
    return (x->number > y->number) - (x->number < y->number);
}

Rework *rework_new(GArray *keys, Progress *progress)
{
    g_array_sort(keys, compare_keys);
    ItemKey *all = (ItemKey *)keys->data;
    unsigned count = 0;
    for (unsigned i = 0; i < keys->len; i++)
        if (count == 0 || compare_keys(&all[count - 1], &all[i]) != 0)
            all[count++] = all[i];
    progress->total += count;
    Rework *rework = g_new(Rework, 1);
    *rework = (Rework){.progress = progress,
                       .keys = g_array_set_size(keys, count),
                       .waiting = g_array_new(false, false, sizeof(ItemKey))};
    return rework;
}

static bool turn_to(Rework *rework, Catalog *catalog, uint64_t record, GError **error)
{
    if (rework->record.entry == record)
        return true;
    g_clear_pointer(&rework->outline, outline_unref);
    if (!catalog_record(catalog, record, &rework->record, error))
        return false;
    g_autoptr(GError) cause = NULL;
    rework->outline = outline_load(catalog, record, &cause);
    if (cause && !store_fault_is_loss(cause))
        return fail_with(error, &cause);
    if (cause)
        notice("%s is not read again: %s", rework->record.path, cause->message);
    return true;
}

static bool must_wait(const Rework *rework, ItemKey key)
{
    while (key.number) {
        key.number = rework->outline->items[key.number].parent;
        if (g_array_binary_search(rework->keys, &key, compare_keys, NULL))
            return true;
    }
    return false;
}

GArray *rework_take(Rework *rework, Catalog *catalog, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rework->mutex);
    g_autoptr(GArray) taken = assignments_new();
    while (taken->len == 0 && rework->next < rework->keys->len) {
        ItemKey key = g_array_index(rework->keys, ItemKey, rework->next++);
        if (!turn_to(rework, catalog, key.record, error))
            return NULL;
        Outline *outline = rework->outline;
        if (!outline || !outline_has(outline, key.number) || outline->items[key.number].superseded)
            rework->progress->done++;
        else if (must_wait(rework, key))
            g_array_append_val(rework->waiting, key);
        else
            assignments_add(taken, &rework->record, outline, key.number);
    }
    return g_steal_pointer(&taken);
}

bool rework_next_round(Rework *rework)
{
    GArray *done = rework->keys;
    rework->keys = rework->waiting;
    rework->waiting = g_array_set_size(done, 0);
    rework->next = 0;
    rework->record.entry = 0;
    return rework->keys->len > 0;
}

void rework_free(Rework *rework)
{
    g_mutex_clear(&rework->mutex);
    g_array_unref(rework->keys);
    g_array_unref(rework->waiting);
    record_clear(&rework->record);
    g_clear_pointer(&rework->outline, outline_unref);
    g_free(rework);
}
