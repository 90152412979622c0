#include "discovery/reading/fresh_texts.h"

#include "base/digest_table.h"

/* When it is full the newest are turned away, since the indexer wants the oldest first. */
enum { HELD_MOST = 24 * 1000 * 1000, TEXT_OVERHEAD = 100 };

typedef struct {
    Digest sha256;
    size_t size;
    uint8_t bytes[];
} Text;

struct FreshTexts {
    GMutex mutex;
    GHashTable *all; /* of Text, each its own key */
    size_t held;
};

FreshTexts *fresh_texts_new(void)
{
    FreshTexts *texts = g_new0(FreshTexts, 1);
    g_mutex_init(&texts->mutex);
    texts->all = digest_table_new(g_free, NULL);
    return texts;
}

void fresh_texts_offer(FreshTexts *texts, Slice address, const Spool *text)
{
    if (!texts || spool_fd(text) >= 0)
        return;
    Slice bytes = spool_memory(text);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&texts->mutex);
    if (texts->held + bytes.size > HELD_MOST || g_hash_table_contains(texts->all, address.data))
        return;
    Text *copy = g_malloc(sizeof *copy + bytes.size);
    memcpy(&copy->sha256, address.data, DIGEST_SIZE);
    copy->size = bytes.size;
    memcpy(copy->bytes, bytes.data, bytes.size);
    g_hash_table_add(texts->all, copy);
    texts->held += TEXT_OVERHEAD + bytes.size;
}

bool fresh_texts_take(FreshTexts *texts, Slice address, GString *out)
{
    if (!texts)
        return false;
    g_autofree Text *text = NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&texts->mutex);
    if (!g_hash_table_steal_extended(texts->all, address.data, (void **)&text, NULL))
        return false;
    texts->held -= TEXT_OVERHEAD + text->size;
    buffer_append(g_string_truncate(out, 0), slice_of(text->bytes, text->size));
    return true;
}

void fresh_texts_free(FreshTexts *texts)
{
    g_hash_table_unref(texts->all);
    g_mutex_clear(&texts->mutex);
    g_free(texts);
}
