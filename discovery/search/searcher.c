#include "discovery/search/searcher.h"

#include "archive/destroyed.h"
#include "base/fault.h"
#include "base/size.h"
#include "discovery/cluster/cluster.h"
#include "discovery/dictionaries.h"
#include "discovery/item_fields.h"
#include "discovery/premises_of.h"
#include "discovery/search/knowledge.h"
#include "discovery/search/stand_in_index.h"

struct Searcher {
    unsigned sharers;
    Archive *archive;
    Index *index;
    Sweep *sweep;
    StandInIndex *stand_in; /* the files of `index`, unless they are the archive's */
    Catalog *catalog;
    Custodians *custodians;
    char *shortfall;
    Lexicon *lexicon;
    uint64_t words_entry;
    bool words_wait;
    Confinement confinement;
    Knowledge whole;
    Knowledge *confined; /* one of `recent`, or NULL */
    GQueue recent;
    unsigned reliances;
    Event extraction;
    Slice later_items; /* those of `extraction` after the one last asked for */
};

static bool find_shortfall(Searcher *searcher, GError **error)
{
    const Totals *totals = catalog_totals(searcher->catalog);
    const char *unknown = ledger_head(searcher->archive->ledger)->unknown;
    bool lags = false;
    if (!catalog_lags(searcher->catalog, &lags, error))
        return false;
    if (totals->gaps)
        searcher->shortfall =
            g_strdup_printf("the details of %s ledger entries could not be read; 'muniment verify' "
                            "names the files to put back before a 'muniment rebuild'",
                            count_text(totals->gaps).text);
    else if (lags && unknown)
        searcher->shortfall = g_strdup("the index is behind a ledger that a newer Muniment wrote");
    else if (lags || totals->extracted < totals->records ||
             (totals->last_extraction &&
              index_mark(searcher->index).position <= totals->last_extraction))
        searcher->shortfall =
            g_strdup("the index is behind the ledger; let a running ingest finish, or run the one "
                     "that stopped again, or 'muniment rebuild'");
    return true;
}

/* The indexer erases a disposal's items before it passes the entry. */
static bool hide_destroyed(Searcher *searcher, GError **error)
{
    uint64_t position = index_mark(searcher->index).position;
    if (position == 0 || position > ledger_head(searcher->archive->ledger)->destroyed)
        return true;
    const Destroyed *destroyed = archive_destroyed(searcher->archive, error);
    return destroyed && (index_hide(searcher->index, destroyed->records, error) ||
                         catalog_advise_rebuild(error));
}

/* Each is opened after the one that follows it, so that none is honestly ahead of the next. */
static bool open_stores(Searcher *searcher, GError **error)
{
    Archive *archive = searcher->archive;
    searcher->index = index_open(archive->index, error);
    if (!searcher->index)
        return catalog_advise_rebuild(error);
    searcher->catalog = catalog_open(archive, error);
    return searcher->catalog && archive_check_mark(archive, index_mark(searcher->index), error) &&
           hide_destroyed(searcher, error) && find_shortfall(searcher, error);
}

static bool replace_index(Searcher *searcher, GError **error)
{
    g_clear_pointer(&searcher->index, index_free);
    searcher->stand_in = stand_in_index_build(searcher->catalog, searcher_position(searcher),
                                              searcher->words_entry, error);
    searcher->index =
        searcher->stand_in ? index_open(stand_in_index_folder(searcher->stand_in), error) : NULL;
    return searcher->index != NULL;
}

/* `wanted` is NULL for the site words that the index has. */
static bool load_lexicon(Searcher *searcher, const uint64_t *wanted, GError **error)
{
    Catalog *catalog = searcher->catalog;
    g_auto(Event) current = {0};
    g_auto(Event) indexed = {0};
    g_auto(Event) asked = {0};
    uint64_t entry = 0;
    bool built = index_words_entry(searcher->index, &entry);
    if (!configuration_before(catalog, searcher_position(searcher), &current, error))
        return false;
    const Event *used = !built || entry == current.entry.number ? &current : &indexed;
    if (used == &indexed && !configuration_in(catalog, entry, &indexed, error))
        return catalog_advise_rebuild(error);
    if (wanted && !configuration_in(catalog, *wanted, &asked, error))
        return false;
    const char *held = used->as.configuration.words;
    used = wanted ? &asked : used;
    const char *words = used->as.configuration.words;
    searcher->words_entry = words ? used->entry.number : 0;
    searcher->words_wait = !wanted && searcher_position(searcher) >= catalog_position(catalog) &&
                           g_strcmp0(words, current.as.configuration.words) != 0;
    searcher->lexicon = configuration_lexicon(&current.as.configuration, words, error);
    return searcher->lexicon && (g_strcmp0(words, held) == 0 || replace_index(searcher, error));
}

static Searcher *open_with(Archive *archive, uint64_t position, const uint64_t *words_entry,
                           GError **error)
{
    g_autoptr(Searcher) searcher = g_new0(Searcher, 1);
    searcher->archive = archive;
    uint64_t reach = 0;
    if (!open_stores(searcher, error) || !catalog_reach(searcher->catalog, &reach, error))
        return NULL;
    catalog_set_horizon(searcher->catalog, MIN(position, reach));
    if (!load_lexicon(searcher, words_entry, error))
        return NULL;
    if (position < index_mark(searcher->index).position &&
        !index_rewind(searcher->index, position, error)) {
        catalog_advise_rebuild(error);
        return NULL;
    }
    searcher->custodians = custodians_load(searcher->catalog, error);
    return searcher->custodians ? g_steal_pointer(&searcher) : NULL;
}

Searcher *searcher_open_with_words(Archive *archive, uint64_t position, uint64_t words_entry,
                                   GError **error)
{
    return open_with(archive, position, &words_entry, error);
}

Searcher *searcher_open_at(Archive *archive, uint64_t position, GError **error)
{
    return open_with(archive, position, NULL, error);
}

Searcher *searcher_open(Archive *archive, GError **error)
{
    return searcher_open_at(archive, UINT64_MAX, error);
}

uint64_t searcher_position(const Searcher *searcher)
{
    return catalog_horizon(searcher->catalog);
}

const char *searcher_shortfall(const Searcher *searcher)
{
    return searcher->shortfall;
}

Catalog *searcher_catalog(const Searcher *searcher)
{
    return searcher->catalog;
}

Index *searcher_index(const Searcher *searcher)
{
    return searcher->index;
}

Sweep *searcher_sweep(Searcher *searcher)
{
    if (searcher->sweep)
        return searcher->sweep;
    Archive *archive = searcher->archive;
    FieldSource source = item_fields_source(archive, lexicon_words(searcher->lexicon));
    searcher->sweep =
        index_cluster(searcher->index)
            ? sweep_new_with(searcher->index, cluster_finder_new(premises_of(archive), source))
            : sweep_new(searcher->index);
    return searcher->sweep;
}

const Custodians *searcher_custodians(const Searcher *searcher)
{
    return searcher->custodians;
}

const Lexicon *searcher_lexicon(const Searcher *searcher)
{
    return searcher->lexicon;
}

uint64_t searcher_words_entry(const Searcher *searcher)
{
    return searcher->words_entry;
}

const char *searcher_words_wait(const Searcher *searcher)
{
    return searcher->words_wait ? "the site words have changed, but searches and new items use the "
                                  "earlier ones until 'muniment rebuild'"
                                : NULL;
}

const Roster *searcher_whole_roster(Searcher *searcher, GError **error)
{
    if (!searcher->whole.roster)
        searcher->whole.roster = roster_load(searcher->index, error);
    if (!searcher->whole.roster)
        catalog_advise_rebuild(error);
    return searcher->whole.roster;
}

const Roster *searcher_roster(Searcher *searcher, GError **error)
{
    const Roster *whole = searcher_whole_roster(searcher, error);
    if (!whole || !searcher->confinement.items)
        return whole;
    if (!searcher->confined->roster)
        searcher->confined->roster = roster_narrow(whole, index_current(searcher->index));
    return searcher->confined->roster;
}

bool searcher_has_roster(const Searcher *searcher)
{
    return searcher->whole.roster;
}

static Knowledge *knowledge_for(const Searcher *searcher, const Derivation *derivation)
{
    return derivation->lasting || !searcher->confined ? (Knowledge *)&searcher->whole
                                                      : searcher->confined;
}

bool searcher_has_derived(const Searcher *searcher, const Derivation *derivation)
{
    return knowledge_find(knowledge_for(searcher, derivation), derivation);
}

const void *searcher_derive(Searcher *searcher, const Derivation *derivation, GError **error)
{
    Knowledge *known = knowledge_for(searcher, derivation);
    const void *found = knowledge_find(known, derivation);
    void *made = found ? NULL : derivation->make(searcher, error);
    if (made)
        knowledge_keep(known, derivation, made);
    return found ? found : made;
}

bool searcher_confine(Searcher *searcher, const Confinement *confinement, GError **error)
{
    bool had_items = searcher->confinement.items;
    searcher->confinement = confinement ? *confinement : (Confinement){0};
    const ItemSet *items = searcher->confinement.items;
    searcher->confined = items || confinement_veils(&searcher->confinement)
                             ? knowledge_under(&searcher->recent, &searcher->confinement)
                             : NULL;
    return !(items || had_items) || index_confine(searcher->index, items, error) ||
           catalog_advise_rebuild(error);
}

const Confinement *searcher_confinement(const Searcher *searcher)
{
    return &searcher->confinement;
}

bool searcher_catch_up(Searcher *searcher, GError **error)
{
    knowledge_age(&searcher->whole);
    knowledge_clear_recent(&searcher->recent);
    Catalog *newer = catalog_open(searcher->archive, error);
    if (!newer)
        return false;
    catalog_free(searcher->catalog);
    searcher->catalog = newer;
    uint64_t reach = 0;
    if (!catalog_reach(newer, &reach, error))
        return false;
    catalog_set_horizon(newer, reach);
    return true;
}

void searcher_note_reliance(Searcher *searcher, Reliance reliance)
{
    searcher->reliances |= reliance;
}

bool searcher_relied(const Searcher *searcher, Reliance reliance)
{
    return searcher->reliances & reliance;
}

typedef struct {
    Searcher *searcher;
    HitFunc *each;
    void *context;
    Record record;
    bool stopped; /* by `each`, so the index is not to blame */
} Joining;

static bool fail_without_record(Searcher *searcher, const Item *item, GError **error)
{
    Ledger *ledger = searcher->archive->ledger;
    if (!ledger_refresh(ledger, error))
        return false;
    if (!item->record || ledger_head(ledger)->destroyed >= catalog_position(searcher->catalog))
        return fail(error, FAULT_FAILED, "records were destroyed while this ran; run it again");
    return fail(error, FAULT_DAMAGED, "the catalog lacks a record that the postings have");
}

static bool join(void *context, const Item *item, GError **error)
{
    Joining *joining = context;
    Searcher *searcher = joining->searcher;
    Record *record = &joining->record;
    if (record->entry != item->record &&
        !catalog_record(searcher->catalog, item->record, record, error))
        return false;
    if (!record->entry)
        return fail_without_record(searcher, item, error);
    const Roster *roster =
        item->number && searcher->confinement.items ? searcher_roster(searcher, NULL) : NULL;
    bool has_parent = item->number && !(roster && roster->items[item->slot].parent == SLOT_NONE);
    Hit hit = {.id = {record->epoch, record->entry, item->number},
               .parent = {record->epoch, has_parent ? record->entry : 0, item->parent},
               .item = item,
               .record = record,
               .custodian = custodians_person_of(searcher->custodians, record)};
    if (!custodians_check(searcher->custodians, error))
        return false;
    joining->stopped = !joining->each(joining->context, &hit, error);
    return !joining->stopped;
}

static bool end_joining(Joining *joining, bool done, GError **error)
{
    record_clear(&joining->record);
    return done || (!joining->stopped && catalog_advise_rebuild(error));
}

bool searcher_each(Searcher *searcher, const ItemSet *slots, HitFunc *each, void *context,
                   GError **error)
{
    Joining joining = {searcher, each, .context = context};
    return end_joining(&joining, index_each(searcher->index, slots, join, &joining, error), error);
}

bool searcher_visit(Searcher *searcher, uint32_t slot, HitFunc *each, void *context, GError **error)
{
    Joining joining = {searcher, each, .context = context};
    g_autoptr(GString) held = g_string_new(NULL);
    Item item;
    bool done =
        index_read(searcher->index, slot, held, &item, error) && join(&joining, &item, error);
    return end_joining(&joining, done, error);
}

bool searcher_each_item(Searcher *searcher, bool only_exceptions, uint64_t since, HitFunc *each,
                        void *context, GError **error)
{
    Joining joining = {searcher, each, .context = context};
    bool done = index_each_item(searcher->index, only_exceptions, since, join, &joining, error);
    return end_joining(&joining, done, error);
}

bool searcher_detail(Searcher *searcher, const Item *item, ItemDetail *detail, GError **error)
{
    Event *event = &searcher->extraction;
    bool known = event->entry.number == item->extraction;
    Entry entry = {item->extraction, .action = ACTION_EXTRACTED, .detail = item->detail};
    if (!known && !archive_detail_at(searcher->archive, entry, event, error)) {
        event->entry.number = 0;
        return false;
    }
    if (!known)
        searcher->later_items = (Slice){0};
    return item_detail_seek(event, &searcher->later_items, item->number, detail, error);
}

bool searcher_text(Searcher *searcher, const Item *item, Sink sink, GError **error)
{
    ItemDetail detail;
    return searcher_detail(searcher, item, &detail, error) &&
           (detail.text.size == 0 ||
            store_read(searcher->archive->store, detail.text, sink, error));
}

typedef struct {
    Searcher *searcher;
    const Item *item;
} StoredText;

static bool stream_text(void *context, Sink sink, GError **error)
{
    StoredText *text = context;
    return searcher_text(text->searcher, text->item, sink, error);
}

Snippet *searcher_snippet(Searcher *searcher, const Query *query, const Item *item, size_t width,
                          GError **error)
{
    return snippet_make(query, item->language, stream_text, &(StoredText){searcher, item}, width,
                        error);
}

Searcher *searcher_ref(Searcher *searcher)
{
    searcher->sharers++;
    return searcher;
}

void searcher_free(Searcher *searcher)
{
    if (searcher->sharers) {
        searcher->sharers--;
        return;
    }
    g_clear_pointer(&searcher->sweep, sweep_free);
    knowledge_clear_recent(&searcher->recent);
    knowledge_clear(&searcher->whole);
    g_clear_pointer(&searcher->custodians, custodians_free);
    g_clear_pointer(&searcher->catalog, catalog_free);
    g_clear_pointer(&searcher->index, index_free);
    g_clear_pointer(&searcher->stand_in, stand_in_index_free);
    g_clear_pointer(&searcher->lexicon, lexicon_free);
    g_free(searcher->shortfall);
    event_clear(&searcher->extraction);
    g_free(searcher);
}
