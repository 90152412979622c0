#include "discovery/search/matter_facts.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "base/size.h"
#include "discovery/search/casework.h"

ItemSet *select_named(Scope *scope, const Condition *condition, const ItemSet *among,
                      GError **error)
{
    static const Action actions[] = {[FACT_MATTER] = ACTION_MATTER_DEFINED,
                                     [FACT_SCOPE] = ACTION_SCOPE_DEFINED,
                                     [FACT_SEARCH] = ACTION_SEARCH_DEFINED};
    Action action = actions[condition->field->fact];
    const Named *named = casework_find(scope, action, condition->whole, error);
    const Named *matter = casework_matter(scope);
    if (named && action == ACTION_MATTER_DEFINED && matter && named != matter) {
        fault_set(error, FAULT_REFUSED,
                  "one matter cannot look into another; make an archive-wide scope for both");
        return NULL;
    }
    const ItemSet *items = named ? casework_items(scope, named, error) : NULL;
    if (!items)
        return NULL;
    ItemSet *found = itemset_copy(items);
    itemset_intersect(found, among);
    return found;
}

/* `tag` means those of `matter`, and `archivetag` never does. */
static const Named *matter_of(const Field *field, const Named *matter)
{
    return g_str_equal(field->name, "archivetag") ? NULL : matter;
}

static bool warn_of_unused(Scope *scope, const Named *matter, const char *name, GError **error)
{
    const Tags *wide = casework_tags(scope, NULL, error);
    const Tags *tags = wide ? casework_tags(scope, matter, error) : NULL;
    if (!tags)
        return false;
    g_autoptr(GError) refusal = NULL;
    tags_refuse(tags, name, &refusal);
    if (matter && tags_find(wide, name))
        scope_warn(scope,
                   "the tag '%s' was never used in this matter; the field archivetag finds the "
                   "archive-wide one",
                   name);
    else
        scope_warn(scope, "%s", refusal->message);
    return true;
}

static void warn_of_superseded(Scope *scope, const Tag *tag, uint64_t count)
{
    /* An index that is behind lacks items for another reason, which the search gives. */
    if (count && !searcher_shortfall(scope->searcher))
        scope_warn(
            scope,
            "a later reading has superseded %s of the items tagged '%s', and what took their "
            "place is not tagged; 'muniment tag show' names them",
            count_text(count).text, tag->name);
}

/* `own`: it is a matter's tag, so its items were meant to be in the matter. */
static bool add_tagged(Scope *scope, Tag *tag, bool own, ItemSet *found, GError **error)
{
    const Roster *roster = searcher_roster(scope->searcher, error);
    if (!roster)
        return false;
    g_autoptr(GArray) gone = g_array_new(false, false, sizeof(ItemId));
    g_autoptr(ItemSet) items = tag_items(tag, roster, gone);
    itemset_unite(found, items);
    warn_of_superseded(scope, tag, gone->len);
    if (own && casework_bounds(scope)) {
        itemset_subtract(items, casework_bounds(scope));
        if (!itemset_is_empty(items))
            scope_warn(scope,
                       "the matter's scope leaves out %s of the items tagged '%s'; --whole-archive "
                       "takes them in",
                       count_text(itemset_count(items)).text, tag->name);
    }
    return interrupt_check(error);
}

ItemSet *select_tag(Scope *scope, const Condition *condition, const ItemSet *among, GError **error)
{
    const Named *matter = matter_of(condition->field, casework_home(scope));
    const Tags *tags = casework_tags(scope, matter, error);
    if (!tags)
        return NULL;
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    bool used = false;
    for (unsigned i = 0; i < tags->all->len; i++) {
        Tag *tag = tags->all->pdata[i];
        bool meant = condition_passes_text(condition, tag->name);
        if (meant &&
            !(tags_read(tags, tag, error) && add_tagged(scope, tag, matter != NULL, found, error)))
            return NULL;
        used |= meant;
    }
    itemset_intersect(found, among);
    return used || warn_of_unused(scope, matter, condition->whole, error) ? g_steal_pointer(&found)
                                                                          : NULL;
}

static const Tags *all_read(Scope *scope, const Named *matter, GError **error)
{
    const Tags *tags = casework_tags(scope, matter, error);
    return tags && tags_read(tags, NULL, error) ? tags : NULL;
}

/* Each note is judged once, however many items it is on. */
static NumberSet *deeds_noted(const Tag *tag, const Condition *condition)
{
    NumberSet *deeds = numberset_new();
    for (unsigned i = 0; i < tag->deeds->len; i++) {
        const Deed *deed = &g_array_index(tag->deeds, Deed, i);
        if (!deed->removes && condition_passes_text(condition, deed->note))
            numberset_add(deeds, i);
    }
    return deeds;
}

static bool add_noted(Scope *scope, Tag *tag, const Condition *condition, ItemSet *found,
                      GError **error)
{
    g_autoptr(NumberSet) deeds = deeds_noted(tag, condition);
    if (numberset_count(deeds) == 0)
        return interrupt_check(error);
    const Roster *roster = searcher_roster(scope->searcher, error);
    if (!roster)
        return false;
    const GArray *labels = tag_labels(tag);
    uint64_t gone = 0;
    for (unsigned i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        if (!numberset_has(deeds, label->deed))
            continue;
        uint32_t slot = roster_slot(roster, label->record, label->number);
        if (slot == SLOT_NONE)
            gone++;
        else
            itemset_add(found, slot);
    }
    warn_of_superseded(scope, tag, gone);
    return true;
}

ItemSet *select_note(Scope *scope, const Condition *condition, const ItemSet *among, GError **error)
{
    const Tags *tags = all_read(scope, casework_home(scope), error);
    if (!tags)
        return NULL;
    g_autoptr(ItemSet) found = itemset_new(among->bound);
    for (unsigned i = 0; i < tags->all->len; i++)
        if (!add_noted(scope, tags->all->pdata[i], condition, found, error))
            return NULL;
    itemset_intersect(found, among);
    return g_steal_pointer(&found);
}

bool read_tags(Scope *scope, const Field *field, const Hit *hit, Value *value, GError **error)
{
    const Tags *tags = all_read(scope, matter_of(field, casework_matter(scope)), error);
    for (unsigned i = 0; tags && i < tags->all->len; i++) {
        Tag *tag = tags->all->pdata[i];
        size_t count = 0;
        if (tag_labels_of(tag, (ItemId){hit->id.entry, hit->id.item}, &count))
            value_add(value, tag->name);
    }
    return tags != NULL;
}

bool read_notes(Scope *scope, G_GNUC_UNUSED const Field *field, const Hit *hit, Value *value,
                GError **error)
{
    const Tags *tags = all_read(scope, casework_matter(scope), error);
    for (unsigned i = 0; tags && i < tags->all->len; i++) {
        Tag *tag = tags->all->pdata[i];
        size_t count = 0;
        const Label *labels = tag_labels_of(tag, (ItemId){hit->id.entry, hit->id.item}, &count);
        for (size_t j = 0; j < count; j++)
            value_add(value, label_deed(tag, &labels[j])->note);
    }
    return tags != NULL;
}

bool read_owner(Scope *scope, G_GNUC_UNUSED const Field *field, const Hit *hit, Value *value,
                GError **error)
{
    const Owners *owners = casework_owners(scope, error);
    const Holding *holding = owners ? owners_of(owners, hit->record) : NULL;
    if (holding)
        value_add(value, holding->owner);
    return owners != NULL;
}
