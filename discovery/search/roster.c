#include "discovery/search/roster.h"

#include "base/interrupt.h"
#include "discovery/index/kinship.h"
#include "discovery/search/roster_fill.h"

/* A record of a received production, whose family is made of records. */
typedef struct {
    uint64_t kinship, record;
    uint32_t slot;
} Relative;

typedef struct {
    Roster *roster;
    GArray *relatives;
} Enrolment;

static bool enrol(void *context, Tile *tile, GError **error)
{
    const Enrolment *enrolment = context;
    Roster *roster = enrolment->roster;
    const Strip *records = tile_strip(tile, TILE_RECORD, error);
    const Strip *dates = records ? tile_strip(tile, TILE_DATE, error) : NULL;
    const Strip *numbers = dates ? tile_strip(tile, TILE_NUMBER, error) : NULL;
    const Strip *parents = numbers ? tile_strip(tile, TILE_PARENT, error) : NULL;
    const Strip *flags = parents ? tile_strip(tile, TILE_FLAGS, error) : NULL;
    if (!flags)
        return false;
    itemset_for_each (row, tile->rows) {
        uint32_t slot = tile->first_slot + row;
        uint64_t record = (uint64_t)records->values[row], parent = (uint64_t)parents->values[row];
        /* In place of a parent, a record has its kinship. */
        if (parent && !numbers->values[row])
            g_array_append_vals(enrolment->relatives, &(Relative){parent, record, slot}, 1);
        /* `parent` holds the parent's number until all are known. */
        roster->items[slot] = (RosterItem){.record = record,
                                           .date = dates->values[row],
                                           .number = (uint32_t)numbers->values[row],
                                           .parent = (uint32_t)parent,
                                           .head = slot,
                                           .container = flags->values[row] & TILE_IS_CONTAINER};
        roster->by_id[roster->count++] = slot;
        if (flags->values[row] & TILE_IS_EXCEPTION)
            itemset_add(roster->exceptions, slot);
    }
    return interrupt_check(error);
}

static int compare_with(const RosterItem *item, uint64_t record, uint64_t number)
{
    if (item->record != record)
        return item->record < record ? -1 : 1;
    return (item->number > number) - (item->number < number);
}

int roster_compare(const Roster *roster, uint32_t a, uint32_t b)
{
    return compare_with(&roster->items[a], roster->items[b].record, roster->items[b].number);
}

/* A merge sort that moves only what is out of order, which is seldom much. */
static void sort_by_id(const Roster *roster, uint32_t *slots, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && roster_compare(roster, slots[sorted - 1], slots[sorted]) <= 0)
        sorted++;
    if (sorted >= count)
        return;
    size_t half = count / 2, to = half;
    if (sorted < half)
        sort_by_id(roster, slots, half);
    sort_by_id(roster, slots + half, count - half);
    while (to && roster_compare(roster, slots[to - 1], slots[half]) > 0)
        to--;
    size_t waiting = half - to;
    g_autofree uint32_t *left = g_memdup2(slots + to, waiting * sizeof *slots);
    for (size_t i = 0, right = half; i < waiting; to++)
        slots[to] = right < count && roster_compare(roster, slots[right], left[i]) < 0
                        ? slots[right++]
                        : left[i++];
}

/* A record's items are mostly numbered without gaps, which tells where to look first. */
static uint32_t find_parent(const Roster *roster, size_t rank, size_t first_of_record)
{
    const RosterItem *item = &roster->items[roster->by_id[rank]];
    size_t guess = first_of_record + item->parent;
    return guess < rank && roster->items[roster->by_id[guess]].number == item->parent
               ? roster->by_id[guess]
               : roster_slot(roster, item->record, item->parent);
}

/* The head is the outermost item around it that is no container. Parents come first. */
static void link_item(Roster *roster, size_t rank, size_t first_of_record)
{
    uint32_t slot = roster->by_id[rank];
    RosterItem *item = &roster->items[slot];
    item->parent = item->number ? find_parent(roster, rank, first_of_record) : SLOT_NONE;
    uint32_t above = item->parent == SLOT_NONE ? item->head : roster->items[item->parent].head;
    item->head = roster->items[above].container ? slot : above;
}

static int compare_relatives(const void *first, const void *second)
{
    const Relative *a = first, *b = second;
    if (a->kinship != b->kinship)
        return a->kinship < b->kinship ? -1 : 1;
    return (a->record > b->record) - (a->record < b->record);
}

/* The earliest record without a parent heads the family, or else the earliest of all. */
static void link_relatives(Roster *roster, GArray *relatives)
{
    g_array_sort(relatives, compare_relatives);
    const Relative *head = NULL;
    for (unsigned i = 0; i < relatives->len; i++) {
        const Relative *relative = &g_array_index(relatives, Relative, i);
        if (!head || !kinship_is_shared(head->kinship, relative->kinship)) {
            head = relative;
            continue;
        }
        roster->items[relative->slot].head = head->slot;
        roster->items[head->slot].container = false;
    }
}

bool roster_fill(Roster *roster, const Index *index, const ItemSet *slots, bool *related,
                 GError **error)
{
    g_autoptr(GArray) relatives = g_array_new(false, false, sizeof(Relative));
    roster->count = 0;
    if (!index_each_tile(index, slots, enrol, &(Enrolment){roster, relatives}, error))
        return false;
    *related = relatives->len > 0;
    link_relatives(roster, relatives);
    sort_by_id(roster, roster->by_id, roster->count);
    for (size_t rank = 0, first = 0; rank < roster->count; rank++) {
        if (roster->items[roster->by_id[rank]].record != roster->items[roster->by_id[first]].record)
            first = rank;
        link_item(roster, rank, first);
    }
    return true;
}

Roster *roster_load(const Index *index, GError **error)
{
    const ItemSet *current = index_unconfined(index);
    g_autoptr(Roster) roster = g_new(Roster, 1);
    *roster = (Roster){g_new0(RosterItem, current->bound), g_new(uint32_t, current->bound), 0,
                       itemset_new(current->bound)};
    return roster_fill(roster, index, current, &(bool){0}, error) ? g_steal_pointer(&roster) : NULL;
}

Roster *roster_narrow(const Roster *whole, const ItemSet *slots)
{
    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){g_new0(RosterItem, slots->bound), g_new(uint32_t, slots->bound), 0,
                       itemset_copy(whole->exceptions)};
    itemset_intersect(roster->exceptions, slots);
    for (size_t i = 0; i < whole->count; i++) {
        uint32_t slot = whole->by_id[i];
        if (!itemset_has(slots, slot))
            continue;
        RosterItem item = whole->items[slot];
        if (item.parent != SLOT_NONE && !itemset_has(slots, item.parent))
            item.parent = SLOT_NONE;
        item.head = itemset_has(slots, item.head) ? item.head : slot;
        roster->items[slot] = item;
        roster->by_id[roster->count++] = slot;
    }
    return roster;
}

size_t roster_rank(const Roster *roster, uint64_t record, uint64_t number)
{
    size_t low = 0;
    for (size_t high = roster->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_with(&roster->items[roster->by_id[middle]], record, number) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t roster_slot(const Roster *roster, uint64_t record, uint64_t number)
{
    size_t rank = roster_rank(roster, record, number);
    return rank < roster->count &&
                   !compare_with(&roster->items[roster->by_id[rank]], record, number)
               ? roster->by_id[rank]
               : SLOT_NONE;
}

ItemSet *roster_in_records(const Roster *roster, const NumberSet *records, const ItemSet *among)
{
    ItemSet *found = itemset_new(among->bound);
    itemset_for_each (slot, among)
        if (numberset_has(records, roster->items[slot].record))
            itemset_add(found, slot);
    return found;
}

void roster_add_records(const Roster *roster, const ItemSet *slots, NumberSet *records)
{
    itemset_for_each (slot, slots)
        numberset_add(records, roster->items[slot].record);
}

ItemSet *roster_heads(const Roster *roster, const ItemSet *slots)
{
    ItemSet *heads = itemset_new(slots->bound);
    itemset_for_each (slot, slots)
        itemset_add(heads, roster->items[slot].head);
    return heads;
}

ItemSet *roster_families(const Roster *roster, const ItemSet *slots)
{
    ItemSet *all = roster_heads(roster, slots);
    for (size_t i = 0; i < roster->count; i++)
        if (itemset_has(all, roster->items[roster->by_id[i]].head))
            itemset_add(all, roster->by_id[i]);
    return all;
}

void roster_free(Roster *roster)
{
    g_free(roster->items);
    g_free(roster->by_id);
    g_free(roster->exceptions);
    g_free(roster);
}
