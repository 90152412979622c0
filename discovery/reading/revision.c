#include "discovery/reading/revision.h"

#include "discovery/worker/reading.h"

struct Revision {
    Findings *findings;
    Archive *archive;
    const Outline *outline;
    Event event, child_event;
    ItemDetail old;
    GHashTable *unmatched; /* an old child's OutlineItem, by its key; not the attached copies */
};

Revision *revision_new(Findings *findings, Archive *archive, uint64_t number, GError **error)
{
    g_autoptr(Revision) revision = g_new0(Revision, 1);
    const Outline *outline = findings->assignment->outline;
    revision->findings = findings;
    revision->archive = archive;
    revision->outline = outline;
    revision->unmatched = g_hash_table_new(g_int64_hash, g_int64_equal);
    OutlineItem *items = outline->items;
    for (uint64_t child = items[number].first_child; child; child = items[child].next_sibling)
        if (!items[child].attached)
            g_hash_table_insert(revision->unmatched, &items[child].key, &items[child]);
    return outline_describe(outline, archive, number, &revision->event, &revision->old, error)
               ? g_steal_pointer(&revision)
               : NULL;
}

bool revision_match(Revision *revision, ItemDetail *child, ChildStanding *standing, GError **error)
{
    *standing = CHILD_NEW;
    uint64_t key = outline_key(child);
    const OutlineItem *known = g_hash_table_lookup(revision->unmatched, &key);
    if (!known)
        return true;
    ItemDetail old;
    if (!outline_describe(revision->outline, revision->archive,
                          (uint64_t)(known - revision->outline->items), &revision->child_event,
                          &old, error))
        return false;
    if (g_strcmp0(old.place, child->place) != 0 ||
        !address_same_content(old.content, child->content))
        return true;
    g_hash_table_remove(revision->unmatched, &key);
    child->number = old.number;
    /* Another address may be that of a fresh copy, made because the old one is damaged. */
    bool same = g_strcmp0(old.name, child->name) == 0 && old.listed == child->listed &&
                g_strcmp0(old.charset, child->charset) == 0 &&
                g_strcmp0(old.folder, child->folder) == 0 &&
                (slice_equal(old.content, child->content) ||
                 store_check(revision->archive->store, old.content, NULL));
    *standing = same ? CHILD_SAME : CHILD_CHANGED;
    return true;
}

static bool has_reason(const ItemDetail *item, const char *reason)
{
    return g_strcmp0(item->reason, reason) == 0;
}

/* As when a limit was lowered, or the password that once opened it is not given. */
static bool is_worse(const Revision *revision, const ItemDetail *item, uint64_t text_size)
{
    const ItemDetail *old = &revision->old;
    /* OCR may well replace a long text of nonsense with a shorter one. */
    bool recognised = has_reason(old, REASON_NEEDS_OCR) &&
                      (has_reason(item, REASON_ILLEGIBLE) || has_reason(item, REASON_CORRUPT));
    if (!item->reason || recognised)
        return false;
    uint64_t old_size = address_size(old->text);
    return text_size < old_size || g_hash_table_size(revision->unmatched) > 0 ||
           (!old->reason && text_size == old_size && !has_reason(item, REASON_CORRUPT) &&
            !has_reason(item, REASON_UNSUPPORTED));
}

/* Of the new reading only its children count, and that OCR was tried in vain. */
static void fall_back(const Revision *revision, ItemDetail *item)
{
    const ItemDetail *old = &revision->old;
    bool futile = has_reason(old, REASON_NEEDS_OCR) &&
                  (has_reason(item, REASON_LIMIT) || has_reason(item, REASON_CRASHED));
    ItemDetail tried = *item;
    item_detail_copy_reading(item, old);
    if (futile) {
        item->reason = tried.reason;
        item->message = tried.message;
    }
    item->children += g_hash_table_size(revision->unmatched);
}

static bool supersede_unmatched(Revision *revision, GError **error)
{
    const OutlineItem *items = revision->outline->items;
    for (uint64_t child = items[revision->old.number].first_child; child;
         child = items[child].next_sibling)
        if (g_hash_table_lookup(revision->unmatched, &items[child].key) == &items[child] &&
            !findings_supersede(revision->findings, child, error))
            return false;
    return true;
}

static bool say_the_same(const ItemDetail *a, const ItemDetail *b)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    message_encode(ITEM_MEMBERS, a, first);
    message_encode(ITEM_MEMBERS, b, second);
    return g_string_equal(first, second);
}

bool revision_settle(Revision *revision, ItemDetail *item, const Blob *text, bool *storing,
                     bool *changed, GError **error)
{
    const ItemDetail *old = &revision->old;
    bool sound = old->text.size == 0 || store_check(revision->archive->store, old->text, NULL);
    bool worse = is_worse(revision, item, sound ? text->size : UINT64_MAX);
    bool same_text = sound && address_same_content(old->text, *storing ? digest_slice(&text->sha256)
                                                                       : item->text);
    item->copies = old->copies;
    item->children += old->copies;
    if (worse)
        fall_back(revision, item);
    if (worse || same_text) {
        item->text = old->text;
        *storing = false;
    }
    *changed = *storing || !say_the_same(old, item);
    return worse || supersede_unmatched(revision, error);
}

void revision_free(Revision *revision)
{
    event_clear(&revision->event);
    event_clear(&revision->child_event);
    g_hash_table_unref(revision->unmatched);
    g_free(revision);
}
