/* Adds items to the index, in the ledger's order. One writer at a time, on one thread. */
#pragma once
#include "base/series.h"
#include "discovery/index/item.h"
#include "discovery/index/words.h"

typedef struct IndexWriter IndexWriter;

/* No file in `folder` will pass `cap` (1 MB at the least). FAULT_DAMAGED: it needs a rebuild. */
IndexWriter *index_writer_open(const char *folder, uint64_t cap, GError **error);

/* The memory that words may take before they are written out; 48 MB unless set. Call it first. */
void index_writer_set_budget(IndexWriter *writer, size_t bytes);

/* Sends the words there, and not to the shards. Takes the keeper, whose `cluster` must be the
 * index's if anything is committed. Call it before the first item. */
struct Keeper;
void index_writer_set_keeper(IndexWriter *writer, struct Keeper *keeper);

/* Shard's member of that name. False if nothing is committed. */
bool index_writer_cluster(const IndexWriter *writer, uint64_t *cluster);

/* As index_words_entry. */
bool index_writer_words_entry(const IndexWriter *writer, uint64_t *entry);

/* Call it before the first item, with the entry that the index has, if any. Borrows `site`. */
void index_writer_set_words(IndexWriter *writer, const SiteWords *site, uint64_t entry);

/* Where the committed index ends, and so where the caller goes on. */
Mark index_writer_mark(const IndexWriter *writer);

/* From the ledger entry `by` on, no answer has the row that `entry` gave item `number`. */
bool index_writer_retire(IndexWriter *writer, uint64_t by, uint64_t entry, uint64_t number,
                         GError **error);

/* Starts an item. Its fields follow, each at most once, and then index_writer_end_item. */
bool index_writer_begin_item(IndexWriter *writer, const Item *item, GError **error);

/*
 * Starts a field of the item, and gives the sink for its text: any amount, in pieces cut anywhere.
 * Bytes that are not UTF-8 separate words. The next field or the item's end closes it.
 */
bool index_writer_begin_field(IndexWriter *writer, const char *field, Sink *text, GError **error);

bool index_writer_end_item(IndexWriter *writer, GError **error);

/*
 * Says that every item before `mark` has been given. Only here may the writer commit or start a
 * new shard, so the rows between two calls must be few: 100 kB or less.
 */
bool index_writer_advance(IndexWriter *writer, Mark mark, GError **error);

/* Makes all up to the last mark searchable. No item may have been begun since that mark. */
bool index_writer_commit(IndexWriter *writer, GError **error);

/* Drops what was not committed. After any failure this is the only call left. */
void index_writer_free(IndexWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IndexWriter, index_writer_free)
