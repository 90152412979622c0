#include "discovery/review/shingles.h"

#include "base/interrupt.h"
#include "discovery/index/words.h"
#include "discovery/search/body_spans.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SHINGLE_WORDS = 5 };

/* Any change to it changes which groups are found. */
static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 29) * UINT64_C(0xd6e8feb86659fd93);
    return value ^ value >> 32;
}

static bool take_word(void *context, const Word *word, G_GNUC_UNUSED GError **error)
{
    Shingles *shingles = context;
    shingles->too_long = shingles->count == SHINGLED_WORDS_MOST;
    if (shingles->too_long)
        return true;
    if (shingles->count == shingles->room) {
        shingles->room = MAX(2 * shingles->room, 1024);
        shingles->hashes = g_renew(uint64_t, shingles->hashes, shingles->room);
    }
    shingles->hashes[shingles->count++] = XXH3_64bits(word->text.data, word->text.size);
    return true;
}

/* Fewer words than a run make one shingle. */
static void join_words(Shingles *shingles)
{
    size_t run = MIN(shingles->count, SHINGLE_WORDS);
    shingles->count = run && !shingles->too_long ? shingles->count - run + 1 : 0;
    for (size_t i = 0; i < shingles->count; i++) {
        uint64_t sum = 0;
        for (size_t j = 0; j < run; j++)
            sum = sum * UINT64_C(0x100000001b3) + shingles->hashes[i + j];
        shingles->hashes[i] = scramble(sum);
    }
}

typedef struct {
    Shingles *shingles;
    Words *words;
    const GArray *spans;
    unsigned next_span;
    uint64_t offset;
} Cutting;

static bool take_text(void *context, Slice text, GError **error)
{
    Cutting *cutting = context;
    if (cutting->shingles->too_long || !cutting->spans)
        return interrupt_check(error) &&
               (cutting->shingles->too_long || words_write(cutting->words, text, error));
    uint64_t start = cutting->offset, end = cutting->offset += text.size;
    for (; cutting->next_span < cutting->spans->len; cutting->next_span++) {
        BodySpan span = g_array_index(cutting->spans, BodySpan, cutting->next_span);
        uint64_t from = MAX(start, cutting->next_span ? span.start : 0), to = MIN(end, span.end);
        if (from < to &&
            !words_write(cutting->words, slice_of(text.data + (from - start), to - from), error))
            return false;
        if (span.end > end)
            break;
    }
    return interrupt_check(error);
}

bool shingles_read(Shingles *shingles, Store *store, Slice address, const GArray *spans,
                   GError **error)
{
    shingles->count = 0;
    shingles->too_long = false;
    g_autoptr(Words) words = words_new(WORDS_PLAIN, NULL, take_word, shingles);
    Cutting cutting = {shingles, words, .spans = spans};
    if (!store_read(store, address, (Sink){take_text, &cutting}, error) ||
        !words_finish(words, error))
        return false;
    join_words(shingles);
    return true;
}

/* A hash table whose entries say in their lowest bits which texts have them. */
typedef struct {
    uint64_t *entries;
    size_t mask;
    size_t either, both;
} Tally;

enum { IN_FIRST = 1, IN_SECOND = 2, IN_BOTH = 3 };

static void tally_add(Tally *tally, const Shingles *shingles, uint64_t side)
{
    for (size_t i = 0; i < shingles->count; i++) {
        uint64_t hash = shingles->hashes[i];
        size_t at = (size_t)(hash >> 2) & tally->mask;
        while (tally->entries[at] && (tally->entries[at] | IN_BOTH) != (hash | IN_BOTH))
            at = (at + 1) & tally->mask;
        uint64_t before = tally->entries[at] & IN_BOTH;
        tally->either += !before;
        tally->both += before && !(before & side);
        tally->entries[at] = (hash & ~(uint64_t)IN_BOTH) | before | side;
    }
}

static Tally tally_of(const Shingles *a, const Shingles *b)
{
    size_t size = (size_t)1 << g_bit_storage((a->count + b->count) * 3 / 2);
    g_autofree uint64_t *entries = g_new0(uint64_t, size);
    Tally tally = {entries, .mask = size - 1};
    tally_add(&tally, a, IN_FIRST);
    tally_add(&tally, b, IN_SECOND);
    return (Tally){.either = tally.either, .both = tally.both};
}

size_t shingles_distinct(const Shingles *shingles)
{
    return tally_of(shingles, &(Shingles){0}).either;
}

unsigned shingles_percent(const Shingles *a, const Shingles *b)
{
    Tally tally = tally_of(a, b);
    return tally.either ? (unsigned)(100 * tally.both / tally.either) : 0;
}

/* One hash deals the shingles into bins. A bin that gets none takes a hash of its own of all. */
Sketch shingles_sketch(const Shingles *shingles)
{
    uint64_t least[SKETCH_SIZE];
    memset(least, 0xff, sizeof least);
    for (size_t i = 0; i < shingles->count; i++) {
        uint64_t *bin = &least[shingles->hashes[i] % SKETCH_SIZE];
        *bin = MIN(*bin, shingles->hashes[i]);
    }
    Sketch sketch;
    for (size_t bin = 0; bin < SKETCH_SIZE; bin++) {
        size_t count = least[bin] == UINT64_MAX ? shingles->count : 0;
        uint64_t seed = scramble(bin + 1);
        for (size_t i = 0; i < count; i++) {
            uint64_t hash = scramble(shingles->hashes[i] ^ seed);
            least[bin] = MIN(least[bin], hash);
        }
        sketch.bytes[bin] = (uint8_t)(least[bin] / SKETCH_SIZE);
    }
    return sketch;
}

unsigned sketch_agreement(const Sketch *a, const Sketch *b)
{
    uint8_t same = 0;
    for (size_t i = 0; i < SKETCH_SIZE; i++)
        same = (uint8_t)(same + (a->bytes[i] == b->bytes[i]));
    return same;
}

void shingles_clear(Shingles *shingles)
{
    g_free(shingles->hashes);
}
