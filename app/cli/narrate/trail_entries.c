#include "app/cli/narrate/trail_entries.h"

#include "archive/catalog/acts.h"
#include "archive/catalog/history.h"
#include "archive/catalog/lineage.h"
#include "archive/destroyed.h"
#include "base/name.h"
#include "base/text_tree.h"
#include "discovery/review/counterpart.h"
#include "discovery/search/productions.h"
#include "retention/holds/hold_history.h"

typedef struct {
    Trail *trail;
    const Viewed *viewed;
    Searcher *whole;    /* not confined; opened when it is first needed */
    NumberSet *records; /* those of the stages that are kept */
    GTree *volumes;     /* the first of those records in each, by the volume's name */
    GTree *media;       /* the labels, folded, of those that have had one of the volumes */
    Custodians *custodians;
} Finding;

static void finding_clear(Finding *finding)
{
    g_clear_pointer(&finding->whole, searcher_free);
    g_clear_pointer(&finding->custodians, custodians_free);
    numberset_free(finding->records);
    g_tree_unref(finding->volumes);
    g_tree_unref(finding->media);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finding, finding_clear)

bool trail_has(const Trail *trail, uint64_t record, uint64_t number)
{
    for (unsigned i = 0; i < trail->stages->len; i++) {
        Stage stage = g_array_index(trail->stages, Stage, i);
        if (stage.record == record && stage.number == number)
            return true;
    }
    return false;
}

static Searcher *whole_searcher(Finding *finding, GError **error)
{
    Searcher *lent = finding->viewed->asked.searcher;
    const Confinement *confinement = lent ? searcher_confinement(lent) : NULL;
    if (!finding->whole)
        finding->whole = confinement && !confinement->items && !confinement->matters
                             ? searcher_ref(lent)
                             : searcher_open(finding->viewed->archive, error);
    return finding->whole;
}

/* Gives the item's number in another version of its record, or 0. */
static bool find_counterpart(Finding *finding, uint64_t record, uint64_t *number, GError **error)
{
    Id id = finding->viewed->id;
    Searcher *searcher = whole_searcher(finding, error);
    const Roster *roster = searcher ? searcher_roster(searcher, error) : NULL;
    uint32_t named = roster ? roster_slot(roster, id.entry, id.item) : SLOT_NONE, slot = SLOT_NONE;
    if (!roster || (named != SLOT_NONE && !counterpart_find(searcher, named, record, &slot, error)))
        return false;
    *number = slot == SLOT_NONE ? 0 : roster->items[slot].number;
    return true;
}

static bool find_stages(Finding *finding, bool versions, GError **error)
{
    const Viewed *viewed = finding->viewed;
    Id id = viewed->id;
    g_autoptr(GArray) line =
        versions ? catalog_lineage(viewed->catalog, id.entry, error)
                 : g_array_append_val(g_array_new(false, false, sizeof id.entry), id.entry);
    for (unsigned i = 0; line && i < line->len; i++) {
        Stage stage = {g_array_index(line, uint64_t, i), id.item};
        if (id.item && stage.record != id.entry &&
            !find_counterpart(finding, stage.record, &stage.number, error))
            return false;
        if (!id.item == !stage.number &&
            !item_is_hidden(viewed->asked.searcher, stage.record, stage.number))
            g_array_append_val(finding->trail->stages, stage);
    }
    return line;
}

static bool add_links(const Finding *finding, uint64_t subject, GError **error)
{
    g_autoptr(GArray) links = catalog_links(finding->viewed->catalog, subject, error);
    numberset_add(finding->trail->entries, subject);
    for (unsigned i = 0; links && i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        /* These name the version at their other end. */
        bool hidden =
            link->other && item_is_hidden(finding->viewed->asked.searcher, link->other, 0);
        if (link->entry > subject && !hidden)
            numberset_add(finding->trail->entries, link->entry);
    }
    return links;
}

static void note_volumes(Finding *finding, uint64_t record, Slice content)
{
    Address address = {0};
    address_parse(&address, content, NULL);
    for (Extent extent; address_take_extent(&address.extents, &extent);) {
        StoreName name = volume_name(extent.volume);
        uint64_t first = GPOINTER_TO_SIZE(g_tree_lookup(finding->volumes, name.text));
        if (!first || record < first)
            g_tree_replace(finding->volumes, g_strdup(name.text), GSIZE_TO_POINTER(record));
    }
}

static bool add_record(Finding *finding, uint64_t entry, GError **error)
{
    const Viewed *viewed = finding->viewed;
    g_auto(Event) capture = {0};
    g_auto(Event) destruction = {0};
    g_auto(Record) record = {0};
    bool erased = false;
    if (!archive_event_if_kept(viewed->archive, entry, &capture, &erased, error) ||
        !add_links(finding, entry, error))
        return false;
    if (erased) {
        if (!archive_destruction_of(viewed->archive, &capture.entry, &destruction, error))
            return false;
        numberset_add(finding->trail->entries, destruction.entry.number);
        return true;
    }
    if (!catalog_record(viewed->catalog, entry, &record, error))
        return false;
    numberset_add(finding->records, entry);
    if (capture.entry.instalment)
        numberset_add(finding->trail->entries, capture.entry.instalment);
    note_volumes(finding, entry, capture.as.capture.content);
    if (record.entry)
        custodians_mergers_of(finding->custodians, &record, finding->trail->entries);
    return add_links(finding, capture.as.capture.crawl, error);
}

static bool lists_a_stage(const Trail *trail, Slice ids)
{
    uint64_t first = UINT64_MAX, last = 0;
    for (unsigned i = 0; i < trail->stages->len; i++) {
        first = MIN(first, g_array_index(trail->stages, Stage, i).record);
        last = MAX(last, g_array_index(trail->stages, Stage, i).record);
    }
    for (ItemId id = {0}; idset_take(&ids, &id) && id.record <= last;)
        if (id.record >= first && trail_has(trail, id.record, id.number))
            return true;
    return false;
}

/* A tagging or a clawback. One of a whole record's is among the links, and may be of another item.
 */
static bool take_listing(void *context, const Event *event, G_GNUC_UNUSED GError **error)
{
    Trail *trail = context;
    bool listed =
        lists_a_stage(trail, event->entry.action == ACTION_CLAWED_BACK ? event->as.clawback.ids
                                                                       : event->as.tagging.ids);
    (listed ? numberset_add : numberset_remove)(trail->entries, event->entry.number);
    return true;
}

static bool take_handover(void *context, const Event *event, G_GNUC_UNUSED GError **error)
{
    Finding *finding = context;
    const Handover *is = &event->as.handover;
    g_autofree char *label = name_folded(is->label ? is->label : "");
    uint64_t since = GPOINTER_TO_SIZE(is->volume ? g_tree_lookup(finding->volumes, is->volume)
                                                 : g_tree_lookup(finding->media, label));
    if (!since || since > event->entry.number)
        return true;
    numberset_add(finding->trail->entries, event->entry.number);
    if (event->entry.action == ACTION_VOLUME_EXPORTED && !g_tree_lookup(finding->media, label))
        g_tree_insert(finding->media, g_steal_pointer(&label),
                      GSIZE_TO_POINTER(event->entry.number));
    return true;
}

static bool add_handovers(Finding *finding, GError **error)
{
    for (Action action = ACTION_VOLUME_EXPORTED; action <= ACTION_MEDIUM_FORGOTTEN; action++)
        if (!catalog_each_act(finding->viewed->catalog, action, take_handover, finding, error))
            return false;
    return true;
}

static bool add_productions(const Finding *finding, GError **error)
{
    g_autoptr(Productions) productions = productions_load(finding->viewed->catalog, error);
    for (unsigned i = 0; productions && i < productions->all->len; i++) {
        const Production *production = productions->all->pdata[i];
        bool has = false;
        for (unsigned place = 0; !has && place < production->documents->len; place++) {
            ItemId id = g_array_index(production->documents, Numbered, place).id;
            has = numberset_has(finding->records, id.record) &&
                  trail_has(finding->trail, id.record, id.number);
        }
        if (has && !add_links(finding, production->made.entry, error))
            return false;
    }
    return productions;
}

static bool add_holds(Finding *finding, GError **error)
{
    g_autoptr(Holds) holds = holds_load(finding->viewed->catalog, error);
    if (!holds || !holds->all->len || !numberset_count(finding->records))
        return holds;
    Searcher *searcher = whole_searcher(finding, error);
    return searcher &&
           holds_add_history(searcher, holds, finding->records, finding->trail->entries, error);
}

bool trail_find(Trail *trail, const Viewed *viewed, bool versions, GError **error)
{
    *trail = (Trail){g_array_new(false, false, sizeof(Stage)), numberset_new()};
    g_auto(Finding) finding = {trail,
                               viewed,
                               .records = numberset_new(),
                               .volumes = text_tree_new(NULL),
                               .media = text_tree_new(NULL),
                               .custodians = custodians_load(viewed->catalog, error)};
    if (!finding.custodians || !find_stages(&finding, versions, error))
        return false;
    for (unsigned i = 0; i < trail->stages->len; i++)
        if (!add_record(&finding, g_array_index(trail->stages, Stage, i).record, error))
            return false;
    note_volumes(&finding, viewed->id.entry, viewed->item.content);
    return catalog_each_tagging_of(viewed->catalog, finding.records, take_listing, trail, error) &&
           catalog_each_act(viewed->catalog, ACTION_CLAWED_BACK, take_listing, trail, error) &&
           add_handovers(&finding, error) && add_productions(&finding, error) &&
           add_holds(&finding, error);
}

void trail_clear(Trail *trail)
{
    g_clear_pointer(&trail->stages, g_array_unref);
    g_clear_pointer(&trail->entries, numberset_free);
}
