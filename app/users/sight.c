#include "app/users/sight.h"

#include "app/users/affiliation.h"
#include "app/users/entitlement.h"
#include "base/fault.h"
#include "discovery/search/definitions.h"
#include "discovery/search/scope.h"
#include "discovery/search/visible.h"

struct Sight {
    Searcher *searcher;
    User *user;
    ItemSet *items, *bounds;
};

Confinement sight_discretion(const User *user)
{
    bool all_matters = user->role == ROLE_ADMINISTRATOR || user->role == ROLE_COUNSEL;
    return (Confinement){.matters = all_matters ? NULL : user->matters,
                         .without_casework = user->role >= ROLE_EMPLOYEE};
}

/* `*number` stays 0 for those who may work in any, since a command tells them of a slip. */
static bool find_matter(Catalog *catalog, const User *user, const char *name, uint64_t *number,
                        GError **error)
{
    if (!name || !sight_discretion(user).matters)
        return true;
    g_autoptr(Definitions) definitions = definitions_load(catalog, error);
    if (!definitions)
        return false;
    *number = named_number(definitions_lookup(definitions, ACTION_MATTER_DEFINED, 0, name));
    return (*number && user_knows_matter(user, *number)) ||
           fail(error, FAULT_DENIED, "you have no matter '%s'", name);
}

bool sight_check_matter(Catalog *catalog, const User *user, const char *matter, GError **error)
{
    return find_matter(catalog, user, matter, &(uint64_t){0}, error);
}

static void *new_bounds(G_GNUC_UNUSED Searcher *searcher, G_GNUC_UNUSED GError **error)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static ItemSet *bounds_of(Searcher *searcher, const char *matter, uint64_t number, GError **error)
{
    static const Derivation derivation = {new_bounds, .free = (GDestroyNotify)g_hash_table_unref};
    GHashTable *known = (GHashTable *)searcher_derive(searcher, &derivation, error);
    const ItemSet *bounds = g_hash_table_lookup(known, GSIZE_TO_POINTER(number));
    if (bounds)
        return itemset_copy(bounds);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scope) scope = scope_open(searcher, &(Inquiry){.matter = matter}, &cause);
    if (fault_is(cause, FAULT_REFUSED))
        fault_set(error, FAULT_FAILED, "the scope of the matter '%s' cannot be run; tell counsel",
                  matter);
    else if (cause)
        fail_with(error, &cause);
    if (!scope)
        return NULL;
    g_hash_table_insert(known, GSIZE_TO_POINTER(number), itemset_copy(scope->items));
    return itemset_copy(scope->items);
}

/* A mailbox or a zip hands out all that is in it, so it stays only if nothing in it is hidden. */
static ItemSet *items_of_matter(const Roster *roster, const ItemSet *bounds)
{
    ItemSet *items = roster_families(roster, bounds);
    for (size_t rank = roster->count; rank--;) {
        uint32_t slot = roster->by_id[rank], parent = roster->items[slot].parent;
        if (parent != SLOT_NONE && !itemset_has(items, slot))
            itemset_remove(items, parent);
    }
    return items;
}

static bool find_items(Sight *sight, const char *matter, uint64_t number, GError **error)
{
    Searcher *searcher = sight->searcher;
    const UserDefinition *is = &sight->user->is;
    if (sight->user->role == ROLE_EMPLOYEE) {
        g_autoptr(Persona) persona = persona_new(is->accounts, is->groups);
        return affiliation_add(searcher, persona, error) &&
               (sight->items = entitlement_of(searcher, persona, error));
    }
    if (sight->user->role != ROLE_REVIEWER)
        return (sight->items = itemset_new(index_current(searcher_index(searcher))->bound));
    if (!matter)
        return fail(error, FAULT_DENIED, "a reviewer works in a matter; name one of yours");
    sight->bounds = bounds_of(searcher, matter, number, error);
    const Roster *roster = sight->bounds ? searcher_roster(searcher, error) : NULL;
    return roster && (sight->items = items_of_matter(roster, sight->bounds));
}

Sight *sight_impose(Searcher *searcher, const User *user, const char *matter, GError **error)
{
    g_autoptr(Sight) sight = g_new(Sight, 1);
    *sight = (Sight){searcher_ref(searcher), .user = user_ref(user)};
    Confinement confinement = sight_discretion(user);
    if (!find_matter(searcher_catalog(searcher), user, matter, &confinement.matter, error) ||
        (sight_is_partial(user) && !find_items(sight, matter, confinement.matter, error)))
        return NULL;
    confinement.items = sight->items;
    confinement.bounds = sight->bounds;
    return searcher_confine(searcher, &confinement, error) ? g_steal_pointer(&sight) : NULL;
}

Searcher *sight_searcher(const Sight *sight)
{
    return sight->searcher;
}

void sight_free(Sight *sight)
{
    searcher_confine(sight->searcher, NULL, NULL);
    searcher_free(sight->searcher);
    user_unref(sight->user);
    g_free(sight->items);
    g_free(sight->bounds);
    g_free(sight);
}
