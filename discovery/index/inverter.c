#include "discovery/index/inverter.h"

#include "discovery/index/postings.h"

#include <sodium.h>
#include <stdlib.h>
#include <sys/mman.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOTS = 1024, FIRST_LINK = 8, LAST_LEVEL = 7, QUEUE_LENGTH = 64, FEW_KEYS = 24 };

/*
 * A word in the arena. Its text is followed by a chain of ever larger links, each ending in the
 * offset of the next. For every item the chain holds a zero byte, the distance from the item
 * before, and the positions as a segment has them, among which no byte is zero.
 */
typedef struct {
    uint32_t place, position; /* of the last occurrence */
    uint32_t at, end;         /* the room left in the last link */
    uint32_t field;
    uint16_t size, level;
    uint8_t text[];
} Entry;

typedef struct {
    uint32_t hash;
    uint32_t entry; /* 0 in a free slot */
} Slot;

typedef struct {
    uint64_t prefix; /* the first bytes, which settle most comparisons without the arena */
    uint32_t field_rank, entry;
} SortKey;

/* A short word that waits while the memory it needs is fetched. */
typedef struct {
    uint64_t text[WORD_READABLE / sizeof(uint64_t)]; /* padded with zeros */
    uint32_t size, hash, position;
    Entry *entry;
} Queued;

struct Inverter {
    size_t budget;
    bool spent; /* kept up wherever memory is taken, so that a queued word need not count it */
    uint8_t *arena;
    uint32_t used;
    Slot *slots;
    size_t slot_count, entry_count;
    GPtrArray *fields; /* names; an entry's `field` is an index here */
    uint32_t place, field, first_place, last_place;
    Queued queue[QUEUE_LENGTH];
    size_t queued;
    uint8_t secret[XXH3_SECRET_SIZE_MIN]; /* so that no text can be made to collide */
};

/* Words are looked up all over the memory, which with small pages costs a second miss each. */
static void *allocate_large(size_t size)
{
    enum { HUGE_PAGE = 2 * 1024 * 1024 };
    if (size < HUGE_PAGE)
        return g_aligned_alloc(1, size, sizeof(uint64_t));
    void *memory = g_aligned_alloc(1, size, HUGE_PAGE);
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static Slot *slots_new(size_t count)
{
    return memset(allocate_large(count * sizeof(Slot)), 0, count * sizeof(Slot));
}

static void reset(Inverter *inverter)
{
    g_aligned_free(inverter->slots);
    inverter->slots = slots_new(FIRST_SLOTS);
    inverter->slot_count = FIRST_SLOTS;
    inverter->entry_count = 0;
    inverter->spent = false;
    inverter->used = _Alignof(Entry);
}

Inverter *inverter_new(size_t budget)
{
    g_assert(budget <= 1 << 30);
    Inverter *inverter = g_new0(Inverter, 1);
    inverter->budget = budget;
    inverter->arena =
        allocate_large(budget + 2 * WORD_MOST + QUEUE_LENGTH * 3 * (FIRST_LINK << LAST_LEVEL));
    inverter->fields = g_ptr_array_new_with_free_func(g_free);
    randombytes_buf(inverter->secret, sizeof inverter->secret);
    reset(inverter);
    return inverter;
}

size_t inverter_memory(const Inverter *inverter)
{
    if (inverter->entry_count == 0)
        return inverter->queued * sizeof(Queued);
    /* Sorting takes a key for each word, and as much again for scratch. */
    return inverter->used + inverter->slot_count * sizeof(Slot) +
           inverter->entry_count * 2 * sizeof(SortKey);
}

static Entry *entry_at(const Inverter *inverter, uint32_t offset)
{
    return (Entry *)(inverter->arena + offset);
}

static uint32_t allocate(Inverter *inverter, size_t size)
{
    uint32_t offset = inverter->used;
    inverter->used += (uint32_t)((size + _Alignof(Entry) - 1) & -_Alignof(Entry));
    return offset;
}

static void grow_slots(Inverter *inverter)
{
    Slot *old = inverter->slots;
    size_t old_count = inverter->slot_count, mask = 2 * old_count - 1;
    inverter->slot_count = mask + 1;
    inverter->slots = slots_new(mask + 1);
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].entry)
            continue;
        size_t at = old[i].hash & mask;
        while (inverter->slots[at].entry)
            at = (at + 1) & mask;
        inverter->slots[at] = old[i];
    }
    g_aligned_free(old);
}

G_GNUC_NO_INLINE static Entry *add_entry(Inverter *inverter, Slot *slot, uint32_t hash, Slice text)
{
    uint32_t offset = allocate(inverter, sizeof(Entry) + text.size + FIRST_LINK + sizeof(uint32_t));
    uint32_t link = offset + (uint32_t)(sizeof(Entry) + text.size);
    Entry *entry = entry_at(inverter, offset);
    *entry = (Entry){.at = link,
                     .end = link + FIRST_LINK,
                     .field = inverter->field,
                     .size = (uint16_t)text.size};
    memcpy(entry->text, text.data, text.size);
    *slot = (Slot){hash, offset};
    if (inverter->entry_count++ == 0)
        inverter->first_place = inverter->place;
    if (inverter->entry_count > inverter->slot_count / 2)
        grow_slots(inverter);
    return entry;
}

static inline uint32_t hash_of(const Inverter *inverter, const void *text, size_t size)
{
    return (uint32_t)XXH3_64bits_withSecret(text, size, inverter->secret, sizeof inverter->secret) +
           inverter->field * 0x9e3779b1;
}

/* Copies a short word and pads it with zeros, with no branch on its size. */
static inline void pad(uint64_t out[2], const uint8_t *text, size_t size)
{
    static const uint8_t ones[2 * WORD_READABLE] = {[0 ... WORD_READABLE - 1] = 0xff};
    uint64_t mask[2];
    memcpy(out, text, WORD_READABLE);
    memcpy(mask, ones + WORD_READABLE - size, WORD_READABLE);
    out[0] &= mask[0];
    out[1] &= mask[1];
}

/* A short `text` is padded. */
static inline bool is_entry_of(const Entry *entry, Slice text)
{
    if (entry->size != text.size)
        return false;
    if (text.size > WORD_READABLE)
        return memcmp(entry->text, text.data, text.size) == 0;
    uint64_t padded[2];
    pad(padded, entry->text, text.size);
    return memcmp(padded, text.data, WORD_READABLE) == 0;
}

static inline Entry *find_entry(Inverter *inverter, Slice text, uint32_t hash)
{
    size_t mask = inverter->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        Slot *slot = &inverter->slots[at];
        if (!slot->entry)
            return add_entry(inverter, slot, hash, text);
        Entry *entry = entry_at(inverter, slot->entry);
        if (slot->hash == hash && entry->field == inverter->field && is_entry_of(entry, text))
            return entry;
    }
}

static uint32_t link_size(unsigned level)
{
    return (uint32_t)FIRST_LINK << MIN(level, LAST_LEVEL);
}

static void append_across_links(Inverter *inverter, Entry *entry, Slice bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (entry->at == entry->end) {
            entry->level = (uint16_t)MIN(entry->level + 1, LAST_LEVEL);
            entry->at = allocate(inverter, link_size(entry->level) + sizeof(uint32_t));
            memcpy(inverter->arena + entry->end, &entry->at, sizeof(uint32_t));
            entry->end = entry->at + link_size(entry->level);
        }
        inverter->arena[entry->at++] = bytes.data[i];
    }
}

G_GNUC_NO_INLINE static void append_occurrence(Inverter *inverter, Entry *entry, bool first,
                                               uint32_t distance, uint32_t step)
{
    uint8_t bytes[1 + 2 * VARINT_MOST] = {0};
    size_t size = first ? 1 + varint_encode(bytes + 1, distance) : 0;
    /* The step is 0 when two fragments of one long word are alike. */
    if (step)
        size += varint_encode(bytes + size, step);
    append_across_links(inverter, entry, slice_of(bytes, size));
}

/* The varint of a value below 2^14, lowest byte first. */
static inline uint64_t short_varint(uint32_t value)
{
    return (value & 0x7f) | (uint32_t)(value > 0x7f) << 7 | value >> 7 << 8;
}

static inline void add_occurrence(Inverter *inverter, Entry *entry, uint32_t position)
{
    uint32_t distance = inverter->place - entry->place;
    uint32_t first = (distance != 0) | (entry->position == 0);
    uint32_t step = position - (entry->position & (first - 1));
    entry->place = inverter->last_place = inverter->place;
    entry->position = position;

    /* The usual case, without the branches that no processor could predict. The last bytes of the
     * eight may fall on the link's own end, which is not yet in use. */
    uint32_t head = (2U + (distance > 0x7f)) & -first;
    if ((distance | step) >> 14 || step == 0 || entry->end - entry->at < 5) {
        append_occurrence(inverter, entry, first, distance, step);
        return;
    }
    uint64_t bytes = GUINT64_TO_LE(short_varint(distance) << 8 | short_varint(step) << 8 * head);
    memcpy(inverter->arena + entry->at, &bytes, sizeof bytes);
    entry->at += head + 1 + (step > 0x7f);
}

/* Each pass asks for the memory that the next needs. Flattened, for the hash's one size. */
__attribute__((flatten)) static void empty_queue(Inverter *inverter)
{
    Queued *const queue = inverter->queue, *const end = queue + inverter->queued;
    for (Queued *word = queue; word < end; word++) {
        word->hash = hash_of(inverter, word->text, sizeof word->text);
        __builtin_prefetch(&inverter->slots[word->hash & (inverter->slot_count - 1)]);
    }
    for (const Queued *word = queue; word < end; word++) {
        const Slot *slot = &inverter->slots[word->hash & (inverter->slot_count - 1)];
        __builtin_prefetch(entry_at(inverter, slot->entry));
        __builtin_prefetch(entry_at(inverter, slot->entry)->text + WORD_READABLE - 1);
    }
    for (Queued *word = queue; word < end; word++) {
        word->entry = find_entry(inverter, slice_of(word->text, word->size), word->hash);
        __builtin_prefetch(inverter->arena + word->entry->at, 1);
    }
    for (const Queued *word = queue; word < end; word++)
        add_occurrence(inverter, word->entry, word->position);
    inverter->queued = 0;
    inverter->spent = inverter_memory(inverter) >= inverter->budget;
}

void inverter_select(Inverter *inverter, uint32_t place, const char *field)
{
    empty_queue(inverter);
    inverter->place = place;
    if (!g_ptr_array_find_with_equal_func(inverter->fields, field, g_str_equal, &inverter->field)) {
        inverter->field = inverter->fields->len;
        g_ptr_array_add(inverter->fields, g_strdup(field));
    }
}

/* It may pass the queue, in which no word is the same. */
G_GNUC_NO_INLINE static void add_long_word(Inverter *inverter, const Word *word)
{
    Slice text = word->text;
    Entry *entry = find_entry(inverter, text, hash_of(inverter, text.data, text.size));
    add_occurrence(inverter, entry, word->position);
    inverter->spent = inverter_memory(inverter) >= inverter->budget;
}

bool inverter_add(Inverter *inverter, const Word *word)
{
    if (word->text.size > WORD_READABLE) {
        add_long_word(inverter, word);
        return !inverter->spent;
    }
    Queued *queued = &inverter->queue[inverter->queued++];
    pad(queued->text, word->text.data, word->text.size);
    queued->size = (uint32_t)word->text.size;
    queued->position = word->position;
    if (inverter->queued == QUEUE_LENGTH)
        empty_queue(inverter);
    return !inverter->spent;
}

static int compare_keys(const void *first, const void *second, void *inverter)
{
    const SortKey *a = first, *b = second;
    if (a->field_rank != b->field_rank)
        return a->field_rank < b->field_rank ? -1 : 1;
    if (a->prefix != b->prefix)
        return a->prefix < b->prefix ? -1 : 1;
    const Entry *x = entry_at(inverter, a->entry), *y = entry_at(inverter, b->entry);
    return key_compare(slice_of(x->text, x->size), slice_of(y->text, y->size));
}

static uint8_t digit_of(const SortKey *key, unsigned place)
{
    return (uint8_t)(place < sizeof key->field_rank
                         ? key->field_rank >> (24 - 8 * place)
                         : key->prefix >> (56 - 8 * (place - sizeof key->field_rank)));
}

/* By one byte after another from `place` on, since a comparison is mispredicted half the time. */
static void sort_keys(Inverter *inverter, SortKey *keys, SortKey *scratch, size_t count,
                      unsigned place)
{
    if (count <= FEW_KEYS) {
        for (size_t i = 1, to; i < count; i++) {
            SortKey key = keys[i];
            for (to = i; to && compare_keys(&key, &keys[to - 1], inverter) < 0; to--)
                keys[to] = keys[to - 1];
            keys[to] = key;
        }
        return;
    }
    if (place == sizeof keys->field_rank + sizeof keys->prefix) {
        qsort_r(keys, count, sizeof *keys, compare_keys, inverter);
        return;
    }
    uint32_t ends[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        ends[digit_of(&keys[i], place) + 1]++;
    for (size_t digit = 1; digit <= UINT8_MAX; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < count; i++)
        scratch[ends[digit_of(&keys[i], place)]++] = keys[i];
    memcpy(keys, scratch, count * sizeof *keys);
    for (size_t digit = 0, start = 0; start < count; start = ends[digit++])
        if (ends[digit] - start > 1)
            sort_keys(inverter, keys + start, scratch, ends[digit] - start, place + 1);
}

static SortKey *sorted_keys(Inverter *inverter)
{
    const GPtrArray *fields = inverter->fields;
    g_autofree uint32_t *ranks = g_new0(uint32_t, fields->len);
    for (unsigned i = 0; i < fields->len; i++)
        for (unsigned j = 0; j < fields->len; j++)
            ranks[i] += strcmp(fields->pdata[j], fields->pdata[i]) < 0;

    /* Only after this pass is the arena read, so that its memory can be asked for ahead. */
    size_t count = 0;
    SortKey *keys = g_new0(SortKey, inverter->entry_count + 1);
    for (size_t i = 0; i < inverter->slot_count; i++) {
        keys[count].entry = inverter->slots[i].entry;
        count += inverter->slots[i].entry != 0;
    }
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(entry_at(inverter, keys[MIN(i + 16, count - 1)].entry)->text);
        const Entry *entry = entry_at(inverter, keys[i].entry);
        uint64_t start[2];
        pad(start, entry->text, MIN(entry->size, WORD_READABLE));
        keys[i] = (SortKey){GUINT64_FROM_BE(start[0]), ranks[entry->field], keys[i].entry};
    }
    g_autofree SortKey *scratch = g_new(SortKey, count);
    sort_keys(inverter, keys, scratch, count, 0);
    return keys;
}

static void copy_chain(const Inverter *inverter, const Entry *entry, GString *out)
{
    uint32_t link = (uint32_t)(entry->text + entry->size - inverter->arena);
    for (unsigned level = 0; link + link_size(level) != entry->end; level++) {
        buffer_append(out, slice_of(inverter->arena + link, link_size(level)));
        memcpy(&link, inverter->arena + link + link_size(level), sizeof link);
    }
    buffer_append(out, slice_of(inverter->arena + link, entry->at - link));
}

/* Copies up to a zero, in steps of eight bytes that may go past it. Gives how many are before it.
 */
static size_t copy_positions(uint8_t *out, const uint8_t *in)
{
    for (size_t size = 0;; size += sizeof(uint64_t)) {
        uint64_t bytes = 0;
        memcpy(&bytes, in + size, sizeof bytes);
        memcpy(out + size, &bytes, sizeof bytes);
        bytes = GUINT64_FROM_LE(bytes);
        uint64_t zeros = (bytes - 0x0101010101010101) & ~bytes & 0x8080808080808080;
        if (zeros)
            return size + (size_t)__builtin_ctzll(zeros) / 8;
    }
}

/* `room` gets both results. An item's listing is at most twice as long as its part of the chain. */
static void split_chain(GString *chain, GString *room, Slice *items, Slice *positions)
{
    size_t size = chain->len;
    buffer_append(chain, slice_of(&(uint64_t){0}, sizeof(uint64_t)));
    if (room->len < 3 * chain->len)
        g_string_set_size(room, 3 * chain->len);
    uint8_t *const first_position = (uint8_t *)room->str, *const first_item =
                                                              first_position + chain->len;
    uint8_t *position = first_position, *item = first_item;
    for (Slice rest = slice_of(chain->str, size); rest.size;) {
        uint64_t distance = 0;
        rest = slice_from(rest, 1);
        varint_take(&rest, &distance);
        size_t copied = copy_positions(position, rest.data);
        position += copied;
        item += postings_encode_item(item, (uint32_t)distance, copied);
        rest = slice_from(rest, copied);
    }
    *items = slice_of(first_item, (size_t)(item - first_item));
    *positions = slice_of(first_position, (size_t)(position - first_position));
}

bool inverter_drain(Inverter *inverter, SegmentWriter *out, Extent *extent, GError **error)
{
    empty_queue(inverter);
    g_autofree SortKey *keys = sorted_keys(inverter);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) room = g_string_new(NULL);
    g_autoptr(GString) chain = g_string_new(NULL);
    for (size_t i = 0; i < inverter->entry_count; i++) {
        const Entry *ahead = entry_at(inverter, keys[MIN(i + 6, inverter->entry_count - 1)].entry);
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead->text + WORD_READABLE);
        const Entry *entry = entry_at(inverter, keys[i].entry);
        key_set(key, inverter->fields->pdata[entry->field], slice_of(entry->text, entry->size));
        copy_chain(inverter, entry, g_string_truncate(chain, 0));
        Slice items, positions;
        split_chain(chain, room, &items, &positions);
        if (!segment_writer_add(out, slice_of_buffer(key), items, positions, error))
            return false;
    }
    extent->first_item = inverter->first_place;
    extent->last_item = inverter->last_place;
    reset(inverter);
    return segment_writer_finish(out, extent, error);
}

void inverter_free(Inverter *inverter)
{
    g_aligned_free(inverter->arena);
    g_aligned_free(inverter->slots);
    g_ptr_array_unref(inverter->fields);
    g_free(inverter);
}
