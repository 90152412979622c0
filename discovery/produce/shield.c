#include "discovery/produce/shield.h"

#include "archive/catalog/acts.h"
#include "archive/delivery.h"
#include "base/fault.h"
#include "base/name.h"
#include "base/numbermap.h"
#include "discovery/search/copies.h"
#include "discovery/search/tags.h"

typedef struct {
    GArray *slots;
    uint64_t mark;
} Kin;

struct Shield {
    Searcher *searcher;
    const Roster *roster;
    NumberMap *first_child, *next_sibling; /* by slot: 1 more than that slot */
    ItemSet *withheld, *shielded, *enclosing;
    ItemSet *copies_withheld;    /* the first of each such group */
    GHashTable *spread;          /* see note_spread */
    GHashTable *grounds, *marks; /* by slot: a Ground; an array of Redaction */
    GHashTable *kin;             /* by the slot of a family's head */
    GHashTable *replaced;        /* by record: the number of a marked item that is superseded */
    Redactions *redactions;
    GStringChunk *strings;
};

#define KEY(number) GSIZE_TO_POINTER(number)

/* A member of a family that came as separate documents may have only the head to go by. */
static uint32_t holder_of(const Roster *roster, uint32_t slot)
{
    const RosterItem *item = &roster->items[slot];
    return item->parent != SLOT_NONE || item->head == slot ? item->parent : item->head;
}

static void link_children(Shield *shield)
{
    const Roster *roster = shield->roster;
    shield->first_child = numbermap_new();
    shield->next_sibling = numbermap_new();
    for (size_t rank = roster->count; rank--;) {
        uint32_t slot = roster->by_id[rank], holder = holder_of(roster, slot);
        if (holder == SLOT_NONE)
            continue;
        uint32_t sibling = numbermap_get(shield->first_child, holder);
        if (sibling)
            numbermap_put(shield->next_sibling, slot, sibling);
        numbermap_put(shield->first_child, holder, slot + 1);
    }
}

bool hit_is_mail(const Hit *hit)
{
    return item_is_message(hit->item) || (!hit->id.item && is_delivered(hit->record->space) &&
                                          (record_property(hit->record, PROPERTY_STATED "from") ||
                                           record_property(hit->record, PROPERTY_STATED "to")));
}

typedef struct {
    bool message, mail;
    bool body; /* it is in a message, and is more of that message than an attachment to it */
} Nature;

static bool read_nature(void *nature, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    static const char *const wrappers[] = {"winmail.dat", "smime.p7m", "message.rpmsg", NULL};
    const Item *item = hit->item;
    g_autofree char *name = g_ascii_strdown(item->name, -1);
    bool unnamed = g_str_has_prefix(name, "attachment-");
    *(Nature *)nature =
        (Nature){item_is_message(item), hit_is_mail(hit),
                 item->number && (g_strv_contains(wrappers, name) ||
                                  g_str_equal(item->type, "application/vnd.ms-tnef") ||
                                  (unnamed && (g_str_has_prefix(item->type, "text/") ||
                                               g_str_has_prefix(item->type, "image/"))))};
    return true;
}

static void set_ground(Shield *shield, uint32_t slot, Ground ground)
{
    const Ground *own = shield_ground(shield, slot);
    itemset_add(shield->shielded, slot);
    if (!own || !itemset_has(shield->withheld, slot) ||
        (!ground.by_descent && (own->by_descent || (ground.origin == slot && own->origin != slot))))
        g_hash_table_insert(shield->grounds, KEY(slot), g_memdup2(&ground, sizeof ground));
}

static void withhold(Shield *shield, uint32_t slot, Ground ground)
{
    set_ground(shield, slot, ground);
    itemset_add(shield->withheld, slot);
}

static void withhold_below(Shield *shield, uint32_t slot, Ground ground)
{
    for (uint32_t child = shield_first_child(shield, slot); child != SLOT_NONE;
         child = shield_next_sibling(shield, child)) {
        withhold(shield, child, ground);
        withhold_below(shield, child, ground);
    }
}

/* False if those copies have that pattern already, for that reason. Both are kept only once. */
static bool note_spread(Shield *shield, uint32_t first, const Redaction *redaction)
{
    return !redaction->regex ||
           g_hash_table_add(shield->spread,
                            g_strdup_printf("%u %p %p", first, (const void *)redaction->is.pattern,
                                            (const void *)redaction->is.reason));
}

static void add_redaction(Shield *shield, uint32_t slot, Ground ground, Redaction *redaction)
{
    GPtrArray *own = g_hash_table_lookup(shield->marks, KEY(slot));
    if (!own)
        g_hash_table_insert(shield->marks, KEY(slot), own = g_ptr_array_new());
    g_ptr_array_add(own, redaction);
    if (!shield_ground(shield, slot))
        set_ground(shield, slot, ground);
}

/*
 * A message's attachments are documents of their own. What is in any other item is part of it, as
 * its pictures and earlier revisions are. Copies of such parts, such as a logo, are not touched.
 */
static bool cover_one(Shield *shield, uint32_t slot, Ground ground, Redaction *redaction,
                      GError **error)
{
    Nature own = {0};
    Ground inherited = {ground.basis, NULL, ground.origin, true};
    if (redaction)
        add_redaction(shield, slot, ground, redaction);
    else
        withhold(shield, slot, ground);
    if (shield_first_child(shield, slot) != SLOT_NONE &&
        !searcher_visit(shield->searcher, slot, read_nature, &own, error))
        return false;
    for (uint32_t child = shield_first_child(shield, slot); child != SLOT_NONE;
         child = shield_next_sibling(shield, child)) {
        Nature its = {0};
        if (own.message && !searcher_visit(shield->searcher, child, read_nature, &its, error))
            return false;
        if (own.message ? !its.body : own.mail && !shield->roster->items[child].number)
            continue;
        if (!its.message) {
            withhold(shield, child, inherited);
            withhold_below(shield, child, inherited);
        } else if (!cover_one(shield, child, redaction ? ground : inherited, redaction, error)) {
            return false;
        }
    }
    return true;
}

static bool cover(Shield *shield, ItemId id, Ground ground, Redaction *redaction, GError **error)
{
    const Roster *roster = shield->roster;
    ground.origin = roster_slot(roster, id.record, id.number);
    if (ground.origin == SLOT_NONE) {
        g_hash_table_insert(shield->replaced, KEY(id.record), KEY(id.number));
        return true;
    }
    const Copies *copies = copies_of(shield->searcher, error);
    if (!copies)
        return false;
    /* Each of very many copies may have the same mark. */
    uint32_t first = copies_first(copies, ground.origin);
    if (redaction && !note_spread(shield, first, redaction))
        return true;
    if (!redaction && itemset_has(shield->copies_withheld, first)) {
        withhold(shield, ground.origin, ground);
        return true;
    }
    if (!redaction)
        itemset_add(shield->copies_withheld, first);
    for (uint32_t slot = first; slot != SLOT_NONE; slot = copies_next(copies, slot)) {
        if (!cover_one(shield, slot, ground, redaction, error))
            return false;
        for (uint32_t up = holder_of(roster, slot); up != SLOT_NONE; up = holder_of(roster, up))
            itemset_add(shield->enclosing, up);
    }
    return true;
}

static const char *keep(Shield *shield, const char *text)
{
    return text ? g_string_chunk_insert_const(shield->strings, text) : NULL;
}

/* As "Attorney-client" for the tag "Privileged: Attorney-client". */
static const char *basis_of(Shield *shield, const char *tag)
{
    g_autofree char *rest = g_strdup(strchr(tag, ':') ? strchr(tag, ':') + 1 : "");
    return keep(shield, *g_strstrip(rest) ? rest : tag);
}

/* Labels go newest first, so that an item's last note describes it. */
static bool cover_tagged(Shield *shield, uint64_t matter, const Profile *profile, GError **error)
{
    g_autoptr(Tags) tags = tags_load(searcher_catalog(shield->searcher), matter, NULL, error);
    for (unsigned i = 0; tags && i < tags->all->len; i++) {
        Tag *tag = tags->all->pdata[i];
        if (!profile_withholds(profile, tag->key))
            continue;
        if (!tags_read(tags, tag, error))
            return false;
        for (unsigned k = tag_labels(tag)->len; k--;) {
            const Label *label = &g_array_index(tag_labels(tag), Label, k);
            Ground ground = {basis_of(shield, tag->name),
                             .description = keep(shield, label_deed(tag, label)->note)};
            if (!cover(shield, (ItemId){label->record, label->number}, ground, NULL, error))
                return false;
        }
    }
    return tags;
}

typedef struct {
    GTree *by_id;
    GStringChunk *strings;
} Clawing;

static int compare_ids(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return item_id_compare(*(const ItemId *)a, *(const ItemId *)b);
}

static bool take_clawback(void *context, const Event *event, G_GNUC_UNUSED GError **error)
{
    Clawing *clawing = context;
    ClawbackDetail is = event->as.clawback;
    for (ItemId id = {0}; idset_take(&is.ids, &id);)
        if (is.lifted)
            g_tree_remove(clawing->by_id, &id);
        else
            g_tree_insert(clawing->by_id, g_memdup2(&id, sizeof id),
                          g_string_chunk_insert_const(clawing->strings, is.reason));
    return true;
}

GArray *clawed_load(Catalog *catalog, GStringChunk *strings, GError **error)
{
    g_autoptr(GTree) by_id = g_tree_new_full(compare_ids, NULL, g_free, NULL);
    if (!catalog_each_act(catalog, ACTION_CLAWED_BACK, take_clawback, &(Clawing){by_id, strings},
                          error))
        return NULL;
    GArray *all = g_array_new(false, false, sizeof(Clawed));
    for (GTreeNode *node = g_tree_node_first(by_id); node; node = g_tree_node_next(node)) {
        Clawed clawed = {*(const ItemId *)g_tree_node_key(node), g_tree_node_value(node)};
        g_array_append_val(all, clawed);
    }
    return all;
}

static bool cover_all(Shield *shield, uint64_t matter, const Profile *profile, GError **error)
{
    Catalog *catalog = searcher_catalog(shield->searcher);
    g_autoptr(GArray) clawed = clawed_load(catalog, shield->strings, error);
    if (!clawed || !(shield->redactions = redactions_load(catalog, matter, error)) ||
        (matter && !cover_tagged(shield, matter, profile, error)) ||
        !cover_tagged(shield, 0, profile, error))
        return false;
    for (unsigned i = 0; i < clawed->len; i++) {
        const Clawed *each = &g_array_index(clawed, Clawed, i);
        if (!cover(shield, each->id, (Ground){.basis = each->reason}, NULL, error))
            return false;
    }
    for (unsigned i = 0; i < shield->redactions->all->len; i++) {
        Redaction *each = shield->redactions->all->pdata[i];
        if (!cover(shield, each->id, (Ground){.basis = each->is.reason}, each, error))
            return false;
    }
    return true;
}

bool shield_has_box(const Shield *shield, uint32_t slot)
{
    const GPtrArray *own = shield_redactions(shield, slot);
    for (unsigned i = 0; own && i < own->len; i++)
        if (((const Redaction *)own->pdata[i])->is.page)
            return true;
    return false;
}

static void free_kin(void *pointer)
{
    g_array_unref(((Kin *)pointer)->slots);
    g_free(pointer);
}

static void gather_kin(Shield *shield)
{
    itemset_for_each (slot, shield->shielded) {
        const RosterItem *item = &shield->roster->items[slot];
        const GPtrArray *own = shield_redactions(shield, slot);
        Kin *kin = g_hash_table_lookup(shield->kin, KEY(item->head));
        if (!kin) {
            kin = g_memdup2(&(Kin){g_array_new(false, false, sizeof slot), 0}, sizeof *kin);
            g_hash_table_insert(shield->kin, KEY(item->head), kin);
        }
        /* A box is drawn on the true page, which would show what the item encloses. */
        if (shield_has_box(shield, slot) && shield_encloses(shield, slot))
            itemset_add(shield->withheld, slot);
        g_array_append_val(kin->slots, slot);
        uint64_t facts[] = {item->record, item->number, shield_treatment(shield, slot), 0};
        for (unsigned i = 0; i <= (own ? own->len : 0); i++) {
            facts[3] = i ? ((const Redaction *)own->pdata[i - 1])->stamp.entry : 0;
            kin->mark += digest_number(slice_of(facts, sizeof facts));
        }
        kin->mark += digest_number(slice_of_text(shield_ground(shield, slot)->basis));
    }
}

Shield *shield_make(Searcher *searcher, uint64_t matter, const Profile *profile, GError **error)
{
    const Roster *roster = searcher_roster(searcher, error);
    if (!roster)
        return NULL;
    uint32_t bound = roster->exceptions->bound;
    g_autoptr(Shield) shield = g_new(Shield, 1);
    *shield = (Shield){
        searcher,
        roster,
        .withheld = itemset_new(bound),
        .shielded = itemset_new(bound),
        .enclosing = itemset_new(bound),
        .copies_withheld = itemset_new(bound),
        .spread = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .grounds = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .marks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .kin = g_hash_table_new_full(NULL, NULL, NULL, free_kin),
        .replaced = g_hash_table_new(NULL, NULL),
        .strings = g_string_chunk_new(4096)};
    link_children(shield);
    if (profile && !cover_all(shield, matter, profile, error))
        return NULL;
    gather_kin(shield);
    return g_steal_pointer(&shield);
}

Treatment shield_treatment(const Shield *shield, uint32_t slot)
{
    if (itemset_has(shield->shielded, slot))
        return itemset_has(shield->withheld, slot) ? TREATMENT_WITHHELD : TREATMENT_REDACTED;
    return shield_encloses(shield, slot) ? TREATMENT_ENCLOSING : TREATMENT_CLEAR;
}

bool shield_encloses(const Shield *shield, uint32_t slot)
{
    return itemset_has(shield->enclosing, slot);
}

ItemSet *shield_reach(Searcher *searcher, const ItemSet *items, GError **error)
{
    g_autoptr(Shield) shield = shield_make(searcher, 0, NULL, error);
    if (!shield)
        return NULL;
    itemset_for_each (slot, items) {
        const RosterItem *item = &shield->roster->items[slot];
        if (!cover(shield, (ItemId){item->record, item->number}, (Ground){0}, NULL, error))
            return NULL;
    }
    itemset_unite(shield->withheld, shield->enclosing);
    return g_steal_pointer(&shield->withheld);
}

const Ground *shield_ground(const Shield *shield, uint32_t slot)
{
    return g_hash_table_lookup(shield->grounds, KEY(slot));
}

const GPtrArray *shield_redactions(const Shield *shield, uint32_t slot)
{
    return g_hash_table_lookup(shield->marks, KEY(slot));
}

const ItemSet *shield_items(const Shield *shield)
{
    return shield->shielded;
}

bool shield_check_record(const Shield *shield, Id id, GError **error)
{
    void *number = NULL;
    if (!g_hash_table_lookup_extended(shield->replaced, KEY(id.entry), NULL, &number))
        return true;
    id.item = GPOINTER_TO_SIZE(number);
    return fail(error, FAULT_REFUSED,
                "%s is privileged, redacted or clawed back, and a later reading has replaced it; "
                "mark what took its place, and take the mark off it",
                id_text(id).text);
}

uint32_t shield_first_child(const Shield *shield, uint32_t slot)
{
    G_STATIC_ASSERT(SLOT_NONE == UINT32_MAX);
    return numbermap_get(shield->first_child, slot) - 1;
}

uint32_t shield_next_sibling(const Shield *shield, uint32_t slot)
{
    return numbermap_get(shield->next_sibling, slot) - 1;
}

static const Kin *kin_of(const Shield *shield, uint32_t slot)
{
    return g_hash_table_lookup(shield->kin, KEY(shield->roster->items[slot].head));
}

const GArray *shield_kin(const Shield *shield, uint32_t slot)
{
    return kin_of(shield, slot) ? kin_of(shield, slot)->slots : NULL;
}

uint64_t shield_mark(const Shield *shield, uint32_t slot)
{
    return ((kin_of(shield, slot) ? kin_of(shield, slot)->mark : 0) +
            shield_treatment(shield, slot)) &
           INT64_MAX;
}

uint64_t shield_whole_mark(const Shield *shield)
{
    uint64_t mark = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, shield->kin);
    for (void *kin; g_hash_table_iter_next(&each, NULL, &kin);)
        mark += ((const Kin *)kin)->mark;
    return mark;
}

void shield_free(Shield *shield)
{
    void *plain[] = {shield->withheld, shield->shielded, shield->enclosing,
                     shield->copies_withheld};
    GHashTable *tables[] = {shield->grounds, shield->marks, shield->kin, shield->replaced,
                            shield->spread};
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        g_free(plain[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    numbermap_free(shield->first_child);
    numbermap_free(shield->next_sibling);
    g_clear_pointer(&shield->redactions, redactions_free);
    g_string_chunk_free(shield->strings);
    g_free(shield);
}
