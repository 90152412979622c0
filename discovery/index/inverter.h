/* The postings of the items since the last segment, in memory. */
#pragma once
#include "discovery/index/segment_writer.h"
#include "discovery/index/words.h"

typedef struct Inverter Inverter;

/* `budget` is in bytes, and at most 1 GB. */
Inverter *inverter_new(size_t budget);

/* Says where the next words belong. Places must not descend between two drains. */
void inverter_select(Inverter *inverter, uint32_t place, const char *field);

/* False once the budget is spent. The word is in, but drain before adding another. */
bool inverter_add(Inverter *inverter, const Word *word);

/* 0 when it holds no word. */
size_t inverter_memory(const Inverter *inverter);

/* Writes out all it holds and finishes the segment. What was selected stays so. */
bool inverter_drain(Inverter *inverter, SegmentWriter *out, Extent *extent, GError **error);

void inverter_free(Inverter *inverter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inverter, inverter_free)
