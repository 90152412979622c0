#include "discovery/search/threads.h"

#include "base/interrupt.h"
#include "base/order.h"
#include "base/timestamp.h"
#include "discovery/search/copies.h"
#include "discovery/search/thread_links.h"

/* Forms of one message, such as the sender's with its BCC, may be dated this far apart. */
enum { FORMS_APART_MOST = 60 * G_USEC_PER_SEC };

typedef struct {
    Links links;
    uint32_t slot;
    uint32_t start; /* in the forebears */
} Message;

/* A message that goes by a name. Several may, since programs use ids again. */
typedef struct {
    uint64_t name, topic;
    int64_t date;
    uint32_t node;
    Naming naming;
} Bearer;

typedef struct {
    uint64_t name;
    uint32_t node;
} NamedGap;

typedef struct {
    Searcher *searcher;
    const Roster *roster;
    const Copies *copies;
    Threads *threads;
    GArray *messages, *forebears, *bearers;
    GHashTable *gaps; /* of NamedGap */
    GArray *parents;  /* of uint32_t, by node */
    GArray *sets;     /* likewise: a node nearer to the one that stands for its thread */
    ItemSet *placed;  /* the nodes whose parent is their own word */
} Threading;

#define AT(array, node) g_array_index(array, uint32_t, node)

static void free_threads(void *data)
{
    Threads *threads = data;
    g_free(threads->messages);
    g_array_unref(threads->gaps);
    g_free(threads->parent);
    g_free(threads->thread);
    g_free(threads);
}

static void threading_clear(Threading *threading)
{
    g_clear_pointer(&threading->threads, free_threads);
    g_array_unref(threading->messages);
    g_array_unref(threading->forebears);
    g_array_unref(threading->bearers);
    g_hash_table_unref(threading->gaps);
    g_array_unref(threading->parents);
    g_array_unref(threading->sets);
    g_free(threading->placed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Threading, threading_clear)

static uint32_t add_node(Threading *threading)
{
    uint32_t node = threading->sets->len;
    g_array_append_val(threading->sets, node);
    g_array_append_vals(threading->parents, &(uint32_t){SLOT_NONE}, 1);
    return node;
}

static bool is_held(const Threading *threading, uint32_t node)
{
    return node < threading->placed->bound;
}

static uint32_t set_of(Threading *threading, uint32_t node)
{
    GArray *sets = threading->sets;
    while (AT(sets, node) != node)
        node = AT(sets, node) = AT(sets, AT(sets, node));
    return node;
}

/* The earliest captured message comes to stand for both. */
static void join(Threading *threading, uint32_t a, uint32_t b)
{
    a = set_of(threading, a);
    b = set_of(threading, b);
    bool first = is_held(threading, a) &&
                 (!is_held(threading, b) || roster_compare(threading->roster, a, b) < 0);
    AT(threading->sets, first ? b : a) = first ? a : b;
}

static bool note_message(void *context, const Item *item, GError **error)
{
    Threading *threading = context;
    /* A winmail.dat is a part of the message that it came in. */
    if (!item_is_message(item) || (g_str_has_prefix(item->extractor, "tnef/") &&
                                   !roster_is_head(threading->roster, item->slot)))
        return true;
    ItemDetail detail;
    if (!searcher_detail(threading->searcher, item, &detail, error))
        return false;
    Message message = {.slot = item->slot, .start = threading->forebears->len};
    message.links = links_read(detail.properties, threading->forebears);
    g_array_append_val(threading->messages, message);
    itemset_add(threading->threads->messages, item->slot);
    uint32_t node = copies_first(threading->copies, item->slot);
    for (Naming naming = 0; naming < NAMINGS; naming++) {
        Bearer bearer = {message.links.own[naming], message.links.topic,
                         item->measures[MEASURE_DATE], node, naming};
        if (bearer.name)
            g_array_append_val(threading->bearers, bearer);
    }
    return interrupt_check(error);
}

static int compare_bearers(const void *first, const void *second)
{
    const Bearer *a = first, *b = second;
    if (a->name != b->name)
        return COMPARE(a->name, b->name);
    return a->topic != b->topic ? COMPARE(a->topic, b->topic) : COMPARE(a->date, b->date);
}

/* The first that does not come before such a one; with `past`, that comes after it. */
static const Bearer *seek(const Threading *threading, Bearer like, bool past)
{
    const Bearer *low = (const Bearer *)threading->bearers->data;
    for (size_t count = threading->bearers->len; count;) {
        size_t half = count / 2;
        bool before = compare_bearers(low + half, &like) < (int)past;
        low += before ? half + 1 : 0;
        count = before ? count - half - 1 : half;
    }
    return low;
}

static uint32_t gap_named(Threading *threading, uint64_t name, uint64_t id, uint32_t witness)
{
    NamedGap *gap = g_hash_table_lookup(threading->gaps, &name);
    if (!gap) {
        gap = g_memdup2(&(NamedGap){name, add_node(threading)}, sizeof *gap);
        g_hash_table_add(threading->gaps, gap);
        g_array_append_vals(threading->threads->gaps, &(Gap){id, witness}, 1);
    }
    return gap->node;
}

/* Of several that have the name, the last before the reply that has its subject. */
static uint32_t resolve(Threading *threading, uint64_t name, const Message *reply)
{
    const Bearer *low = seek(threading, (Bearer){.name = name, .date = INT64_MIN}, false);
    const Bearer *high =
        seek(threading, (Bearer){.name = name, .topic = UINT64_MAX, .date = INT64_MAX}, true);
    if (low == high)
        return gap_named(threading, name, name, reply->slot);
    Bearer like = {.name = name,
                   .topic = low->topic == high[-1].topic ? low->topic : reply->links.topic,
                   .date = INT64_MIN};
    low = seek(threading, like, false);
    if (low == high || low->topic != like.topic)
        return gap_named(threading, name ^ like.topic, name, reply->slot);
    like.date = threading->roster->items[reply->slot].date;
    high = seek(threading, like, false);
    return high > low ? high[-1].node : low->node;
}

static void join_forms(Threading *threading)
{
    const Bearer *all = (const Bearer *)threading->bearers->data;
    for (unsigned i = 1; i < threading->bearers->len; i++) {
        const Bearer *a = &all[i - 1], *b = &all[i];
        if (b->naming == NAMING_ID && a->name == b->name && a->topic == b->topic &&
            (uint64_t)b->date - (uint64_t)a->date <= FORMS_APART_MOST)
            join(threading, a->node, b->node);
    }
}

/* Joins a message with its forebears of one naming. Gives the last of them, or SLOT_NONE. */
static uint32_t follow(Threading *threading, const Message *message, Naming naming)
{
    const Links *links = &message->links;
    uint32_t start = message->start + (naming == NAMING_INDEX ? links->count[NAMING_ID] : 0);
    uint32_t own = copies_first(threading->copies, message->slot), last = SLOT_NONE;
    for (uint32_t i = 0; i < links->count[naming]; i++) {
        uint64_t name = g_array_index(threading->forebears, uint64_t, start + i);

        uint32_t node = resolve(threading, name, message);
        if (node == own || node == last)
            continue;
        join(threading, node, own);
        if (AT(threading->parents, node) == SLOT_NONE)
            AT(threading->parents, node) = last;
        last = node;
    }
    return last;
}

static void place(Threading *threading, const Message *message)
{
    uint32_t own = copies_first(threading->copies, message->slot);
    join(threading, message->slot, own);
    uint32_t parent = follow(threading, message, NAMING_ID);
    /* What was sent from Outlook may be kept without its Message-ID. */
    if (!is_held(threading, parent)) {
        uint32_t other = follow(threading, message, NAMING_INDEX);
        parent = parent == SLOT_NONE || is_held(threading, other) ? other : parent;
    }
    if (parent == SLOT_NONE ||
        (itemset_has(threading->placed, own) && is_held(threading, AT(threading->parents, own))))
        return;
    AT(threading->parents, own) = parent;
    itemset_add(threading->placed, own);
}

static int64_t date_of(const Threading *threading, uint32_t node)
{
    return is_held(threading, node) ? threading->roster->items[node].date : INT64_MAX;
}

/* The earliest message of each cycle is made to answer nothing. */
static void break_cycles(Threading *threading)
{
    GArray *parents = threading->parents;
    g_autofree uint32_t *reached = g_new0(uint32_t, parents->len + 1); /* from which node, plus 1 */
    for (uint32_t start = 0; start < parents->len; start++) {
        uint32_t node = start;
        for (; node != SLOT_NONE && !reached[node]; node = AT(parents, node))
            reached[node] = start + 1;
        if (node == SLOT_NONE || reached[node] != start + 1)
            continue;
        uint32_t earliest = node;
        for (uint32_t up = AT(parents, node); up != node; up = AT(parents, up))
            if (date_of(threading, up) < date_of(threading, earliest))
                earliest = up;
        AT(parents, earliest) = SLOT_NONE;
    }
}

static void *find_threads(Searcher *searcher, GError **error)
{
    const Copies *copies = copies_of(searcher, error);
    if (!copies)
        return NULL;
    const ItemSet *all = index_current(searcher_index(searcher));
    Threads empty = {itemset_new(all->bound), .gaps = g_array_new(false, false, sizeof(Gap))};
    g_auto(Threading) threading = {
        .searcher = searcher,
        .roster = searcher_roster(searcher, NULL),
        .copies = copies,
        .threads = g_memdup2(&empty, sizeof empty),
        .messages = g_array_new(false, false, sizeof(Message)),
        .forebears = g_array_new(false, false, sizeof(uint64_t)),
        .bearers = g_array_sized_new(false, false, sizeof(Bearer), 1),
        .gaps = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .parents = g_array_new(false, false, sizeof(uint32_t)),
        .sets = g_array_new(false, false, sizeof(uint32_t)),
        .placed = itemset_new(all->bound)};
    while (threading.sets->len < all->bound)
        add_node(&threading);
    if (!index_each(searcher_index(searcher), all, note_message, &threading, error))
        return NULL;
    g_array_sort(threading.bearers, compare_bearers);
    join_forms(&threading);
    for (unsigned i = 0; i < threading.messages->len; i++)
        place(&threading, &g_array_index(threading.messages, Message, i));
    break_cycles(&threading);
    for (uint32_t node = 0; node < threading.sets->len; node++)
        AT(threading.sets, node) = set_of(&threading, node);
    threading.threads->parent = g_array_steal(threading.parents, NULL);
    threading.threads->thread = g_array_steal(threading.sets, NULL);
    return g_steal_pointer(&threading.threads);
}

const Threads *threads_of(Searcher *searcher, GError **error)
{
    static const Derivation derivation = {find_threads, .free = free_threads};
    searcher_note_reliance(searcher, RELIANCE_LINKS);
    return searcher_derive(searcher, &derivation, error);
}
