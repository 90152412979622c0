/* A text as the hashes of its runs of five words, by which two texts are compared. */
#pragma once
#include "archive/store/store.h"

/* A longer text is not compared. */
enum { SHINGLED_WORDS_MOST = 2 * 1000 * 1000 };

/* Start with `g_auto(Shingles) shingles = {0}`; it may be read into again and again. */
typedef struct {
    uint64_t *hashes; /* in order, with repeats; none if it has no words or too many */
    size_t count, room;
    bool too_long;
} Shingles;

/* Of the text at `address`. With `spans`, of a message's main headers and bodies alone. */
bool shingles_read(Shingles *shingles, Store *store, Slice address, const GArray *spans,
                   GError **error);

/* How many different ones it has. */
size_t shingles_distinct(const Shingles *shingles);

/* Those that both have, as a share of those that either has, rounded down. */
unsigned shingles_percent(const Shingles *a, const Shingles *b);

/* MinHash. Each byte is the same in two sketches about as often as that share. */
enum { SKETCH_SIZE = 128 };

typedef struct {
    uint8_t bytes[SKETCH_SIZE];
} Sketch;

Sketch shingles_sketch(const Shingles *shingles);

/* How many bytes are the same. */
unsigned sketch_agreement(const Sketch *a, const Sketch *b);

void shingles_clear(Shingles *shingles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shingles, shingles_clear)
