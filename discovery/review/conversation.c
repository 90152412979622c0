#include "discovery/review/conversation.h"

#include "base/timestamp.h"
#include "discovery/review/inclusive.h"
#include "discovery/search/copies.h"
#include "discovery/search/thread_links.h"
#include "discovery/search/threads.h"

typedef struct {
    Scope *scope;
    const Threads *threads;
    const Roster *roster;
    const Copies *copies;
    GHashTable *replies; /* from a node, or SLOT_NONE for the top, to a GQueue of nodes */
    GHashTable *ids;     /* from the hash of a Message-ID to its text */
    ItemSet *witnesses;  /* whose references are in `ids` */
} Layout;

static void layout_clear(Layout *layout)
{
    g_hash_table_unref(layout->replies);
    g_hash_table_unref(layout->ids);
    g_free(layout->witnesses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

static void clear_turn(void *data)
{
    Turn *turn = data;
    g_clear_pointer(&turn->copies, g_array_unref);
    g_free(turn->message_id);
}

static GQueue *replies_to(const Layout *layout, uint32_t node)
{
    return g_hash_table_lookup(layout->replies, GUINT_TO_POINTER(node));
}

/* With all that it answers. */
static void add_node(Layout *layout, uint32_t node)
{
    for (uint32_t reply = SLOT_NONE;; reply = node, node = layout->threads->parent[node]) {
        bool known = replies_to(layout, node);
        if (!known)
            g_hash_table_insert(layout->replies, GUINT_TO_POINTER(node), g_queue_new());
        if (reply != SLOT_NONE)
            g_queue_push_tail(replies_to(layout, node), GUINT_TO_POINTER(reply));
        if (known || node == SLOT_NONE)
            return;
    }
}

/* What has no date comes last. */
static int compare_times(const void *first, const void *second, void *context)
{
    const Roster *roster = context;
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    int64_t of_a = roster->items[a].date, of_b = roster->items[b].date;
    if (of_a == of_b)
        return roster_compare(roster, a, b);
    return of_b == TIMESTAMP_UNKNOWN || (of_a != TIMESTAMP_UNKNOWN && of_a < of_b) ? -1 : 1;
}

static void add_messages(Layout *layout, uint32_t thread)
{
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(uint32_t));
    itemset_for_each (slot, layout->threads->messages)
        if (layout->threads->thread[slot] == thread && itemset_has(layout->scope->items, slot))
            g_array_append_val(slots, slot);
    g_array_sort_with_data(slots, compare_times, (void *)layout->roster);
    add_node(layout, SLOT_NONE);
    for (unsigned i = 0; i < slots->len; i++)
        add_node(layout, copies_first(layout->copies, g_array_index(slots, uint32_t, i)));
}

static bool note_references(void *context, const Hit *hit, GError **error)
{
    Layout *layout = context;
    ItemDetail detail;
    if (!searcher_detail(layout->scope->searcher, hit->item, &detail, error))
        return false;
    for (PropertyDetail property; property_detail_take(&detail.properties, &property);)
        if (g_str_equal(property.name, "references") || g_str_equal(property.name, "inreplyto"))
            g_hash_table_insert(layout->ids,
                                g_memdup2(&(uint64_t){links_hash_id(property.value)}, 8),
                                g_strdup(property.value));
    itemset_add(layout->witnesses, hit->item->slot);
    return true;
}

static bool describe(Layout *layout, uint32_t node, Turn *turn, GError **error)
{
    const Threads *threads = layout->threads;
    if (node >= threads->messages->bound) {
        const Gap *gap = &g_array_index(threads->gaps, Gap, node - threads->messages->bound);
        if (!itemset_has(layout->witnesses, gap->witness) &&
            !searcher_visit(layout->scope->searcher, gap->witness, note_references, layout, error))
            return false;
        turn->message_id = g_strdup(g_hash_table_lookup(layout->ids, &gap->id));
        return true;
    }
    for (uint32_t slot = node; slot != SLOT_NONE; slot = copies_next(layout->copies, slot)) {
        if (!itemset_has(layout->scope->items, slot))
            continue;
        if (turn->slot != SLOT_NONE && !turn->copies)
            turn->copies = g_array_new(false, false, sizeof slot);
        if (turn->copies)
            g_array_append_val(turn->copies, slot);
        else
            turn->slot = slot;
    }
    turn->outside = turn->slot == SLOT_NONE;
    return true;
}

/* Without recursion, since a thread may be as deep as it is long. */
static bool walk(Layout *layout, GArray *turns, GError **error)
{
    uint32_t node = SLOT_NONE, place = SLOT_NONE, depth = 0;
    while (place != SLOT_NONE || !g_queue_is_empty(replies_to(layout, node))) {
        GQueue *replies = replies_to(layout, node);
        if (g_queue_is_empty(replies)) {
            g_array_index(turns, Turn, place).end = turns->len;
            place = g_array_index(turns, Turn, place).answers;
            node = layout->threads->parent[node];
            depth--;
            continue;
        }
        node = GPOINTER_TO_UINT(g_queue_pop_head(replies));
        Turn turn = {.slot = SLOT_NONE, .answers = place, .depth = depth++};
        if (!describe(layout, node, &turn, error))
            return false;
        place = turns->len;
        g_array_append_val(turns, turn);
    }
    return true;
}

GArray *conversation_of(Scope *scope, uint32_t thread, GError **error)
{
    const Threads *threads = threads_of(scope->searcher, error);
    if (!threads)
        return NULL;
    g_auto(Layout) layout = {scope,
                             threads,
                             searcher_roster(scope->searcher, NULL),
                             copies_of(scope->searcher, NULL),
                             g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free),
                             g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
                             itemset_new(scope->items->bound)};
    add_messages(&layout, thread);
    g_autoptr(GArray) turns = g_array_new(false, false, sizeof(Turn));
    g_array_set_clear_func(turns, clear_turn);
    return walk(&layout, turns, error) && inclusive_mark(scope->searcher, turns, error)
               ? g_steal_pointer(&turns)
               : NULL;
}
