#include "discovery/index/inverter.h"

#include "discovery/index/postings.h"

#include <sodium.h>
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOTS = 1024, FIRST_LINK = 8, LAST_LEVEL = 7, OCCURRENCE_MOST = 11 };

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

struct Inverter {
    size_t budget;
    uint8_t *arena;
    uint32_t used;
    Slot *slots;
    size_t slot_count, entry_count;
    GPtrArray *fields; /* names; an entry's `field` is an index here */
    uint32_t place, field, first_place, last_place;
    uint8_t secret[XXH3_SECRET_SIZE_MIN]; /* so that no text can be made to collide */
};

static void reset(Inverter *inverter)
{
    g_free(inverter->slots);
    inverter->slots = g_new0(Slot, FIRST_SLOTS);
    inverter->slot_count = FIRST_SLOTS;
    inverter->entry_count = 0;
    inverter->used = _Alignof(Entry);
}

Inverter *inverter_new(size_t budget)
{
    g_assert(budget <= 1 << 30);
    Inverter *inverter = g_new0(Inverter, 1);
    inverter->budget = budget;
    inverter->arena = g_malloc(budget + 2 * WORD_MOST);
    inverter->fields = g_ptr_array_new_with_free_func(g_free);
    randombytes_buf(inverter->secret, sizeof inverter->secret);
    reset(inverter);
    return inverter;
}

void inverter_select(Inverter *inverter, uint32_t place, const char *field)
{
    inverter->place = place;
    if (!g_ptr_array_find_with_equal_func(inverter->fields, field, g_str_equal, &inverter->field)) {
        inverter->field = inverter->fields->len;
        g_ptr_array_add(inverter->fields, g_strdup(field));
    }
}

size_t inverter_memory(const Inverter *inverter)
{
    /* Sorting takes a key for each word, and as much again for scratch. */
    return inverter->entry_count ? inverter->used + inverter->slot_count * sizeof(Slot) +
                                       inverter->entry_count * 2 * sizeof(SortKey)
                                 : 0;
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
    g_autofree Slot *old = inverter->slots;
    size_t old_count = inverter->slot_count, mask = 2 * old_count - 1;
    inverter->slot_count = mask + 1;
    inverter->slots = g_new0(Slot, mask + 1);
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].entry)
            continue;
        size_t at = old[i].hash & mask;
        while (inverter->slots[at].entry)
            at = (at + 1) & mask;
        inverter->slots[at] = old[i];
    }
}

static Entry *add_entry(Inverter *inverter, Slot *slot, uint32_t hash, Slice text)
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

static Entry *find_entry(Inverter *inverter, Slice text)
{
    uint32_t hash = (uint32_t)XXH3_64bits_withSecret(text.data, text.size, inverter->secret,
                                                     sizeof inverter->secret) +
                    inverter->field * 0x9e3779b1;
    size_t mask = inverter->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        Slot *slot = &inverter->slots[at];
        if (!slot->entry)
            return add_entry(inverter, slot, hash, text);
        Entry *entry = entry_at(inverter, slot->entry);
        if (slot->hash == hash && entry->field == inverter->field &&
            slice_equal(slice_of(entry->text, entry->size), text))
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

bool inverter_add(Inverter *inverter, const Word *word)
{
    Entry *entry = find_entry(inverter, word->text);
    uint8_t spare[OCCURRENCE_MOST];
    bool fits = entry->end - entry->at >= OCCURRENCE_MOST;
    uint8_t *out = fits ? inverter->arena + entry->at : spare;
    size_t size = 0;
    if (entry->place != inverter->place || entry->position == 0) {
        out[0] = 0;
        size = 1 + varint_encode(out + 1, inverter->place - entry->place);
        entry->place = inverter->last_place = inverter->place;
        entry->position = 0;
    }
    /* Two fragments of one long word can be alike. */
    if (word->position > entry->position)
        size += varint_encode(out + size, word->position - entry->position);
    entry->position = word->position;
    if (fits)
        entry->at += (uint32_t)size;
    else
        append_across_links(inverter, entry, slice_of(spare, size));
    return inverter_memory(inverter) < inverter->budget;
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

static SortKey *sorted_keys(Inverter *inverter)
{
    const GPtrArray *fields = inverter->fields;
    g_autofree uint32_t *ranks = g_new0(uint32_t, fields->len);
    for (unsigned i = 0; i < fields->len; i++)
        for (unsigned j = 0; j < fields->len; j++)
            ranks[i] += strcmp(fields->pdata[j], fields->pdata[i]) < 0;

    SortKey *keys = g_new0(SortKey, inverter->entry_count), *next = keys;
    for (size_t i = 0; i < inverter->slot_count; i++) {
        uint32_t offset = inverter->slots[i].entry;
        if (!offset)
            continue;
        const Entry *entry = entry_at(inverter, offset);
        uint64_t prefix = 0;
        memcpy(&prefix, entry->text, MIN(entry->size, sizeof prefix));
        *next++ = (SortKey){GUINT64_FROM_BE(prefix), ranks[entry->field], offset};
    }
    qsort_r(keys, inverter->entry_count, sizeof *keys, compare_keys, inverter);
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

/* Moves a chain's items to `items`, and leaves its positions. */
static void split_chain(GString *chain, GString *items)
{
    Slice rest = slice_of_buffer(chain);
    char *out = chain->str;
    while (rest.size) {
        uint64_t distance = 0;
        rest = slice_from(rest, 1);
        varint_take(&rest, &distance);
        /* The string's own closing zero ends the last item. */
        size_t size = 0;
        for (; rest.data[size]; size++)
            *out++ = (char)rest.data[size];
        postings_put_item(items, (uint32_t)distance, size);
        rest = slice_from(rest, size);
    }
    g_string_truncate(chain, (size_t)(out - chain->str));
}

bool inverter_drain(Inverter *inverter, SegmentWriter *out, Extent *extent, GError **error)
{
    g_autofree SortKey *keys = sorted_keys(inverter);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) items = g_string_new(NULL);
    g_autoptr(GString) chain = g_string_new(NULL);
    for (size_t i = 0; i < inverter->entry_count; i++) {
        const Entry *entry = entry_at(inverter, keys[i].entry);
        key_set(key, inverter->fields->pdata[entry->field], slice_of(entry->text, entry->size));
        copy_chain(inverter, entry, g_string_truncate(chain, 0));
        split_chain(chain, g_string_truncate(items, 0));
        if (!segment_writer_add(out, slice_of_buffer(key), slice_of_buffer(items),
                                slice_of_buffer(chain), error))
            return false;
    }
    extent->first_item = inverter->first_place;
    extent->last_item = inverter->last_place;
    reset(inverter);
    return segment_writer_finish(out, extent, error);
}

void inverter_free(Inverter *inverter)
{
    g_free(inverter->arena);
    g_free(inverter->slots);
    g_ptr_array_unref(inverter->fields);
    g_free(inverter);
}
