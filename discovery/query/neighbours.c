#include "discovery/query/neighbours.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "discovery/index/words.h"

enum { WINDOW = 8 * 1024 };

static bool is_plain(const Term *term)
{
    return term->exact && !word_is_marker(term->text);
}

size_t neighbours_of(const Node *node, const Term *terms[NEIGHBOURS_MOST])
{
    if ((node->kind != NODE_PHRASE && node->kind != NODE_NEAR) || node->count > NEIGHBOURS_MOST)
        return 0;
    for (size_t i = 0; i < node->count; i++) {
        const Node *side = node->kind == NODE_NEAR ? node->children[i] : NULL;
        if (side && (side->kind != NODE_PHRASE || side->count > 1))
            return 0;
        terms[i] = side ? side->terms[0] : node->terms[i];
        if (!is_plain(terms[i]))
            return 0;
    }
    return node->kind == NODE_NEAR && terms[0] == terms[1] ? 0 : node->count;
}

/* One word's way through the segment. */
typedef struct {
    GString *items, *window; /* the window holds its positions from `window_start` on */
    uint64_t window_start;
    ItemCursor cursor;
    const uint8_t *at, *end; /* what is left of the item's positions */
    uint64_t position;
} Track;

typedef struct {
    size_t count;
    Track at[NEIGHBOURS_MOST];
} Tracks;

static void tracks_clear(Tracks *tracks)
{
    for (size_t i = 0; i < tracks->count; i++) {
        g_string_free(tracks->at[i].items, true);
        g_string_free(tracks->at[i].window, true);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracks, tracks_clear)

/* Moves to the first position that is not below `least`. False if there is none. */
static inline bool reach(Track *track, uint64_t least)
{
    uint64_t position = track->position;
    const uint8_t *at = track->at;
    for (unsigned shift = 0; position < least || shift; at++) {
        if (at == track->end)
            return false;
        position += (uint64_t)(*at & 0x7f) << (shift & 63);
        shift = *at & 0x80 ? shift + 7 : 0;
    }
    track->position = position;
    track->at = at;
    return true;
}

static bool has_phrase(Tracks *tracks)
{
    uint64_t start = 1;
    for (size_t word = 0, agreed = 0; agreed < tracks->count;) {
        Track *track = &tracks->at[word];
        if (!reach(track, start + word))
            return false;
        agreed = track->position == start + word ? agreed + 1 : 1;
        start = track->position - word;
        word = word + 1 < tracks->count ? word + 1 : 0;
    }
    return true;
}

static bool has_pair(const Node *node, Track *first, Track *second)
{
    uint64_t after = node->distance, before = node->ordered ? 0 : node->distance;
    for (uint64_t least = 1; reach(first, least); least = second->position - after) {
        if (!reach(second, first->position > before ? first->position - before : 1))
            return false;
        if (second->position <= first->position + after)
            return true;
    }
    return false;
}

static bool load_positions(const Neighbourhood *where, size_t word, Track *track, GError **error)
{
    const Postings *postings = &where->postings[word];
    uint64_t start = track->cursor.offset, size = track->cursor.size;
    if (start > postings->positions_size || size > postings->positions_size - start)
        return shard_fail(where->shard, "a list of positions", error);
    if (start + size > track->window_start + track->window->len) {
        track->window_start = start;
        if (!block_reader_read(where->blocks, where->extent,
                               postings->offset + postings->items_size + start,
                               MIN(MAX(size, WINDOW), postings->positions_size - start),
                               g_string_truncate(track->window, 0), error))
            return false;
    }
    track->at = (const uint8_t *)track->window->str + (start - track->window_start);
    track->end = track->at + size;
    track->position = 0;
    return true;
}

/* Brings all to the first item from `*place` on that has every word. False if there is none. */
static bool meet(Tracks *tracks, uint64_t *place)
{
    for (size_t word = 0, agreed = 0; agreed < tracks->count;) {
        ItemCursor *cursor = &tracks->at[word].cursor;
        while (cursor->size == 0 || cursor->place < *place)
            if (!item_cursor_next(cursor))
                return false;
        agreed = cursor->place == *place ? agreed + 1 : 1;
        *place = cursor->place;
        word = word + 1 < tracks->count ? word + 1 : 0;
    }
    return true;
}

/* A listing at no distance from the one before starts with a byte below 4. */
static bool is_listed_again(const Tracks *tracks)
{
    for (size_t i = 0; i < tracks->count; i++)
        if (tracks->at[i].cursor.rest.size && *tracks->at[i].cursor.rest.data < 4)
            return true;
    return false;
}

bool neighbours_find(const Node *node, const Neighbourhood *where, const ItemSet *among,
                     ItemSet *found, ItemSet *undecided, GError **error)
{
    g_auto(Tracks) tracks = {0};
    while (tracks.count < node->count) {
        const Postings *postings = &where->postings[tracks.count];
        Track *track = &tracks.at[tracks.count++];
        *track = (Track){g_string_new(NULL), .window = g_string_new(NULL)};
        if (!block_reader_read(where->blocks, where->extent, postings->offset, postings->items_size,
                               track->items, error))
            return false;
        track->cursor.rest = slice_of_buffer(track->items);
    }
    for (uint64_t place = 0; meet(&tracks, &place) && place < among->bound; place++) {
        if (!itemset_has(among, (uint32_t)place))
            continue;
        if (is_listed_again(&tracks)) {
            itemset_add(undecided, (uint32_t)place);
            continue;
        }
        for (size_t i = 0; i < tracks.count; i++)
            if (!load_positions(where, i, &tracks.at[i], error))
                return false;
        if (node->kind == NODE_PHRASE ? has_phrase(&tracks)
                                      : has_pair(node, &tracks.at[0], &tracks.at[1]))
            itemset_add(found, (uint32_t)place);
    }
    return interrupt_check(error);
}
