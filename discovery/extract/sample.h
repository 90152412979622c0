/* Keeps a few short stretches from all over a text, to judge its language by. */
#pragma once
#include "base/slice.h"

/* With much less, the header of a short mail outweighs its body. */
enum { SAMPLE_STRETCH = 128, SAMPLE_STRETCHES = 16 };

/* Start with `{0}`. */
typedef struct {
    uint64_t seen;
    unsigned doublings; /* of the distance between stretches */
    size_t size;
    char stretches[SAMPLE_STRETCHES * SAMPLE_STRETCH];
} Sample;

void sample_add(Sample *sample, Slice text);

/*
 * In place of sample_add, takes far less from a whole text. Judging a full sample of a plain text
 * would take longer than indexing it.
 */
void sample_glance(Sample *sample, Slice text);

/* As language_of. */
const char *sample_language(const Sample *sample);
