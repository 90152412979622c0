/* A sketch is cut into bands, and texts meet where a whole band is the same. */
#include "discovery/review/principals.h"

#include <math.h>
#include <xxhash.h>

/* Boilerplate crowds a bucket, but texts that are truly near also meet in emptier ones. */
enum { BUCKET_LOOKS_MOST = 48, BAND_MOST = 16 };

/* The chance that two texts just at the threshold meet in no band. */
static const double MISS_MOST = 0.004;

struct Principals {
    const Sketch *sketches;
    unsigned width, bands;
    unsigned agreement_least;
    size_t buckets;
    /* Each holds a text plus 1, or 0: by band and bucket; and by text and band. */
    uint32_t *newest, *older;
};

static double chance_of_miss(double share, unsigned width)
{
    unsigned bands = SKETCH_SIZE / width;
    return pow(1 - pow(share, width), bands);
}

Principals *principals_new(const Sketch *sketches, uint32_t count, unsigned percent)
{
    double share = percent / 100.0;
    unsigned width = BAND_MOST;
    while (width > 1 && chance_of_miss(share, width) > MISS_MOST)
        width--;
    unsigned bands = SKETCH_SIZE / width;
    double spread = sqrt(SKETCH_SIZE * share * (1 - share));
    size_t buckets = (size_t)count + 1;
    Principals principals = {.sketches = sketches,
                             .width = width,
                             .bands = bands,
                             .agreement_least = (unsigned)(SKETCH_SIZE * share - 3 * spread),
                             .buckets = buckets,
                             .newest = g_new0(uint32_t, bands * buckets),
                             .older = g_new0(uint32_t, bands * buckets)};
    return g_memdup2(&principals, sizeof principals);
}

static uint32_t *bucket_of(const Principals *principals, uint32_t text, size_t band)
{
    const uint8_t *bytes = principals->sketches[text].bytes + band * principals->width;
    return &principals->newest[band * principals->buckets +
                               XXH3_64bits(bytes, principals->width) % principals->buckets];
}

static uint32_t *older_than(const Principals *principals, uint32_t text, size_t band)
{
    return &principals->older[(size_t)text * principals->bands + band];
}

void principals_add(Principals *principals, uint32_t text)
{
    for (size_t band = 0; band < principals->bands; band++) {
        uint32_t *bucket = bucket_of(principals, text, band);
        *older_than(principals, text, band) = *bucket;
        *bucket = text + 1;
    }
}

typedef struct {
    uint32_t *texts;
    unsigned agreements[CANDIDATES_MOST];
    size_t count;
} Best;

static void consider(Best *best, uint32_t text, unsigned agreement)
{
    size_t place = 0;
    for (; place < best->count && best->agreements[place] >= agreement; place++)
        if (best->texts[place] == text)
            return;
    if (place == CANDIDATES_MOST)
        return;
    best->count = MIN(best->count + 1, CANDIDATES_MOST);
    for (size_t i = best->count - 1; i > place; i--) {
        best->texts[i] = best->texts[i - 1];
        best->agreements[i] = best->agreements[i - 1];
    }
    best->texts[place] = text;
    best->agreements[place] = agreement;
}

size_t principals_near(const Principals *principals, uint32_t text,
                       uint32_t candidates[CANDIDATES_MOST])
{
    Best best = {0};
    best.texts = candidates;
    for (size_t band = 0; band < principals->bands; band++) {
        uint32_t next = *bucket_of(principals, text, band);
        for (unsigned looks = 0; next && looks < BUCKET_LOOKS_MOST; looks++) {
            uint32_t other = next - 1;
            unsigned agreement =
                sketch_agreement(&principals->sketches[text], &principals->sketches[other]);
            if (agreement >= principals->agreement_least)
                consider(&best, other, agreement);
            next = *older_than(principals, other, band);
        }
    }
    return best.count;
}

void principals_free(Principals *principals)
{
    g_free(principals->newest);
    g_free(principals->older);
    g_free(principals);
}
