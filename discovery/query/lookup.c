#include "discovery/query/lookup.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "discovery/index/dictionary.h"
#include "discovery/query/matcher.h"
#include "discovery/query/neighbours.h"

#include <stdlib.h>

/* One word in one segment. */
typedef struct {
    const Extent *extent;
    Postings postings;
    const ItemSet *only; /* the items in which it counts; NULL for all */
    const char *word;    /* only where words are listed */
} Posted;

/* The positions of one word in one item, still encoded. */
typedef struct {
    uint32_t place, size;
    size_t offset;
} Run;

typedef struct {
    GArray *words; /* of Posted */
    GArray *runs;  /* of the candidates below `fetched_until`, by place */
    GString *bytes;
    uint32_t fetched_until;
    unsigned next_run;
} Matched;

struct Lookup {
    const Shard *shard;
    BlockReader *blocks;
    GPtrArray *dictionaries; /* one a segment */
    GTree *languages; /* from a code to the ItemSet of its items; NULL until a stem needs it */
    const char *field;
    GHashTable *matched; /* from Term */
    const ItemSet *candidates;
    uint32_t place;
    GString *scratch;
    GArray *positions;
};

static void free_matched(void *data)
{
    Matched *matched = data;
    g_array_unref(matched->words);
    g_array_unref(matched->runs);
    g_string_free(matched->bytes, true);
    g_free(matched);
}

static void free_dictionary(void *dictionary)
{
    dictionary_free(dictionary);
}

static const Extent *extent_at(const Lookup *lookup, unsigned index)
{
    return &g_array_index(lookup->shard->segments, Extent, index);
}

Lookup *lookup_open(const Shard *shard, GError **error)
{
    g_autoptr(Lookup) lookup = g_new(Lookup, 1);
    *lookup = (Lookup){.shard = shard,
                       .blocks = block_reader_new(shard),
                       .dictionaries = g_ptr_array_new_with_free_func(free_dictionary),
                       .matched = g_hash_table_new_full(NULL, NULL, NULL, free_matched),
                       .scratch = g_string_new(NULL),
                       .positions = g_array_new(false, false, sizeof(uint32_t))};
    for (unsigned i = 0; i < shard->segments->len; i++) {
        Dictionary *dictionary =
            dictionary_open(shard, lookup->blocks, extent_at(lookup, i), error);
        if (!dictionary)
            return NULL;
        g_ptr_array_add(lookup->dictionaries, dictionary);
    }
    return g_steal_pointer(&lookup);
}

void lookup_select(Lookup *lookup, const char *field)
{
    lookup->field = field;
    g_hash_table_remove_all(lookup->matched);
}

static bool open_items(Lookup *lookup, const Posted *posted, ItemCursor *cursor, GError **error)
{
    if (!block_reader_read(lookup->blocks, posted->extent, posted->postings.offset,
                           posted->postings.items_size, g_string_truncate(lookup->scratch, 0),
                           error))
        return false;
    *cursor = (ItemCursor){.rest = slice_of_buffer(lookup->scratch)};
    return true;
}

/* A cursor may stop at its end or at `bound`, and nowhere else. */
static bool check_stop(const Lookup *lookup, const ItemCursor *cursor, uint32_t bound,
                       GError **error)
{
    return cursor->rest.size == 0 || cursor->place >= bound ||
           shard_fail(lookup->shard, "a list of items", error);
}

static bool counts_in(const Posted *posted, const ItemSet *among, uint64_t place)
{
    return itemset_has(among, (uint32_t)place) &&
           (!posted->only || itemset_has(posted->only, (uint32_t)place));
}

static bool add_items(Lookup *lookup, const Posted *posted, const ItemSet *among, ItemSet *found,
                      GError **error)
{
    ItemCursor cursor;
    if (!open_items(lookup, posted, &cursor, error))
        return false;
    while (item_cursor_next(&cursor) && cursor.place < among->bound)
        if (counts_in(posted, among, cursor.place))
            itemset_add(found, (uint32_t)cursor.place);
    return check_stop(lookup, &cursor, among->bound, error);
}

/* A walk through the dictionaries for the words that a matcher passes. */
typedef struct {
    const char *field;
    Matcher *matcher; /* NULL for all */
    bool exact;
    const ItemSet *only;
    GArray *words;       /* of Posted */
    GStringChunk *texts; /* for their words, if those are wanted */
} Walk;

static bool walk_segment(Lookup *lookup, const Walk *walk, unsigned segment, GError **error)
{
    Slice prefix = walk->matcher ? matcher_prefix(walk->matcher) : (Slice){0};
    key_set(lookup->scratch, walk->field, prefix);
    Slice start = slice_of_buffer(lookup->scratch);
    Dictionary *dictionary = lookup->dictionaries->pdata[segment];
    DictionaryEntry entry;
    if (!dictionary_seek(dictionary, start, &entry, error))
        return false;
    while (slice_equal(slice_first(entry.key, start.size), start)) {
        Slice word = slice_from(entry.key, start.size - prefix.size);
        bool matches = true;
        if (walk->matcher && !matcher_try(walk->matcher, word, &matches, error))
            return false;
        if (matches) {
            Posted posted = {extent_at(lookup, segment), entry.postings, walk->only, NULL};
            if (walk->texts)
                posted.word = g_string_chunk_insert_len(walk->texts, (const char *)word.data,
                                                        (gssize)word.size);
            g_array_append_val(walk->words, posted);
        }
        if (walk->exact)
            break;
        if (!dictionary_next(dictionary, &entry, error))
            return false;
    }
    return true;
}

static bool walk_segments(Lookup *lookup, const Walk *walk, GError **error)
{
    for (unsigned i = 0; i < lookup->dictionaries->len; i++)
        if (!interrupt_check(error) || !walk_segment(lookup, walk, i, error))
            return false;
    return true;
}

static int compare_codes(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

static bool load_languages(Lookup *lookup, GError **error)
{
    if (lookup->languages)
        return true;
    g_autoptr(GTree) languages = g_tree_new_full(compare_codes, NULL, g_free, g_free);
    g_autoptr(GArray) codes = g_array_new(false, false, sizeof(Posted));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    g_autoptr(ItemSet) all = itemset_new_full(lookup->shard->items);
    if (!walk_segments(lookup, &(Walk){"language", .words = codes, .texts = texts}, error))
        return false;
    for (unsigned i = 0; i < codes->len; i++) {
        const Posted *code = &g_array_index(codes, Posted, i);
        ItemSet *items = g_tree_lookup(languages, code->word);
        if (!items)
            g_tree_insert(languages, g_strdup(code->word), items = itemset_new(all->bound));
        if (!add_items(lookup, code, all, items, error))
            return false;
    }
    lookup->languages = g_steal_pointer(&languages);
    return true;
}

static bool find_words(Lookup *lookup, const Term *term, GArray *words, GStringChunk *texts,
                       GError **error)
{
    g_autoptr(Matcher) usual = matcher_new(term);
    if (!walk_segments(lookup, &(Walk){lookup->field, usual, term->exact, NULL, words, texts},
                       error))
        return false;
    if (term->kind != TERM_STEM)
        return true;
    if (!load_languages(lookup, error))
        return false;
    for (GTreeNode *at = g_tree_node_first(lookup->languages); at; at = g_tree_node_next(at)) {
        g_autoptr(Matcher) own = matcher_for_language(term, g_tree_node_key(at));
        Walk walk = {lookup->field, own, false, g_tree_node_value(at), words, texts};
        if (own && !walk_segments(lookup, &walk, error))
            return false;
    }
    return true;
}

static Matched *expand(Lookup *lookup, const Term *term, GError **error)
{
    Matched *matched = g_hash_table_lookup(lookup->matched, term);
    if (matched)
        return matched;
    matched = g_new(Matched, 1);
    *matched = (Matched){.words = g_array_new(false, false, sizeof(Posted)),
                         .runs = g_array_new(false, false, sizeof(Run)),
                         .bytes = g_string_new(NULL)};
    g_hash_table_insert(lookup->matched, (void *)term, matched);
    return find_words(lookup, term, matched->words, NULL, error) ? matched : NULL;
}

bool lookup_items(Lookup *lookup, const Term *term, const ItemSet *among, ItemSet *found,
                  GError **error)
{
    const Matched *matched = expand(lookup, term, error);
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
        const Matched *matched = expand(lookup, terms[i], error);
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
        if (!find_words(lookup, term, words, texts, error))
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
static bool open_all(Lookup *lookup, const Posted *posted, ItemCursor *cursor, Slice *positions,
                     GError **error)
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

static Slice positions_at(Slice all, const ItemCursor *cursor)
{
    return slice_first(slice_from(all, MIN(cursor->offset, all.size)), cursor->size);
}

/* Each ends in a byte whose top bit is clear. */
static uint32_t count_varints(Slice bytes)
{
    uint64_t count = 0, eight = 0;
    size_t at = 0;
    for (; at + sizeof eight <= bytes.size; at += sizeof eight) {
        memcpy(&eight, bytes.data + at, sizeof eight);
        count += (~eight >> 7 & 0x0101010101010101) * 0x0101010101010101 >> 56;
    }
    for (; at < bytes.size; at++)
        count += bytes.data[at] < 0x80;
    return (uint32_t)count;
}

bool lookup_counts(Lookup *lookup, const Term *term, const ItemSet *among, uint32_t *counts,
                   GError **error)
{
    const Matched *matched = expand(lookup, term, error);
    for (unsigned i = 0; matched && i < matched->words->len; i++) {
        const Posted *posted = &g_array_index(matched->words, Posted, i);
        ItemCursor cursor;
        Slice all;
        if (!open_all(lookup, posted, &cursor, &all, error))
            return false;
        while (item_cursor_next(&cursor) && cursor.place < among->bound) {
            Slice own =
                counts_in(posted, among, cursor.place) ? positions_at(all, &cursor) : (Slice){0};
            counts[cursor.place] += count_varints(own);
        }
        if (!check_stop(lookup, &cursor, among->bound, error))
            return false;
    }
    return matched != NULL;
}

bool lookup_lengths(Lookup *lookup, const ItemSet *among, const ItemSet *wanted, uint32_t *lengths,
                    LengthSum *sum, GError **error)
{
    static const Term term = {.text = {(const uint8_t *)"n", 1}, .exact = true};
    lookup_select(lookup, FIELD_LENGTH);
    const Matched *matched = expand(lookup, &term, error);
    for (unsigned i = 0; matched && i < matched->words->len; i++) {
        ItemCursor cursor;
        Slice all;
        if (!open_all(lookup, &g_array_index(matched->words, Posted, i), &cursor, &all, error))
            return false;
        /* Each item has one position, so the two lists run side by side. */
        LengthSum total = *sum;
        ItemCursor at = cursor;
        Slice rest = all;
        for (uint64_t length = 0;
             item_cursor_next(&at) && at.place < among->bound && varint_take(&rest, &length);) {
            if (itemset_has(among, (uint32_t)at.place))
                total = (LengthSum){total.texts + 1, total.words + length};
            if (itemset_has(wanted, (uint32_t)at.place))
                lengths[at.place] = (uint32_t)length;
        }
        *sum = total;
    }
    return matched != NULL;
}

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
    Matched *matched = expand(lookup, term, error);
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

void lookup_free(Lookup *lookup)
{
    g_hash_table_unref(lookup->matched);
    g_ptr_array_unref(lookup->dictionaries);
    g_clear_pointer(&lookup->languages, g_tree_unref);
    block_reader_free(lookup->blocks);
    g_string_free(lookup->scratch, true);
    g_array_unref(lookup->positions);
    g_free(lookup);
}
