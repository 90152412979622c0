/*
 * The distinct words of some items, for a shard whose postings are in a cluster. Its segments have
 * every word, so that patterns are expanded here, but postings only for FIELD_LENGTH.
 */
#pragma once
#include "discovery/index/segment_writer.h"

typedef struct Vocabulary Vocabulary;

Vocabulary *vocabulary_new(void);

/* Says of which field the next words are. */
void vocabulary_select(Vocabulary *vocabulary, const char *field);
void vocabulary_add(Vocabulary *vocabulary, Slice word);

/* Places must ascend between two drains. */
void vocabulary_add_length(Vocabulary *vocabulary, uint32_t place, uint32_t length);

/* By a dictionary's key. */
bool vocabulary_has(const Vocabulary *vocabulary, Slice key);

/* 0 when it holds no word. */
size_t vocabulary_memory(const Vocabulary *vocabulary);

/* Writes out all it holds, as segment_writer_finish does. What was selected stays so. */
bool vocabulary_drain(Vocabulary *vocabulary, SegmentWriter *out, Extent *extent, GError **error);

void vocabulary_free(Vocabulary *vocabulary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vocabulary, vocabulary_free)
