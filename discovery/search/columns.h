/* The index's columns for many items at once, with custodians as they are now recorded. */
#pragma once
#include "discovery/query/field_column.h"
#include "discovery/search/searcher.h"

/* Both are borrowed. The strip also has the values and texts of rows that are not wanted. */
typedef void StripFunc(void *context, const Tile *tile, const Strip *strip);

/* In the order of the slots. */
bool columns_each(Searcher *searcher, TileColumn column, const ItemSet *slots, StripFunc *each,
                  void *context, GError **error);

/* Sets `by_slot` for each of `slots`. */
bool columns_read(Searcher *searcher, TileColumn column, const ItemSet *slots, int64_t *by_slot,
                  GError **error);

/* For a column of texts. One text, which may be NULL, can come several times. */
typedef void CountedTextFunc(void *context, const char *text, uint64_t items);
bool columns_count(Searcher *searcher, TileColumn column, const ItemSet *slots,
                   CountedTextFunc *each, void *context, GError **error);

/* Likewise: those of `among` whose text passes. Each text is tried once. */
typedef bool TextTest(void *context, const char *text);
ItemSet *columns_select(Searcher *searcher, TileColumn column, const ItemSet *among, TextTest *test,
                        void *context, GError **error);
