#include "app/users/affiliation.h"

#include "archive/catalog/history.h"
#include "archive/destroyed.h"
#include "archive/memberships.h"
#include "archive/space.h"
#include "base/timestamp.h"
#include "ingest/lapses.h"
#include "ingest/sources/registry.h"

/* What the last crawls saw, when the ledger had `position` entries. */
typedef struct {
    uint64_t position;
    bool known;
    bool amid_directory; /* those entries may end within a crawl of one */
    Cards *cards;
    NumberSet *present, *stale; /* those that are stale may have changed unseen */
    Memberships *memberships;   /* NULL without a directory */
} Roll;

static void roll_clear(Roll *roll)
{
    g_clear_pointer(&roll->cards, cards_free);
    g_clear_pointer(&roll->present, numberset_free);
    g_clear_pointer(&roll->stale, numberset_free);
    g_clear_pointer(&roll->memberships, memberships_free);
    roll->known = false;
}

typedef struct {
    Roll *roll;
    Lapses *lapses;
    const GPtrArray *sources;
} Calling;

static const Source *source_of(const Calling *calling, const char *name)
{
    for (unsigned i = 0; i < calling->sources->len; i++)
        if (g_str_equal(((const Source *)calling->sources->pdata[i])->name, name))
            return calling->sources->pdata[i];
    return NULL;
}

/* No crawl will tell of a card that a change of start addresses has left behind. */
static bool consider(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    const Calling *calling = context;
    const Source *source = source_of(calling, record->source);
    if (lapses_source_is_removed(calling->lapses, record->space))
        numberset_remove(calling->roll->present, record->entry);
    else if (source && source_start_of(source, record->path) < 0)
        numberset_add(calling->roll->stale, record->entry);
    else
        lapses_consider(calling->lapses, record->space,
                        &(Document){record->path, .record = record->entry});
    return true;
}

static bool find_stale(Roll *roll, Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) sources = sources_load(catalog, error);
    g_autoptr(Lapses) lapses = sources ? lapses_new(catalog, error) : NULL;
    g_autoptr(NumberSet) listed = numberset_copy(roll->present);
    roll->stale = numberset_new();
    g_autoptr(NumberSet) lapsed =
        lapses && cards_each_record(roll->cards, listed, consider,
                                    &(Calling){roll, lapses, sources}, error)
            ? lapses_find(lapses, error)
            : NULL;
    if (lapsed)
        numberset_unite(roll->stale, lapsed);
    return lapsed;
}

static bool roll_fill(Roll *roll, Catalog *catalog, GError **error)
{
    roll->cards = cards_open(catalog, error);
    if (!roll->cards || cards_are_absent(roll->cards))
        return roll->cards;
    roll->present = cards_records(roll->cards, INT64_MAX, error);
    if (!roll->present || !catalog_drop_outdated(catalog, INT64_MAX, true, roll->present, error) ||
        !find_stale(roll, catalog, error) || !cards_keep_newest(roll->cards, roll->present, error))
        return false;
    return !numberset_count(roll->present) ||
           (roll->memberships =
                memberships_load(catalog, roll->cards, roll->present, roll->stale, error));
}

/* Reading the groups is dear, so other sources' crawls must not cause it. */
static bool roll_update(Roll *roll, Catalog *catalog, GError **error)
{
    Archive *archive = catalog_archive(catalog);
    uint64_t position = MIN(catalog_position(catalog), catalog_horizon(catalog));
    g_auto(Event) event = {0};
    for (; roll->known && roll->position < position; roll->position++) {
        bool erased = false;
        if (!archive_entry(archive, roll->position, &event, error))
            return false;
        Action action = event.entry.action;
        if (action == ACTION_CRAWL_STARTED) {
            if (!archive_event_if_kept(archive, roll->position, &event, &erased, error))
                return false;
            roll->amid_directory = erased ||
                                   g_str_equal(event.as.crawl_start.kind, DIRECTORY_KIND) ||
                                   g_str_equal(event.as.crawl_start.kind, COLLECTOR_KIND);
        }
        if (action == ACTION_SOURCE_DEFINED || action == ACTION_VOLUME_ATTACHED ||
            (roll->amid_directory && !action_is_act(action)))
            roll_clear(roll);
    }
    roll->amid_directory |= !roll->known;
    if (!roll->known && !roll_fill(roll, catalog, error)) {
        roll_clear(roll);
        return false;
    }
    roll->known = true;
    roll->position = position;
    return true;
}

static void *new_roll(G_GNUC_UNUSED Searcher *searcher, G_GNUC_UNUSED GError **error)
{
    return g_new0(Roll, 1);
}

static void free_roll(void *roll)
{
    roll_clear(roll);
    g_free(roll);
}

/* What a person logs in as, or gets mail at. A name that they are only called by is none of it. */
static bool is_account(const char *property)
{
    return g_strv_contains((const char *[]){CARD_ACCOUNT, CARD_ADDRESS, CARD_LOGIN, CARD_SID, NULL},
                           property);
}

typedef struct {
    const char *key;
    NumberSet *holders; /* the cards, of any time, that have it as an account */
} Search;

static bool take_holder(void *context, const Card *card, G_GNUC_UNUSED GError **error)
{
    const Search *search = context;
    Slice rest = card->names;
    for (PropertyDetail name; property_detail_take(&rest, &name);) {
        g_autofree char *key = is_account(name.name) ? card_key(name.value, false) : NULL;
        if (g_strcmp0(key, search->key) == 0)
            numberset_add(search->holders, card->record);
    }
    return true;
}

/* `sole` gets the one present card among them, or 0. */
static NumberSet *find_holders(const Roll *roll, const char *account, uint64_t *sole,
                               GError **error)
{
    g_autofree char *key = card_key(account, false);
    g_autoptr(NumberSet) holders = numberset_new();
    if (!cards_each_named(roll->cards, key, take_holder, &(Search){key, holders}, error))
        return NULL;
    uint64_t count = 0;
    for (uint64_t record = 0; numberset_next(holders, &record); record++)
        if (numberset_has(roll->present, record))
            *sole = count++ ? 0 : record;
    return g_steal_pointer(&holders);
}

static bool is_in_force(const Record *card)
{
    const char *expires = record_property(card, CARD_EXPIRES);
    int64_t end = 0;
    return !record_property(card, CARD_STATUS) &&
           (!expires ||
            (timestamp_parse(expires, &end, &(int64_t){0}, NULL) && timestamp_now() < end));
}

typedef struct {
    const Roll *roll;
    Catalog *catalog;
    Persona *persona;
    bool trusted; /* the card in hand gives rights */
    bool posix;   /* and so do its numbers */
} Adding;

static bool add_accounts(Adding *adding, const Record *card, GError **error)
{
    const char *uid = record_property(card, CARD_UID);
    adding->posix =
        uid && persona_add_number(adding->persona, uid, record_property(card, CARD_LOGIN), false,
                                  adding->trusted);
    Slice rest = card->properties;
    for (PropertyDetail each; property_detail_take(&rest, &each);) {
        uint64_t sole = 0;
        if (is_account(each.name)) {
            g_autoptr(NumberSet) holders = find_holders(adding->roll, each.value, &sole, error);
            if (!holders)
                return false;
            bool sure = adding->trusted && sole == card->entry;
            persona_add_name(adding->persona, each.value, false, sure);
            if (g_str_equal(each.name, CARD_ACCOUNT))
                persona_add_implied(adding->persona, each.value, sure);
        } else if (g_str_equal(each.name, CARD_DN)) {
            sole = memberships_at(adding->roll->memberships, each.value);
            persona_add_name(adding->persona, each.value, false,
                             adding->trusted && sole == card->entry);
        } else if (g_str_equal(each.name, CARD_PRIMARY_GROUP) && g_ascii_isdigit(*each.value)) {
            persona_add_number(adding->persona, each.value, NULL, true, adding->posix);
        } else if (g_str_equal(each.name, CARD_PRIMARY_GROUP)) {
            persona_add_name(adding->persona, each.value, true, adding->trusted);
        }
    }
    return true;
}

static void add_group(const Adding *adding, const Record *card, bool sure)
{
    Slice rest = card->properties;
    for (PropertyDetail each; property_detail_take(&rest, &each);) {
        bool called = g_str_equal(each.name, CARD_NAME) || g_str_equal(each.name, CARD_OTHER_NAME);
        if (called ? card_name_is_plain(each.value)
                   : is_account(each.name) || g_str_equal(each.name, CARD_DN))
            persona_add_name(adding->persona, each.value, true,
                             sure && memberships_group_named(adding->roll->memberships,
                                                             each.value) == card->entry);
        else if (g_str_equal(each.name, CARD_GID))
            persona_add_number(adding->persona, each.value, record_property(card, CARD_OTHER_NAME),
                               true, sure && adding->posix);
    }
}

/* What gives no rights is added all the same, for the denials that it carries. */
static bool add_card(Adding *adding, uint64_t record, bool is_theirs, GError **error)
{
    g_auto(Record) card = {0};
    if (!catalog_record(adding->catalog, record, &card, error))
        return false;
    adding->trusted = is_theirs && card.entry && is_in_force(&card);
    if (!add_accounts(adding, &card, error))
        return false;
    g_autoptr(GArray) groups = memberships_groups_of(adding->roll->memberships, record);
    for (unsigned i = 0; i < groups->len; i++) {
        Belonging group = g_array_index(groups, Belonging, i);
        if (!catalog_record(adding->catalog, group.record, &card, error))
            return false;
        add_group(adding, &card, adding->trusted && group.sure);
    }
    return true;
}

static bool knows_all(const void *memberships, const char *name)
{
    return memberships_know_all(memberships, name);
}

bool affiliation_add(Searcher *searcher, Persona *persona, GError **error)
{
    static const Derivation derivation = {new_roll, free_roll, .lasting = true};
    Roll *roll = (Roll *)searcher_derive(searcher, &derivation, error);
    Adding adding = {roll, searcher_catalog(searcher), .persona = persona};
    if (!roll_update(roll, adding.catalog, error))
        return false;
    if (!roll->memberships)
        return true;
    bool placed = false;
    const GPtrArray *accounts = persona_accounts(persona);
    for (unsigned i = 0; i < accounts->len; i++) {
        uint64_t sole = 0;
        g_autoptr(NumberSet) holders = find_holders(roll, accounts->pdata[i], &sole, error);
        if (!holders)
            return false;
        bool found = sole && !numberset_has(roll->stale, sole);
        placed |= found;
        for (uint64_t record = 0; numberset_next(holders, &record); record++)
            if ((!found || record == sole) && !add_card(&adding, record, found, error))
                return false;
    }
    persona_rely_on(persona, placed ? knows_all : NULL, roll->memberships);
    return true;
}
