/* Keeps a few short stretches from all over a text, to judge its language by. */
#pragma once
#include "base/slice.h"

/* Judging all of a plain text would take longer than storing and indexing it. */
enum { SAMPLE_STRETCH = 48, SAMPLE_STRETCHES = 8 };

/* Start with `{0}`. */
typedef struct {
    uint64_t seen;
    unsigned doublings; /* of the distance between stretches */
    size_t size;
    char stretches[SAMPLE_STRETCHES * SAMPLE_STRETCH];
} Sample;

void sample_add(Sample *sample, Slice text);

/* As language_of. */
const char *sample_language(const Sample *sample);
