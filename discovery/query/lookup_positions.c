/* Fetches where a term's words stand in each candidate. */
#include "discovery/query/lookup_state.h"

#include <stdlib.h>

static bool fetch_word(Lookup *lookup, const Posted *posted, Matched *matched, GError **error)
{
    ItemCursor cursor;
    if (!open_items(lookup, posted, &cursor, error))
        return false;
    uint64_t positions = posted->postings.offset + posted->postings.items_size;
    while (item_cursor_next(&cursor) && cursor.place < matched->fetched_until) {
        Run run = {(uint32_t)cursor.place, (uint32_t)cursor.size, matched->bytes->len};
        if (run.place < lookup->place || !counts_in(posted, lookup->candidates, run.place))
            continue;
        g_array_append_val(matched->runs, run);
        if (!block_reader_read(lookup->blocks, posted->extent, positions + cursor.offset,
                               cursor.size, matched->bytes, error))
            return false;
    }
    return check_stop(lookup, &cursor, matched->fetched_until, error);
}

/* Also for runs, which start with their place. */
static int compare_numbers(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* Fetches from the current item to the end of the first segment that has it. */
static bool fetch(Lookup *lookup, Matched *matched, GError **error)
{
    uint32_t until = lookup->candidates->bound;
    for (unsigned i = 0; i < lookup->shard->segments->len; i++)
        if (extent_at(lookup, i)->last_item >= lookup->place)
            until = MIN(until, extent_at(lookup, i)->last_item + 1);
    matched->fetched_until = until;
    matched->next_run = 0;
    g_array_set_size(matched->runs, 0);
    g_string_truncate(matched->bytes, 0);
    unsigned words = 0;
    for (unsigned i = 0; i < matched->words->len; i++) {
        const Posted *posted = &g_array_index(matched->words, Posted, i);
        if (posted->extent->last_item < lookup->place || posted->extent->first_item >= until)
            continue;
        words++;
        if (!fetch_word(lookup, posted, matched, error))
            return false;
    }
    if (words > 1)
        g_array_sort(matched->runs, compare_numbers);
    return true;
}

static bool decode_run(Lookup *lookup, Slice bytes, GError **error)
{
    GArray *positions = lookup->positions;
    unsigned count = positions->len;
    g_array_set_size(positions, count + (unsigned)bytes.size);
    for (uint64_t position = 0, step = 0; varint_take(&bytes, &step);) {
        position += step;
        g_array_index(positions, uint32_t, count++) = (uint32_t)position;
    }
    g_array_set_size(positions, count);
    return bytes.size == 0 || shard_fail(lookup->shard, "a list of positions", error);
}

/* Where a wide pattern matches much of a text, a bit for each word beats sorting. */
static bool put_dense_in_order(GArray *positions)
{
    uint32_t *at = (uint32_t *)positions->data, last = 0;
    for (unsigned i = 0; i < positions->len; i++)
        last = MAX(last, at[i]);
    if (last / 256 > positions->len || last > INT32_MAX)
        return false;
    g_autoptr(ItemSet) bits = itemset_new(last + 1);
    for (unsigned i = 0; i < positions->len; i++)
        itemset_add(bits, at[i]);
    unsigned kept = 0;
    for (uint32_t position = 0; (position = itemset_next(bits, position)) <= last; position++)
        at[kept++] = position;
    g_array_set_size(positions, kept);
    return true;
}

static void put_in_order(GArray *positions)
{
    if (put_dense_in_order(positions))
        return;
    uint32_t *at = (uint32_t *)positions->data;
    qsort(at, positions->len, sizeof *at, compare_numbers);
    unsigned kept = 1;
    for (unsigned i = 1; i < positions->len; i++)
        if (at[i] != at[kept - 1])
            at[kept++] = at[i];
    g_array_set_size(positions, kept);
}

static bool find_positions(void *context, const Term *term, Positions *positions, GError **error)
{
    Lookup *lookup = context;
    Matched *matched = lookup_expand(lookup, term, error);
    if (!matched || (lookup->place >= matched->fetched_until && !fetch(lookup, matched, error)))
        return false;
    const Run *runs = (const Run *)matched->runs->data;
    unsigned count = matched->runs->len;
    while (matched->next_run < count && runs[matched->next_run].place < lookup->place)
        matched->next_run++;
    g_array_set_size(lookup->positions, 0);
    unsigned i = matched->next_run;
    for (; i < count && runs[i].place == lookup->place; i++)
        if (!decode_run(lookup, slice_of(matched->bytes->str + runs[i].offset, runs[i].size),
                        error))
            return false;
    if (i - matched->next_run > 1 && lookup->positions->len)
        put_in_order(lookup->positions);
    *positions = (Positions){(const uint32_t *)lookup->positions->data, lookup->positions->len};
    return true;
}

PositionSource lookup_positions(Lookup *lookup, const ItemSet *candidates, uint32_t place)
{
    lookup->candidates = candidates;
    lookup->place = place;
    return (PositionSource){find_positions, lookup};
}
