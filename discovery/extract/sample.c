#include "discovery/extract/sample.h"

#include "discovery/extract/language.h"

enum { GLANCE = 72, GLANCES = 4 };

static void drop_every_other(Sample *sample)
{
    for (size_t i = 1; i < SAMPLE_STRETCHES / 2; i++)
        memcpy(sample->stretches + i * SAMPLE_STRETCH, sample->stretches + 2 * i * SAMPLE_STRETCH,
               SAMPLE_STRETCH);
    sample->size /= 2;
    sample->doublings++;
}

void sample_add(Sample *sample, Slice text)
{
    uint64_t start = sample->seen;
    sample->seen += text.size;
    for (;;) {
        size_t part = sample->size % SAMPLE_STRETCH;
        uint64_t wanted = ((uint64_t)(sample->size - part) << sample->doublings) + part;
        if (wanted >= sample->seen)
            return;
        if (sample->size == sizeof sample->stretches)
            drop_every_other(sample);
        Slice more = slice_first(slice_from(text, wanted - start), SAMPLE_STRETCH - part);
        memcpy(sample->stretches + sample->size, more.data, more.size);
        sample->size += more.size;
    }
}

void sample_glance(Sample *sample, Slice text)
{
    size_t step = MAX(text.size / GLANCES, GLANCE);
    for (size_t i = 0; i < GLANCES && i * step < text.size; i++)
        sample_add(sample, slice_first(slice_from(text, i * step + (step - GLANCE) / 2), GLANCE));
}

const char *sample_language(const Sample *sample)
{
    /* CLD2 reads a little past the end, and needs whole characters, which the cuts have broken. */
    char text[sizeof sample->stretches + 8] = {0};
    memcpy(text, sample->stretches, sample->size);
    for (const char *at = text; !g_utf8_validate_len(at, sample->size - (size_t)(at - text), &at);)
        text[at - text] = ' ';
    return language_of(text, sample->size);
}
