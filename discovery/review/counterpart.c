#include "discovery/review/counterpart.h"

#include "base/interrupt.h"

#include <inttypes.h>
#include <xxhash.h>

static bool key_within_parent(Searcher *searcher, uint32_t slot, uint64_t parent, uint64_t *key,
                              GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    Item item;
    ItemDetail detail;
    if (!index_read(searcher_index(searcher), slot, held, &item, error) ||
        !searcher_detail(searcher, &item, &detail, error))
        return false;
    bool message = g_str_has_prefix(item.type, "message/");
    g_autofree char *name =
        g_strdup_printf("%" PRId64 "/%s/%s", message ? item.measures[MEASURE_DATE] : 0,
                        detail.folder ? detail.folder : "", item.name);
    *key = XXH3_64bits_withSeed(name, strlen(name), parent);
    return interrupt_check(error);
}

GArray *counterpart_keys(Searcher *searcher, uint64_t record, GError **error)
{
    const Roster *roster = searcher_roster(searcher, error);
    if (!roster)
        return NULL;
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(Keyed));
    size_t first = roster_rank(roster, record, 0), end = roster_rank(roster, record + 1, 0);
    for (size_t rank = first; rank < end; rank++) {
        Keyed keyed = {0, roster->by_id[rank]};
        uint32_t parent = roster->items[keyed.slot].parent;
        if (parent != SLOT_NONE) {
            size_t above = roster_rank(roster, record, roster->items[parent].number) - first;
            if (!key_within_parent(searcher, keyed.slot, g_array_index(keys, Keyed, above).key,
                                   &keyed.key, error))
                return NULL;
        }
        g_array_append_val(keys, keyed);
    }
    return g_steal_pointer(&keys);
}

static bool read_hash(Searcher *searcher, uint32_t slot, Digest *hash, GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    Item item;
    if (!index_read(searcher_index(searcher), slot, held, &item, error))
        return false;
    *hash = item.sha256;
    return true;
}

bool counterpart_find(Searcher *searcher, uint32_t slot, uint64_t record, uint32_t *found,
                      GError **error)
{
    const Roster *roster = searcher_roster(searcher, error);
    if (!roster)
        return false;
    const RosterItem *item = &roster->items[slot];
    *found = item->number ? SLOT_NONE : roster_slot(roster, record, 0);
    if (item->number == 0)
        return true;
    Digest wanted, hash;
    g_autoptr(GArray) own = counterpart_keys(searcher, item->record, error);
    g_autoptr(GArray) others = own ? counterpart_keys(searcher, record, error) : NULL;
    if (!others || !read_hash(searcher, slot, &wanted, error))
        return false;
    size_t at =
        roster_rank(roster, item->record, item->number) - roster_rank(roster, item->record, 0);
    for (unsigned i = 0; i < others->len; i++) {
        const Keyed *other = &g_array_index(others, Keyed, i);
        if (other->key != g_array_index(own, Keyed, at).key)
            continue;
        if (!read_hash(searcher, other->slot, &hash, error))
            return false;
        if (*found == SLOT_NONE || digest_equal(&hash, &wanted))
            *found = other->slot;
    }
    return true;
}
