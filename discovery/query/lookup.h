/* Expands terms against a shard's dictionaries, and reads their items and positions. */
#pragma once
#include "discovery/index/shard.h"
#include "discovery/query/spans.h"

typedef struct Lookup Lookup;

/* Borrows the shard, whose segments must stay as they are: use it within one transaction. */
Lookup *lookup_open(const Shard *shard, GError **error);

/* Turns to a field, and forgets the terms looked up before. Borrows the name. */
void lookup_select(Lookup *lookup, const char *field);

/*
 * Calls `each` for the term's words in the selected field, once for each segment that has one. With
 * a language, for those that it stands for besides in such items; with no term, for all words.
 */
typedef void SpellingFunc(void *context, Slice word);
bool lookup_each_spelling(Lookup *lookup, const Term *term, const char *language,
                          SpellingFunc *each, void *context, GError **error);

/* Adds to `found` those of `among` that have a word of the term. Reads no positions. */
bool lookup_items(Lookup *lookup, const Term *term, const ItemSet *among, ItemSet *found,
                  GError **error);

/*
 * For a node that neighbours_of takes: adds to `found` those of `among` that match, and leaves in
 * `among` only those that must still be judged by their spans.
 */
bool lookup_neighbours(Lookup *lookup, const Node *node, ItemSet *among, ItemSet *found,
                       GError **error);

/*
 * The positions in the item at `place`. After each lookup_select, go through one set of candidates
 * in ascending order: their positions are fetched together, a segment at a time.
 */
PositionSource lookup_positions(Lookup *lookup, const ItemSet *candidates, uint32_t place);

/* Adds to `counts`, by place, how often the term's words occur in each item of `among`. */
bool lookup_counts(Lookup *lookup, const Term *term, const ItemSet *among, uint32_t *counts,
                   GError **error);

/*
 * Calls `each` for the term's words in `fields`, which ends with NULL, with how many items of
 * `among` have the word, if any do. Turns to those fields.
 */
typedef void CountedWordFunc(void *context, const char *word, uint32_t items);
bool lookup_each_word(Lookup *lookup, const Term *term, const char *const *fields,
                      const ItemSet *among, CountedWordFunc *each, void *context, GError **error);

typedef struct {
    uint64_t texts, words;
} LengthSum;

/*
 * Sums the lengths of the texts of `among`, and sets `lengths`, by place, for those of `wanted`.
 * Turns to another field.
 */
bool lookup_lengths(Lookup *lookup, const ItemSet *among, const ItemSet *wanted, uint32_t *lengths,
                    LengthSum *sum, GError **error);

void lookup_free(Lookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookup, lookup_free)
