/*
 * Writes one segment. All numbers are varints.
 *
 * The dictionary is a run of pages. An entry holds how many bytes its key shares with the one
 * before on the page, the size and bytes of the rest, and the two sizes of its postings. For each
 * page the directory holds the size and bytes of a key that parts it from the page before, the
 * page's offset in the dictionary, and the offset of its first postings.
 */
#pragma once
#include "discovery/index/blocks.h"

typedef struct SegmentWriter SegmentWriter;

/* Borrows both. The dictionary stays in memory until the end. */
SegmentWriter *segment_writer_new(const Shard *shard, BlockWriter *blocks);

/* Keys must ascend. postings.h describes all three. */
bool segment_writer_add(SegmentWriter *writer, Slice key, Slice items, Slice positions,
                        GError **error);

/* Fills in all of `extent` but its items. */
bool segment_writer_finish(SegmentWriter *writer, Extent *extent, GError **error);

void segment_writer_free(SegmentWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SegmentWriter, segment_writer_free)
