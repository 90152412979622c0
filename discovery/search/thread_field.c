/* Threads as searches use them. */
#include "base/fault.h"
#include "discovery/search/threads.h"

uint32_t threads_find(const Threads *threads, const Roster *roster, uint32_t slot)
{
    while (slot != SLOT_NONE && !itemset_has(threads->messages, slot))
        slot = roster->items[slot].parent;
    return slot == SLOT_NONE ? slot : threads->thread[slot];
}

bool thread_of_id(Searcher *searcher, const char *id, uint32_t *thread, GError **error)
{
    uint32_t slot = 0;
    const Threads *threads =
        slot_of_id(searcher, id, &slot, error) ? threads_of(searcher, error) : NULL;
    if (!threads)
        return false;
    *thread = threads_find(threads, searcher_roster(searcher, NULL), slot);
    return *thread != SLOT_NONE ||
           fail(error, FAULT_REFUSED, "%s is neither a message nor attached to one", id);
}

ItemSet *threads_around(Scope *scope, const ItemSet *items, GError **error)
{
    const Threads *threads = threads_of(scope->searcher, error);
    if (!threads)
        return NULL;
    const Roster *roster = searcher_roster(scope->searcher, NULL);
    g_autoptr(ItemSet) wanted = itemset_new(items->bound);
    itemset_for_each (slot, items)
        for (uint32_t up = slot; up != SLOT_NONE; up = roster->items[up].parent)
            if (itemset_has(threads->messages, up))
                itemset_add(wanted, threads->thread[up]);
    ItemSet *found = itemset_new(items->bound);
    itemset_for_each (slot, threads->messages)
        if (itemset_has(wanted, threads->thread[slot]) && itemset_has(scope->items, slot))
            itemset_add(found, slot);
    return found;
}

bool thread_read(Scope *scope, G_GNUC_UNUSED const Field *field, const Hit *hit, Value *value,
                 GError **error)
{
    const Threads *threads = threads_of(scope->searcher, error);
    if (!threads)
        return false;
    uint32_t thread =
        threads_find(threads, searcher_roster(scope->searcher, NULL), hit->item->slot);
    return thread == SLOT_NONE || value_add_id(scope, value, thread, error);
}

ItemSet *thread_select(Scope *scope, const Condition *condition, const ItemSet *among,
                       GError **error)
{
    if (strpbrk(condition->whole, "*?"))
        return facts_select_by_item(scope, condition, among, error);
    uint32_t thread = 0;
    if (!thread_of_id(scope->searcher, condition->whole, &thread, error))
        return NULL;
    const Threads *threads = threads_of(scope->searcher, NULL);
    const Roster *roster = searcher_roster(scope->searcher, NULL);
    ItemSet *found = itemset_new(among->bound);
    itemset_for_each (slot, among)
        if (threads_find(threads, roster, slot) == thread)
            itemset_add(found, slot);
    return found;
}
