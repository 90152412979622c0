#include "retention/holds/hold_rows.h"

#include "base/interrupt.h"
#include "base/order.h"
#include "discovery/index/sift.h"
#include "discovery/search/roster_window.h"
#include "policy/calendar.h"

typedef struct {
    uint64_t record, number;
    uint32_t slot;
    uint32_t successor; /* the current row of the same item, or SLOT_NONE */
    int64_t date;
    bool container;
    bool by_contents; /* a container that was wholly read, and was not empty */
    bool heads;       /* its successor heads a family, or it has none */
    bool recast;      /* just one of it and its successor is a container */
} ReplacedRow;

static const Index *index_of(const HoldRows *rows)
{
    return searcher_index(rows->searcher);
}

/* Only the first failure is kept. */
static GError **failure_of(HoldRows *rows)
{
    return rows->failure ? NULL : &rows->failure;
}

bool hold_rows_check(const HoldRows *rows, GError **error)
{
    if (rows->failure)
        g_propagate_error(error, g_error_copy(rows->failure));
    return !rows->failure || catalog_advise_rebuild(error);
}

static bool take_replaced(void *context, const Item *item, GError **error)
{
    HoldRows *rows = context;
    ItemDetail detail = {0};
    if (item->container && !item->reason && !searcher_detail(rows->searcher, item, &detail, error))
        return false;
    ReplacedRow row = {item->record,
                       item->number,
                       item->slot,
                       .date = item->measures[MEASURE_DATE],
                       .container = item->container,
                       .by_contents = detail.children > 0};
    g_array_append_val(rows->replaced, row);
    if (item->reason)
        itemset_add(rows->unsearchable, item->slot);
    return interrupt_check(error);
}

static int compare_records(const void *a, const void *b)
{
    return COMPARE(((const ReplacedRow *)a)->record, ((const ReplacedRow *)b)->record);
}

static bool find_successors(HoldRows *rows, const ItemSet *replaced, GError **error)
{
    g_array_sort(rows->replaced, compare_records);
    g_autoptr(NumberSet) records = hold_rows_records(rows, replaced);
    g_autoptr(RosterWindow) window = roster_window_new(rows->searcher, records, error);
    for (unsigned i = 0; window && i < rows->replaced->len; i++) {
        ReplacedRow *row = &g_array_index(rows->replaced, ReplacedRow, i);
        const Roster *roster = roster_window_at(window, row->record, error);
        if (!roster)
            return false;
        row->successor = roster_slot(roster, row->record, row->number);
        bool lives = row->successor != SLOT_NONE;
        row->heads = !lives || roster_is_head(roster, row->successor);
        row->recast = lives && row->container != roster->items[row->successor].container;
    }
    return window;
}

static bool find_waiting(HoldRows *rows, GError **error)
{
    Searcher *searcher = rows->searcher;
    Catalog *catalog = searcher_catalog(searcher);
    uint64_t end = MIN(catalog_totals(catalog)->last_extraction + 1, searcher_position(searcher));
    g_auto(Event) event = {0};
    for (uint64_t entry = index_mark(searcher_index(searcher)).position; entry < end; entry++) {
        if (!archive_entry(catalog_archive(catalog), entry, &event, error))
            return false;
        if (event.entry.action == ACTION_EXTRACTED)
            numberset_add(rows->waiting, event.entry.subject);
    }
    return true;
}

HoldRows *hold_rows_load(Searcher *searcher, uint64_t since, GError **error)
{
    const Index *index = searcher_index(searcher);
    const ItemSet *current = index_current(index);
    g_autoptr(HoldRows) rows = g_new(HoldRows, 1);
    *rows = (HoldRows){searcher,
                       current,
                       index_flawed(index, current, error),
                       itemset_new(current->bound),
                       itemset_new(current->bound),
                       numberset_new(),
                       g_array_new(false, false, sizeof(ReplacedRow)),
                       NULL};
    g_autoptr(ItemSet) replaced =
        rows->unsearchable ? index_replaced_since(index, since, error) : NULL;
    if (!replaced || !index_each(index, replaced, take_replaced, rows, error) ||
        !find_successors(rows, replaced, error)) {
        catalog_advise_rebuild(error);
        return NULL;
    }
    return find_waiting(rows, error) ? g_steal_pointer(&rows) : NULL;
}

ItemSet *hold_rows_in(HoldRows *rows, const NumberSet *records, const ItemSet *among)
{
    ItemSet *found = index_in_records(index_of(rows), records, among, failure_of(rows));
    return found ? found : itemset_new(among->bound);
}

NumberSet *hold_rows_records(HoldRows *rows, const ItemSet *slots)
{
    NumberSet *records = numberset_new();
    index_add_records(index_of(rows), slots, records, failure_of(rows));
    return records;
}

NumberSet *hold_rows_unread(HoldRows *rows, const NumberSet *records, const ItemSet *slots)
{
    g_autoptr(ItemSet) own =
        index_between(index_of(rows), TILE_NUMBER, (Between){0}, slots, failure_of(rows));
    NumberSet *unread = numberset_copy(records);
    if (!own)
        return unread;
    itemset_intersect(own, rows->current);
    g_autoptr(NumberSet) read = hold_rows_records(rows, own);
    numberset_subtract(read, rows->waiting);
    numberset_subtract(unread, read);
    return unread;
}

static bool examine_tile(void *misdated, Tile *tile, GError **error)
{
    const Strip *dates = tile_strip(tile, TILE_DATE, error);
    const Strip *captured = dates ? tile_strip(tile, TILE_CAPTURED, error) : NULL;
    if (!captured)
        return false;
    itemset_for_each (row, tile->rows)
        if (captured->values[row] != TIMESTAMP_UNKNOWN &&
            time_is_absurd(dates->values[row], captured->values[row]))
            itemset_add(misdated, tile->first_slot + row);
    return true;
}

static void examine(HoldRows *rows, const ItemSet *slots)
{
    g_autoptr(ItemSet) fresh = itemset_copy(slots);
    itemset_subtract(fresh, rows->examined);
    itemset_unite(rows->examined, fresh);
    index_each_tile(index_of(rows), fresh, examine_tile, rows->misdated, failure_of(rows));
}

typedef void PortionFunc(const HoldRows *rows, const Roster *roster, const DateRange *range,
                         ItemSet *slots);

/* Goes through rosters that have at least the records of `among`, with all their rows examined. */
static void each_portion(HoldRows *rows, const ItemSet *among, PortionFunc *each,
                         const DateRange *range, ItemSet *slots)
{
    examine(rows, among);
    g_autoptr(NumberSet) records = hold_rows_records(rows, among);
    g_autoptr(RosterWindow) window = roster_window_new(rows->searcher, records, failure_of(rows));
    for (uint64_t record = 0; window && numberset_next(records, &record);
         record = roster_window_end(window)) {
        const Roster *roster = roster_window_at(window, record, failure_of(rows));
        if (!roster)
            return;
        examine(rows, roster_window_slots(window));
        each(rows, roster, range, slots);
    }
}

static bool is_within(const DateRange *range, int64_t date)
{
    return date != TIMESTAMP_UNKNOWN && date >= range->low && date <= range->high;
}

static bool head_passes(const HoldRows *rows, const DateRange *range, uint32_t head, int64_t date)
{
    return is_within(range, date) ||
           (range->undated && (date == TIMESTAMP_UNKNOWN || itemset_has(rows->misdated, head)));
}

/* Children come after their parents, so going backwards meets them first. */
static void add_current(const HoldRows *rows, const Roster *roster, const DateRange *range,
                        ItemSet *found)
{
    g_autoptr(ItemSet) parents = itemset_new(found->bound);
    for (size_t i = roster->count; i--;) {
        uint32_t slot = roster->by_id[i];
        const RosterItem *item = &roster->items[slot];
        bool loose = item->container && item->head == slot;
        bool opaque = loose && itemset_has(rows->unsearchable, slot);
        bool by_contents = loose && !opaque && itemset_has(parents, slot);
        int64_t family_date = opaque ? TIMESTAMP_UNKNOWN : roster->items[item->head].date;
        if (is_within(range, item->date) ||
            (!by_contents && head_passes(rows, range, item->head, family_date)))
            itemset_add(found, slot);
        if (item->parent == SLOT_NONE)
            continue;
        itemset_add(parents, item->parent);
        if (roster->items[item->parent].container && itemset_has(found, slot))
            itemset_add(found, item->parent);
    }
}

/* The family that a replaced head had is no longer known, so its date counts for all its record. */
static void add_replaced(HoldRows *rows, const DateRange *range, const ItemSet *among,
                         ItemSet *found)
{
    examine(rows, range->replaced);
    g_autoptr(NumberSet) records = numberset_new();
    for (unsigned i = 0; i < rows->replaced->len; i++) {
        const ReplacedRow *row = &g_array_index(rows->replaced, ReplacedRow, i);
        if (!itemset_has(range->replaced, row->slot))
            continue;
        bool lives = row->successor != SLOT_NONE;
        int64_t date = row->container && itemset_has(rows->unsearchable, row->slot)
                           ? TIMESTAMP_UNKNOWN
                           : row->date;
        if ((row->heads && !row->by_contents && head_passes(rows, range, row->slot, date)) ||
            row->recast)
            numberset_add(records, row->record);
        if (is_within(range, row->date) || !lives || itemset_has(found, row->successor))
            itemset_add(found, row->slot);
    }
    g_autoptr(ItemSet) families = hold_rows_in(rows, records, among);
    itemset_unite(found, families);
}

ItemSet *hold_rows_dated(HoldRows *rows, const DateRange *range, const ItemSet *among)
{
    ItemSet *found = itemset_new(among->bound);
    if (itemset_is_empty(among))
        return found;
    each_portion(rows, among, add_current, range, found);
    if (range->replaced && !itemset_is_empty(range->replaced))
        add_replaced(rows, range, among, found);
    itemset_intersect(found, among);
    return found;
}

static void drop_under_misdated(const HoldRows *rows, const Roster *roster,
                                G_GNUC_UNUSED const DateRange *range, ItemSet *slots)
{
    for (size_t i = 0; i < roster->count; i++)
        if (itemset_has(rows->misdated, roster->items[roster->by_id[i]].head))
            itemset_remove(slots, roster->by_id[i]);
}

void hold_rows_drop_misdated(HoldRows *rows, ItemSet *slots)
{
    each_portion(rows, slots, drop_under_misdated, NULL, slots);
    itemset_subtract(slots, rows->misdated);
}

void hold_rows_free(HoldRows *rows)
{
    g_free(rows->misdated);
    g_free(rows->examined);
    g_free(rows->unsearchable);
    numberset_free(rows->waiting);
    g_clear_error(&rows->failure);
    g_array_unref(rows->replaced);
    g_free(rows);
}
