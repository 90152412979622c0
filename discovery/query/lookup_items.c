/* Reads which items have a term's words, and how often. */
#include "base/interrupt.h"
#include "discovery/query/lookup_state.h"
#include "discovery/query/neighbours.h"

bool lookup_items(Lookup *lookup, const Term *term, const ItemSet *among, ItemSet *found,
                  GError **error)
{
    const Matched *matched = lookup_expand(lookup, term, error);
    for (unsigned i = 0; matched && i < matched->words->len; i++)
        if (!add_items(lookup, &g_array_index(matched->words, Posted, i), among, found, error))
            return false;
    return matched != NULL;
}

/* `*all` is false if the segment lacks one of the words. */
static bool gather_postings(Lookup *lookup, const Node *node, Neighbourhood *where, bool *all,
                            GError **error)
{
    const Term *terms[NEIGHBOURS_MOST];
    size_t count = neighbours_of(node, terms), found = 0;
    for (size_t i = 0; i < count && found == i; i++) {
        const Matched *matched = lookup_expand(lookup, terms[i], error);
        if (!matched)
            return false;
        for (unsigned j = 0; j < matched->words->len; j++)
            if (g_array_index(matched->words, Posted, j).extent == where->extent)
                where->postings[found++] = g_array_index(matched->words, Posted, j).postings;
    }
    *all = found == count;
    return true;
}

bool lookup_neighbours(Lookup *lookup, const Node *node, ItemSet *among, ItemSet *found,
                       GError **error)
{
    g_autoptr(ItemSet) undecided = itemset_new(among->bound);
    for (unsigned i = 0; i < lookup->shard->segments->len; i++) {
        Neighbourhood where = {lookup->shard, lookup->blocks, .extent = extent_at(lookup, i)};
        uint32_t first = where.extent->first_item;
        if (i && extent_at(lookup, i - 1)->last_item >= first && first < among->bound)
            itemset_add(undecided, first);
        bool all = false;
        if (!gather_postings(lookup, node, &where, &all, error) ||
            (all && !neighbours_find(node, &where, among, found, undecided, error)))
            return false;
    }
    itemset_intersect(among, undecided);
    return true;
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(((const Posted *)a)->word, ((const Posted *)b)->word);
}

bool lookup_each_word(Lookup *lookup, const Term *term, const char *const *fields,
                      const ItemSet *among, CountedWordFunc *each, void *context, GError **error)
{
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Posted));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    for (; *fields; fields++) {
        lookup_select(lookup, *fields);
        if (!lookup_find_words(lookup, term, words, texts, error))
            return false;
    }
    g_array_sort(words, compare_words);
    g_autofree const char **last_word = g_new0(const char *, among->bound); /* by place */
    const Posted *at = (const Posted *)words->data;
    for (unsigned first = 0, next = 0; first < words->len; first = next) {
        uint32_t items = 0;
        for (; next < words->len && compare_words(&at[first], &at[next]) == 0; next++) {
            ItemCursor cursor;
            if (!interrupt_check(error) || !open_items(lookup, &at[next], &cursor, error))
                return false;
            while (item_cursor_next(&cursor) && cursor.place < among->bound) {
                if (!counts_in(&at[next], among, cursor.place))
                    continue;
                items += last_word[cursor.place] != at[first].word;
                last_word[cursor.place] = at[first].word;
            }
            if (!check_stop(lookup, &cursor, among->bound, error))
                return false;
        }
        if (items)
            each(context, at[first].word, items);
    }
    return true;
}

/* Reads all of a word's postings at once. */
static inline bool open_all(Lookup *lookup, const Posted *posted, ItemCursor *cursor,
                            Slice *positions, GError **error)
{
    const Postings *postings = &posted->postings;
    if (!block_reader_read(lookup->blocks, posted->extent, postings->offset,
                           (uint64_t)postings->items_size + postings->positions_size,
                           g_string_truncate(lookup->scratch, 0), error))
        return false;
    *cursor =
        (ItemCursor){.rest = slice_first(slice_of_buffer(lookup->scratch), postings->items_size)};
    *positions = slice_from(slice_of_buffer(lookup->scratch), postings->items_size);
    return true;
}

/* Each varint ends in a byte whose top bit is clear. */
static inline uint32_t count_positions(Slice all, const ItemCursor *cursor)
{
    uint64_t count = 0, eight = 0, at = cursor->offset;
    if (cursor->size - 1 < sizeof eight && at + sizeof eight <= all.size) {
        memcpy(&eight, all.data + at, sizeof eight);
        uint64_t ends = ~GUINT64_FROM_LE(eight) << (64 - 8 * cursor->size);
        return (uint32_t)((ends >> 7 & 0x0101010101010101) * 0x0101010101010101 >> 56);
    }
    Slice own = slice_first(slice_from(all, MIN(at, all.size)), cursor->size);
    for (at = 0; at + sizeof eight <= own.size; at += sizeof eight) {
        memcpy(&eight, own.data + at, sizeof eight);
        count += (~eight >> 7 & 0x0101010101010101) * 0x0101010101010101 >> 56;
    }
    for (; at < own.size; at++)
        count += own.data[at] < 0x80;
    return (uint32_t)count;
}

bool lookup_counts(Lookup *lookup, const Term *term, const ItemSet *among, uint32_t *counts,
                   GError **error)
{
    const Matched *matched = lookup_expand(lookup, term, error);
    for (unsigned i = 0; matched && i < matched->words->len; i++) {
        const Posted *posted = &g_array_index(matched->words, Posted, i);
        ItemCursor cursor;
        Slice all;
        if (!open_all(lookup, posted, &cursor, &all, error))
            return false;
        while (item_cursor_next(&cursor) && cursor.place < among->bound)
            counts[cursor.place] +=
                counts_in(posted, among, cursor.place) * count_positions(all, &cursor);
        if (!check_stop(lookup, &cursor, among->bound, error))
            return false;
    }
    return matched != NULL;
}

/* Each item has one position, of as many bytes as its listing says. */
static void add_lengths(ItemCursor cursor, Slice all, const ItemSet *among, const ItemSet *wanted,
                        uint32_t *lengths, LengthSum *sum)
{
    LengthSum total = *sum;
    uint32_t unwanted = 0;
    while (item_cursor_next(&cursor) && cursor.place < among->bound && cursor.offset < all.size) {
        const uint8_t *at = all.data + cursor.offset;
        uint64_t length = 0;
        if (cursor.size <= 2 && cursor.offset + 1 < all.size)
            length = (at[0] & 0x7fU) | (uint64_t)(at[1] << 7) * (at[0] >> 7);
        else
            varint_take(&(Slice){at, all.size - cursor.offset}, &length);
        uint64_t counted = itemset_has(among, (uint32_t)cursor.place);
        total = (LengthSum){total.texts + counted, total.words + counted * length};
        uint32_t *const targets[] = {&unwanted, &lengths[cursor.place]};
        *targets[itemset_has(wanted, (uint32_t)cursor.place)] = (uint32_t)length;
    }
    *sum = total;
}

bool lookup_lengths(Lookup *lookup, const ItemSet *among, const ItemSet *wanted, uint32_t *lengths,
                    LengthSum *sum, GError **error)
{
    static const Term term = {.text = {(const uint8_t *)"n", 1}, .exact = true};
    lookup_select(lookup, FIELD_LENGTH);
    const Matched *matched = lookup_expand(lookup, &term, error);
    for (unsigned i = 0; matched && i < matched->words->len; i++) {
        ItemCursor cursor;
        Slice all;
        if (!open_all(lookup, &g_array_index(matched->words, Posted, i), &cursor, &all, error))
            return false;
        add_lengths(cursor, all, among, wanted, lengths, sum);
    }
    return matched != NULL;
}
