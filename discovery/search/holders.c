/* The fields allcustodians and allpaths: who had a copy of an item's family, and where. */
#include "discovery/search/copies.h"

/* The values of large groups, which each of their items asks for. */
typedef struct {
    GHashTable *custodians, *paths; /* from the first copy's slot to a GPtrArray */
} Remembered;

enum { REMEMBERED_FROM = 16 };

static void *start_remembering(G_GNUC_UNUSED Searcher *searcher, G_GNUC_UNUSED GError **error)
{
    Remembered *remembered = g_new(Remembered, 1);
    GDestroyNotify unref = (GDestroyNotify)g_ptr_array_unref;
    *remembered = (Remembered){g_hash_table_new_full(NULL, NULL, NULL, unref),
                               g_hash_table_new_full(NULL, NULL, NULL, unref)};
    return remembered;
}

static void forget(void *data)
{
    Remembered *remembered = data;
    g_hash_table_unref(remembered->custodians);
    g_hash_table_unref(remembered->paths);
    g_free(remembered);
}

static bool add_custodian(void *texts, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    if (hit->custodian)
        g_ptr_array_add(texts, g_strdup(hit->custodian));
    return true;
}

typedef struct {
    Searcher *searcher;
    GString *path;
} Placing;

/* They come from the inside out. */
static bool prepend_place(void *context, const Hit *hit, GError **error)
{
    Placing *placing = context;
    if (hit->item->number == 0) {
        g_string_prepend(placing->path, hit->record->path);
        return true;
    }
    ItemDetail detail;
    if (!searcher_detail(placing->searcher, hit->item, &detail, error))
        return false;
    g_autofree char *place = g_strconcat(" > ", detail.folder ? detail.folder : "",
                                         detail.folder ? "/" : "", hit->item->name, NULL);
    g_string_prepend(placing->path, place);
    return true;
}

static bool add_path(Searcher *searcher, uint32_t slot, GPtrArray *texts, GError **error)
{
    /* A mailbox that is hidden is still where the item was. */
    const Roster *roster = searcher_whole_roster(searcher, NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    for (; slot != SLOT_NONE; slot = roster->items[slot].parent)
        if (!searcher_visit(searcher, slot, prepend_place, &(Placing){searcher, path}, error))
            return false;
    g_ptr_array_add(texts, g_strdup(path->str));
    return true;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In byte order, and each once. */
static GPtrArray *gather(Searcher *searcher, Fact fact, uint32_t first, unsigned *count,
                         GError **error)
{
    const Roster *roster = searcher_roster(searcher, NULL);
    const Copies *copies = copies_of(searcher, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t slot = first; slot != SLOT_NONE && roster_is_head(roster, slot);
         slot = copies_next(copies, slot), ++*count)
        if (fact == FACT_ALL_PATHS ? !add_path(searcher, slot, all, error)
                                   : !searcher_visit(searcher, slot, add_custodian, all, error))
            return NULL;
    g_ptr_array_sort(all, compare_texts);
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < all->len; i++)
        if (i == 0 || !g_str_equal(all->pdata[i - 1], all->pdata[i]))
            g_ptr_array_add(texts, g_strdup(all->pdata[i]));
    return texts;
}

bool holders_read(Scope *scope, const Field *field, const Hit *hit, Value *value, GError **error)
{
    static const Derivation derivation = {start_remembering, .free = forget};
    Searcher *searcher = scope->searcher;
    const Copies *copies = copies_of(searcher, error);
    if (!copies)
        return false;
    const Remembered *remembered = searcher_derive(searcher, &derivation, NULL);
    GHashTable *table = field->fact == FACT_ALL_PATHS ? remembered->paths : remembered->custodians;
    uint32_t first =
        copies_first(copies, searcher_roster(searcher, NULL)->items[hit->item->slot].head);
    GPtrArray *known = g_hash_table_lookup(table, GUINT_TO_POINTER(first));
    unsigned count = 0;
    g_autoptr(GPtrArray) texts =
        known ? g_ptr_array_ref(known) : gather(searcher, field->fact, first, &count, error);
    if (!texts)
        return false;
    if (count >= REMEMBERED_FROM)
        g_hash_table_insert(table, GUINT_TO_POINTER(first), g_ptr_array_ref(texts));
    for (unsigned i = 0; i < texts->len; i++)
        value_add(value, texts->pdata[i]);
    return true;
}

ItemSet *holders_select(Scope *scope, const Condition *condition, const ItemSet *among,
                        GError **error)
{
    const Copies *copies = copies_of(scope->searcher, error);
    if (!copies)
        return NULL;
    const RosterItem *items = searcher_roster(scope->searcher, NULL)->items;
    g_autoptr(ItemSet) firsts = itemset_new(among->bound);
    itemset_for_each (slot, among)
        itemset_add(firsts, copies_first(copies, items[slot].head));
    if (!itemset_replace(&firsts, facts_select_by_item(scope, condition, firsts, error)))
        return NULL;
    ItemSet *found = itemset_new(among->bound);
    itemset_for_each (slot, among)
        if (itemset_has(firsts, copies_first(copies, items[slot].head)))
            itemset_add(found, slot);
    return found;
}
