#include "discovery/review/texts.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "discovery/search/body_spans.h"
#include "discovery/search/copies.h"
#include "discovery/worker/reading.h"

#include <stdatomic.h>

enum { THREADS_MOST = 4 };

typedef struct {
    Searcher *searcher;
    Texts *texts;
} Gathering;

static bool note_text(void *context, const Item *item, GError **error)
{
    const Gathering *gathering = context;
    if (item->container || g_strcmp0(item->reason, REASON_DAMAGED) == 0)
        return true;
    ItemDetail detail;
    if (!searcher_detail(gathering->searcher, item, &detail, error))
        return false;
    if (address_size(detail.text) == 0)
        return true;
    TextItem text = {item->slot, (uint32_t)detail.text.size,
                     g_string_chunk_insert_len(gathering->texts->addresses,
                                               (const char *)detail.text.data,
                                               (gssize)detail.text.size),
                     item_is_message(item) && !item->reason ? body_spans(detail.properties) : NULL};
    g_array_append_val(gathering->texts->items, text);
    return interrupt_check(error);
}

static void clear_item(void *item)
{
    g_clear_pointer(&((TextItem *)item)->spans, g_array_unref);
}

/* An address starts with the hash of the text. */
static int compare_texts(const TextItem *a, const TextItem *b)
{
    return memcmp(a->address, b->address, DIGEST_SIZE);
}

static int compare_items(const void *first, const void *second, void *roster)
{
    const TextItem *a = first, *b = second;
    int order = compare_texts(a, b);
    return order ? order : roster_compare(roster, a->slot, b->slot);
}

Texts *texts_gather(Searcher *searcher, const ItemSet *items, GError **error)
{
    g_autoptr(Texts) texts = g_new(Texts, 1);
    *texts = (Texts){.archive = catalog_archive(searcher_catalog(searcher)),
                     .items = g_array_new(false, false, sizeof(TextItem)),
                     .starts = g_array_new(false, false, sizeof(uint32_t)),
                     .addresses = g_string_chunk_new(64 * 1024)};
    g_array_set_clear_func(texts->items, clear_item);
    const Roster *roster = searcher_roster(searcher, error);
    if (!roster || !index_each(searcher_index(searcher), items, note_text,
                               &(Gathering){searcher, texts}, error))
        return NULL;
    g_array_sort_with_data(texts->items, compare_items, (void *)roster);
    const TextItem *all = (const TextItem *)texts->items->data;
    for (uint32_t i = 0; i <= texts->items->len; i++)
        if (i == 0 || i == texts->items->len || compare_texts(&all[i - 1], &all[i]) != 0)
            g_array_append_val(texts->starts, i);
    texts->count = texts->starts->len - 1;
    return g_steal_pointer(&texts);
}

const TextItem *texts_items(const Texts *texts, uint32_t text, uint32_t *count)
{
    const uint32_t *start = &g_array_index(texts->starts, uint32_t, text);
    *count = start[1] - start[0];
    return &g_array_index(texts->items, TextItem, *start);
}

static Slice address_of(const Texts *texts, uint32_t text)
{
    const TextItem *item = texts_items(texts, text, &(uint32_t){0});
    return slice_of(item->address, item->address_size);
}

static bool read_from(const Texts *texts, Store *store, uint32_t text, Shingles *shingles,
                      GError **error)
{
    return shingles_read(shingles, store, address_of(texts, text),
                         texts_items(texts, text, &(uint32_t){0})->spans, error);
}

bool texts_read(const Texts *texts, uint32_t text, Shingles *shingles, GError **error)
{
    return read_from(texts, texts->archive->store, text, shingles, error);
}

typedef struct {
    const Texts *texts;
    uint32_t *order; /* of the texts as they are stored */
    uint64_t bytes_least;
    TextFunc *each;
    void *context;
    _Atomic uint32_t next;
    _Atomic bool failed;
    GError *error; /* the first */
} Pass;

static void *take_texts(void *data)
{
    Pass *pass = data;
    const Texts *texts = pass->texts;
    Store *store = store_new(texts->archive->volumes, texts->archive->keys);
    g_auto(Shingles) shingles = {0};
    g_autoptr(GError) error = NULL;
    for (uint32_t turn; !pass->failed && (turn = pass->next++) < texts->count;) {
        uint32_t text = pass->order[turn];
        if (address_size(address_of(texts, text)) < pass->bytes_least)
            continue;
        if (read_from(texts, store, text, &shingles, &error))
            pass->each(pass->context, text, &shingles);
        else if (!atomic_exchange(&pass->failed, true))
            pass->error = g_steal_pointer(&error);
    }
    store_free(store);
    return NULL;
}

static int compare_places(const void *first, const void *second, void *texts)
{
    uint32_t a = texts_items(texts, *(const uint32_t *)first, &(uint32_t){0})->slot;
    uint32_t b = texts_items(texts, *(const uint32_t *)second, &(uint32_t){0})->slot;
    return (a > b) - (a < b);
}

bool texts_each(const Texts *texts, uint64_t bytes_least, TextFunc *each, void *context,
                GError **error)
{
    g_autofree uint32_t *order = g_new(uint32_t, texts->count + 1);
    for (uint32_t i = 0; i < texts->count; i++)
        order[i] = i;
    qsort_r(order, texts->count, sizeof *order, compare_places, (void *)texts);
    Pass pass = {texts, order, bytes_least, each, .context = context};
    GThread *helpers[THREADS_MOST - 1];
    unsigned count = 0, wanted = MIN(g_get_num_processors(), THREADS_MOST) - 1;
    while (count < wanted && (helpers[count] = g_thread_try_new("texts", take_texts, &pass, NULL)))
        count++;
    take_texts(&pass);
    while (count)
        g_thread_join(helpers[--count]);
    return !pass.failed || fail_with(error, &pass.error);
}

void texts_free(Texts *texts)
{
    g_array_unref(texts->items);
    g_array_unref(texts->starts);
    g_string_chunk_free(texts->addresses);
    g_free(texts);
}
