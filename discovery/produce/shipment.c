#include "discovery/produce/shipment.h"

#include "archive/delivery.h"
#include "base/interrupt.h"
#include "discovery/reading/delivered.h"
#include "discovery/search/copies.h"

#include <inttypes.h>

static void look_away(Shipment *shipment)
{
    g_clear_pointer(&shipment->shield, shield_free);
    g_clear_pointer(&shipment->scope, scope_free);
    g_clear_pointer(&shipment->definitions, definitions_free);
    g_clear_pointer(&shipment->searcher, searcher_free);
}

void exhibit_reset(Exhibit *exhibit)
{
    char **texts[] = {&exhibit->images, &exhibit->native, &exhibit->trouble, &exhibit->warning};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_clear_pointer(texts[i], g_free);
    exhibit->written = false;
}

static bool note_kind(void *exhibit, const Hit *hit, GError **error)
{
    ((Exhibit *)exhibit)->epoch = hit->id.epoch;
    ((Exhibit *)exhibit)->message = item_is_message(hit->item);
    return interrupt_check(error);
}

static bool judge(Shipment *shipment, Exhibit *exhibit, GError **error)
{
    uint64_t before = exhibit->mark;
    exhibit->slot = roster_slot(shipment->roster, exhibit->is.id.record, exhibit->is.id.number);
    bool gone = exhibit->slot == SLOT_NONE;
    exhibit->treatment =
        gone ? TREATMENT_WITHHELD : shield_treatment(shipment->shield, exhibit->slot);
    exhibit->mark = gone ? INT64_MAX : shield_mark(shipment->shield, exhibit->slot);
    if (exhibit->mark != before)
        exhibit_reset(exhibit);
    g_auto(Event) capture = {0};
    if (!exhibit->epoch &&
        !(gone ? archive_entry(shipment->archive, exhibit->is.id.record, &capture, error)
               : searcher_visit(shipment->searcher, exhibit->slot, note_kind, exhibit, error)))
        return false;
    exhibit->epoch = exhibit->epoch ? exhibit->epoch : capture.entry.epoch;
    return gone || shipment->purpose == PURPOSE_OVERLAY ||
           shield_check_record(shipment->shield, (Id){exhibit->epoch, exhibit->is.id.record, 0},
                               error);
}

static bool judge_all(Shipment *shipment, GError **error)
{
    for (uint32_t place = 0; place < shipment->exhibits->len; place++) {
        Exhibit *exhibit = exhibit_at(shipment, place);
        uint32_t parent = exhibit->is.parent;
        exhibit->head = parent == PLACE_NONE ? place : exhibit_at(shipment, parent)->head;
        exhibit_at(shipment, exhibit->head)->last = place;
        if (!judge(shipment, exhibit, error))
            return false;
    }
    for (uint32_t place = 0; place < shipment->exhibits->len; place++)
        exhibit_at(shipment, place)->last =
            exhibit_at(shipment, exhibit_at(shipment, place)->head)->last;
    return true;
}

bool shipment_look(Shipment *shipment, GError **error)
{
    look_away(shipment);
    if (!shipment->exhibits) {
        shipment->exhibits = g_array_new(false, true, sizeof(Exhibit));
        g_array_set_clear_func(shipment->exhibits, (GDestroyNotify)exhibit_reset);
        shipment->warnings = json_array();
    }
    Searcher *searcher = shipment->searcher = searcher_open(shipment->archive, error);
    if (!searcher || !(shipment->roster = searcher_roster(searcher, error)) ||
        !(shipment->definitions = definitions_load(searcher_catalog(searcher), error)))
        return false;
    const Named *matter = definitions_get(shipment->definitions, shipment->grant.matter);
    shipment->inquiry = (Inquiry){.matter = matter ? matter->is.name : NULL, .whole_archive = 1};
    const Profile *profile = shipment->purpose == PURPOSE_REVIEW ? NULL : shipment->profile;
    return (shipment->scope = scope_open(searcher, &shipment->inquiry, error)) &&
           (shipment->shield = shield_make(searcher, shipment->grant.matter, profile, error)) &&
           judge_all(shipment, error);
}

bool hit_is_bundle(Searcher *searcher, const Hit *hit, bool *is, GError **error)
{
    ItemDetail detail;
    *is = false;
    if (!hit->id.item || !is_delivered(hit->record->space))
        return true;
    if (!searcher_detail(searcher, hit->item, &detail, error))
        return false;
    *is = item_is_bundle(&detail);
    return true;
}

typedef struct {
    Searcher *searcher;
    ItemSet *documents;
    uint64_t load_files;
} Sifting;

static bool sift(void *context, const Hit *hit, GError **error)
{
    Sifting *sifting = context;
    const Record *record = hit->record;
    bool load_file =
             is_delivered(record->space) && !delivery_family(record->space, record->properties),
         bundle = false;
    if (!hit_is_bundle(sifting->searcher, hit, &bundle, error))
        return false;
    if (load_file || bundle)
        itemset_remove(sifting->documents, hit->item->slot);
    sifting->load_files += load_file;
    return interrupt_check(error);
}

ItemSet *shipment_sift(Shipment *shipment, const ItemSet *items, GError **error)
{
    g_autoptr(ItemSet) documents = itemset_copy(items);
    Sifting sifting = {shipment->searcher, documents, 0};
    if (!searcher_each(shipment->searcher, items, sift, &sifting, error))
        return NULL;
    if (sifting.load_files)
        shipment_warn(shipment,
                      "the load files of received productions are no documents, so %" PRIu64
                      " of the hits are left out",
                      sifting.load_files);
    return g_steal_pointer(&documents);
}

static void add_with_descendants(Shipment *shipment, const ItemSet *items, uint32_t slot,
                                 uint32_t parent)
{
    const RosterItem *item = &shipment->roster->items[slot];
    if (itemset_has(items, slot)) {
        Exhibit exhibit = {.is = {{item->record, item->number}, .pages = 1, .parent = parent}};
        parent = shipment->exhibits->len;
        g_array_append_val(shipment->exhibits, exhibit);
    }
    for (uint32_t child = shield_first_child(shipment->shield, slot); child != SLOT_NONE;
         child = shield_next_sibling(shipment->shield, child))
        if (!roster_is_head(shipment->roster, child))
            add_with_descendants(shipment, items, child, parent);
}

bool shipment_select(Shipment *shipment, const ItemSet *items, GError **error)
{
    const Roster *roster = shipment->roster;
    g_autoptr(ItemSet) heads = roster_heads(roster, items);
    uint64_t containers = 0, unread = 0;
    for (size_t rank = 0; rank < roster->count; rank++) {
        uint32_t slot = roster->by_id[rank];
        if (!itemset_has(heads, slot))
            continue;
        if (roster->items[slot].container &&
            shield_first_child(shipment->shield, slot) != SLOT_NONE) {
            containers++;
            unread += itemset_has(roster->exceptions, slot);
        } else {
            add_with_descendants(shipment, items, slot, PLACE_NONE);
        }
    }
    if (containers)
        shipment_warn(shipment,
                      "mailboxes and loose archives are no documents, so %" PRIu64
                      " of the hits are left out; what is in them goes if it is a hit itself",
                      containers);
    if (unread)
        shipment_warn(shipment,
                      "%" PRIu64 " of those could not be wholly read; see 'muniment exceptions'",
                      unread);
    return judge_all(shipment, error);
}

bool shipment_adopt(Shipment *shipment, const Production *production, GError **error)
{
    g_array_set_size(shipment->exhibits, production->documents->len);
    for (uint32_t place = 0; place < production->documents->len; place++)
        exhibit_at(shipment, place)->is = g_array_index(production->documents, Numbered, place);
    shipment->entry = production->made.entry;
    return judge_all(shipment, error);
}

BatesText exhibit_number(const Shipment *shipment, const Exhibit *exhibit, uint64_t page)
{
    if (shipment->purpose != PURPOSE_REVIEW)
        return bates_text(shipment->grant.stem, shipment->grant.digits, exhibit->is.first + page);
    BatesText text;
    g_strlcpy(text.text, exhibit_id(exhibit).text, sizeof text.text);
    return text;
}

BatesText shipment_volume(const Shipment *shipment)
{
    return bates_text(shipment->profile->volume, 3, shipment->grant.volume);
}

static char *path_of(const Shipment *shipment, const char *kind, uint64_t ordinal, BatesText number,
                     const char *ending)
{
    return g_strdup_printf("%s/%s/%03" PRIu64 "/%s.%s", shipment_volume(shipment).text, kind,
                           ordinal / shipment->profile->folder_size + 1, number.text, ending);
}

char *exhibit_image_path(const Shipment *shipment, uint32_t place, uint64_t page, char kind)
{
    const Exhibit *exhibit = exhibit_at(shipment, place);
    return path_of(shipment, "IMAGES",
                   kind == 'p' ? place : exhibit->is.first + page - shipment->grant.first,
                   exhibit_number(shipment, exhibit, page),
                   kind == 'p' ? "pdf" : (kind == 'j' ? "jpg" : "tif"));
}

char *exhibit_native_path(const Shipment *shipment, uint32_t place)
{
    const Exhibit *exhibit = exhibit_at(shipment, place);
    return exhibit->native ? path_of(shipment, "NATIVES", place,
                                     exhibit_number(shipment, exhibit, 0), exhibit->native)
                           : NULL;
}

char *exhibit_text_path(const Shipment *shipment, uint32_t place)
{
    return path_of(shipment, "TEXT", place,
                   exhibit_number(shipment, exhibit_at(shipment, place), 0), "txt");
}

GPtrArray *exhibit_paths(const Shipment *shipment, uint32_t place)
{
    const Exhibit *exhibit = exhibit_at(shipment, place);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (uint64_t page = 0; exhibit->images && exhibit->images[page]; page++)
        g_ptr_array_add(paths, exhibit_image_path(shipment, place, page, exhibit->images[page]));
    if (exhibit->native)
        g_ptr_array_add(paths, exhibit_native_path(shipment, place));
    g_ptr_array_add(paths, exhibit_text_path(shipment, place));
    return paths;
}

void shipment_warn(Shipment *shipment, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(shipment->warnings, json_of_bytes(text));
}

void shipment_clear(Shipment *shipment)
{
    look_away(shipment);
    g_clear_pointer(&shipment->exhibits, g_array_unref);
    g_clear_pointer(&shipment->profile, profile_free);
    json_decref(shipment->warnings);
}
