#include "discovery/search/roster_window.h"

#include "base/fault.h"
#include "discovery/index/sift.h"
#include "discovery/search/roster_fill.h"

#include <sys/mman.h>

/* Each move costs a pass over sets of all slots, so a large index is not cut ever finer. */
enum { SLOTS_LEAST = 8192, PORTIONS = 64 };

struct RosterWindow {
    Searcher *searcher;
    ItemSet *wanted, *slots;
    Roster part; /* `items` is a mapping, of which only the pages in use take memory */
    size_t mapped;
    const Roster *roster;
    uint64_t first, end, span;
};

RosterWindow *roster_window_new(Searcher *searcher, const NumberSet *records, GError **error)
{
    const Index *index = searcher_index(searcher);
    const ItemSet *current = index_current(index);
    g_autoptr(RosterWindow) window = g_new0(RosterWindow, 1);
    window->searcher = searcher;
    window->span = searcher_position(searcher) + 1;
    window->wanted =
        records ? index_in_records(index, records, current, error) : itemset_copy(current);
    if (!window->wanted) {
        catalog_advise_rebuild(error);
        return NULL;
    }
    size_t size = ((size_t)current->bound + 1) * sizeof(RosterItem);
    window->part.items =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (window->part.items == MAP_FAILED) {
        fault_set_errno(error, "cannot get memory");
        return NULL;
    }
    window->mapped = size;
    window->part.exceptions = itemset_new(current->bound);
    return g_steal_pointer(&window);
}

/* A slot takes up the room of its neighbours too. */
static uint64_t room_for(const ItemSet *slots)
{
    uint64_t room = 0;
    for (size_t i = 0; i < slots->size; i++)
        room += slots->words[i] ? 64 : 0;
    return room;
}

static bool choose_slots(RosterWindow *window, GError **error)
{
    uint64_t most = MAX(SLOTS_LEAST, window->wanted->bound / PORTIONS);
    for (;;) {
        bool last = window->first + window->span >= searcher_position(window->searcher);
        window->end = last ? UINT64_MAX : window->first + window->span;
        Between records = {(int64_t)window->first, (int64_t)MIN(window->end - 1, INT64_MAX), false};
        if (!itemset_replace(&window->slots,
                             index_between(searcher_index(window->searcher), TILE_RECORD, records,
                                           window->wanted, error)))
            return false;
        uint64_t room = room_for(window->slots);
        if (room <= most || window->span == 1) {
            window->span *= room < most / 2 && !last ? 2 : 1;
            return true;
        }
        window->span = MAX(window->span / (room / most + 1), 1);
    }
}

static bool move_on(RosterWindow *window, bool *related, GError **error)
{
    Roster *part = &window->part;
    if (!choose_slots(window, error))
        return false;
    madvise(part->items, window->mapped, MADV_DONTNEED);
    part->by_id = g_renew(uint32_t, part->by_id, itemset_count(window->slots) + 1);
    return roster_fill(part, searcher_index(window->searcher), window->slots, related, error);
}

const Roster *roster_window_at(RosterWindow *window, uint64_t record, GError **error)
{
    if (window->roster && record >= window->first && record < window->end)
        return window->roster;
    window->roster = NULL;
    window->first = record;
    bool whole = searcher_confinement(window->searcher)->items;
    if (!whole && !move_on(window, &whole, error)) {
        catalog_advise_rebuild(error);
        return NULL;
    }
    if (!whole)
        return window->roster = &window->part;
    window->first = 0;
    window->end = UINT64_MAX;
    itemset_replace(&window->slots, itemset_copy(index_current(searcher_index(window->searcher))));
    return window->roster = searcher_roster(window->searcher, error);
}

uint64_t roster_window_end(const RosterWindow *window)
{
    return window->end;
}

const ItemSet *roster_window_slots(const RosterWindow *window)
{
    return window->slots;
}

void roster_window_free(RosterWindow *window)
{
    if (window->mapped)
        munmap(window->part.items, window->mapped);
    g_free(window->part.by_id);
    g_free(window->part.exceptions);
    g_free(window->wanted);
    g_free(window->slots);
    g_free(window);
}
