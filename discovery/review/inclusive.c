#include "discovery/review/inclusive.h"

#include "base/interrupt.h"
#include "discovery/review/conversation.h"
#include "discovery/review/quoting.h"
#include "discovery/search/body_spans.h"
#include "discovery/search/copies.h"

enum {
    REPLIES_MOST = 200, /* that are tried for one message, the nearest first */
    TEXT_MOST = 8 * 1000 * 1000,
    HELD_MOST = 32 * 1000 * 1000,
};

typedef struct {
    Searcher *searcher;
    const Turn *turns;
    GHashTable *files;    /* from a message's slot to the set of its attachments' first copies */
    GHashTable *wordings; /* from its slot; NULL for one that cannot be compared */
    uint64_t held;        /* bytes of text in those */
} Marking;

static void marking_clear(Marking *marking)
{
    g_hash_table_unref(marking->files);
    g_hash_table_unref(marking->wordings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Marking, marking_clear)

static void release_wording(void *wording)
{
    if (wording)
        wording_unref(wording);
}

static bool load_wording(void *context, const Hit *hit, GError **error)
{
    Marking *marking = context;
    ItemDetail detail;
    if (!searcher_detail(marking->searcher, hit->item, &detail, error))
        return false;
    g_autoptr(GArray) spans = body_spans(detail.properties);
    g_autoptr(GString) text = g_string_new(NULL);
    bool whole = spans && !hit->item->reason && address_size(detail.text) <= TEXT_MOST;
    if (whole && !searcher_text(marking->searcher, hit->item, buffer_sink(text), error))
        return false;
    if ((marking->held += text->len) > HELD_MOST) {
        g_hash_table_remove_all(marking->wordings);
        marking->held = text->len;
    }
    g_hash_table_insert(marking->wordings, GUINT_TO_POINTER(hit->item->slot),
                        whole ? wording_new(slice_of_buffer(text), spans) : NULL);
    return interrupt_check(error);
}

static bool get_wording(Marking *marking, uint32_t slot, Wording **wording, GError **error)
{
    if (!g_hash_table_contains(marking->wordings, GUINT_TO_POINTER(slot)) &&
        !searcher_visit(marking->searcher, slot, load_wording, marking, error))
        return false;
    Wording *known = g_hash_table_lookup(marking->wordings, GUINT_TO_POINTER(slot));
    *wording = known ? wording_ref(known) : NULL;
    return true;
}

static void gather_files(Marking *marking, unsigned count)
{
    const Roster *roster = searcher_roster(marking->searcher, NULL);
    const Copies *copies = copies_of(marking->searcher, NULL);
    for (unsigned i = 0; i < count; i++)
        if (marking->turns[i].slot != SLOT_NONE)
            g_hash_table_insert(marking->files, GUINT_TO_POINTER(marking->turns[i].slot),
                                g_hash_table_new(NULL, NULL));
    for (size_t i = 0; i < roster->count; i++) {
        uint32_t slot = roster->by_id[i];
        GHashTable *files =
            g_hash_table_lookup(marking->files, GUINT_TO_POINTER(roster->items[slot].parent));
        if (files)
            g_hash_table_add(files, GUINT_TO_POINTER(copies_first(copies, slot)));
    }
}

/* Gives the slots of the messages below a turn, and their number. */
static size_t nearest_replies(const Turn *turns, uint32_t place, uint32_t slots[REPLIES_MOST])
{
    uint32_t places[REPLIES_MOST + 1] = {place};
    size_t queued = 1, count = 0;
    for (size_t next = 0; next < queued; next++) {
        uint32_t end = turns[places[next]].end;
        for (uint32_t at = places[next] + 1; at < end && queued <= REPLIES_MOST;
             at = turns[at].end) {
            places[queued++] = at;
            if (turns[at].slot != SLOT_NONE)
                slots[count++] = turns[at].slot;
        }
    }
    return count;
}

static bool files_are_repeated(const Marking *marking, uint32_t slot, const uint32_t *replies,
                               size_t count)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, g_hash_table_lookup(marking->files, GUINT_TO_POINTER(slot)));
    for (void *file = NULL; g_hash_table_iter_next(&files, &file, NULL);) {
        bool found = false;
        for (size_t i = 0; i < count && !found; i++)
            found = g_hash_table_contains(
                g_hash_table_lookup(marking->files, GUINT_TO_POINTER(replies[i])), file);
        if (!found)
            return false;
    }
    return true;
}

static bool mark(Marking *marking, Turn *turn, GError **error)
{
    uint32_t replies[REPLIES_MOST];
    size_t count = nearest_replies(marking->turns, (uint32_t)(turn - marking->turns), replies);
    turn->inclusive = true;
    if (count == 0 || !files_are_repeated(marking, turn->slot, replies, count))
        return true;
    g_autoptr(Wording) own = NULL;
    if (!get_wording(marking, turn->slot, &own, error))
        return false;
    for (size_t i = 0; own && i < count && turn->inclusive; i++) {
        g_autoptr(Wording) reply = NULL;
        if (!get_wording(marking, replies[i], &reply, error))
            return false;
        turn->inclusive = !reply || !wording_is_quoted(own, reply);
    }
    return true;
}

bool inclusive_mark(Searcher *searcher, GArray *turns, GError **error)
{
    if (!copies_of(searcher, error))
        return false;
    g_auto(Marking) marking = {
        .searcher = searcher,
        .turns = (const Turn *)turns->data,
        .files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .wordings = g_hash_table_new_full(NULL, NULL, NULL, release_wording)};
    gather_files(&marking, turns->len);
    for (unsigned i = 0; i < turns->len; i++) {
        Turn *turn = &g_array_index(turns, Turn, i);
        if (turn->slot != SLOT_NONE && !mark(&marking, turn, error))
            return false;
    }
    return true;
}
