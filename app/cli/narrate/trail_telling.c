#include "app/cli/narrate/trail_telling.h"

#include "discovery/search/idset.h"

typedef struct {
    const Trail *trail;
    const Journal *journal;
    Confinement confinement;
    NumberSet *productions; /* that are told in full, and whose ends are so too */
    GString *trimmed;       /* what the event that is being told borrows from */
} Sieve;

/* A mailbox's reading describes thousands. */
static bool trim_extraction(const Sieve *sieve, Event *event)
{
    Extraction *extraction = &event->as.extraction;
    Slice rest = extraction->items, start = rest;
    for (ItemDetail item; item_detail_take(&rest, &item); start = rest)
        if (trail_has(sieve->trail, event->entry.subject, item.number)) {
            extraction->items = slice_first(start, start.size - rest.size);
            extraction->retired = (Slice){0};
            return true;
        }
    return false;
}

/* How many others got the tag, and by what search, would tell of items that are hidden. */
static void trim_tagging(const Sieve *sieve, Tagging *tagging)
{
    GString *own = g_string_truncate(sieve->trimmed, 0);
    ItemId last = {0};
    for (ItemId id = {0}; idset_take(&tagging->ids, &id);)
        if (trail_has(sieve->trail, id.record, id.number))
            idset_append(own, &last, id);
    tagging->ids = slice_of_buffer(own);
    tagging->inquiry = (Slice){0};
}

static bool is_of_item(const Sieve *sieve, Event *event)
{
    uint64_t record = event->entry.subject;
    switch (event->entry.action) {
    case ACTION_EXTRACTED:
        return trim_extraction(sieve, event);
    case ACTION_REDACTED:
        return trail_has(sieve->trail, record, event->as.redaction.item);
    case ACTION_ACCESSED:
        return trail_has(sieve->trail, record, event->as.access.item);
    case ACTION_PRODUCTION_FINISHED:
        return numberset_has(sieve->productions, record);
    default:
        return true;
    }
}

/* For an event that is in no matter. */
static bool suits_confined(const Sieve *sieve, Event *event)
{
    const Confinement *confinement = &sieve->confinement;
    switch (event->entry.action) {
    case ACTION_CRAWL_STARTED:
    case ACTION_CRAWL_FINISHED:
    case ACTION_COLLECTED:
    case ACTION_HOLD_PLACED:
    case ACTION_HOLD_RELEASED:
    case ACTION_PRODUCTION_NUMBERED:
        return !confinement->items;
    case ACTION_CLAWED_BACK:
        return false;
    case ACTION_ACCESSED:
        event->as.access.parameters = event->as.access.cause = NULL;
        return !confinement->without_casework;
    case ACTION_TAGGED:
    case ACTION_UNTAGGED:
        trim_tagging(sieve, &event->as.tagging);
        return !confinement->without_casework;
    case ACTION_REDACTED:
        return !confinement->without_casework;
    default:
        return true;
    }
}

static bool is_confined(const Confinement *confinement)
{
    return confinement->items || confinement->matters || confinement->without_casework;
}

static bool may_know(const Sieve *sieve, Event *event, uint64_t matter)
{
    const Confinement *confinement = &sieve->confinement;
    if (!is_confined(confinement))
        return true;
    if (!matter)
        return suits_confined(sieve, event);

    /* Those who see every item are told in outline, as `log` tells them. */
    return !confinement->items ||
           (!confinement->without_casework && numberset_has(confinement->matters, matter));
}

static bool sift(void *context, Event *event, bool legible, uint64_t matter)
{
    const Sieve *sieve = context;
    /* Without its detail, nobody can tell whose matter it was. */
    if (!legible)
        return !is_confined(&sieve->confinement) || !action_is_act(event->entry.action);
    if (!is_of_item(sieve, event) || !may_know(sieve, event, matter))
        return false;
    if (event->entry.action == ACTION_PRODUCTION_NUMBERED &&
        journal_is_open(sieve->journal, matter))
        numberset_add(sieve->productions, event->entry.number);
    return true;
}

static Confinement confinement_of(const Viewed *viewed)
{
    return viewed->asked.searcher ? *searcher_confinement(viewed->asked.searcher)
                                  : (Confinement){0};
}

bool trail_tell(const Trail *trail, const Viewed *viewed, Journal *journal, GError **error)
{
    if (!matter_option_number(&viewed->asked.matter, viewed->catalog, &journal->matter, error))
        return false;
    g_autoptr(NumberSet) productions = numberset_new();
    g_autoptr(GString) trimmed = g_string_new(NULL);
    Sieve sieve = {trail, journal, confinement_of(viewed), productions, trimmed};
    journal->sift = sift;
    journal->sieve = &sieve;
    uint64_t number = 0, size = ledger_size(viewed->archive->ledger);
    bool told = true;
    for (; told && numberset_next(trail->entries, &number) && number < size; number++)
        told = journal_print(journal, number, error);
    journal->sift = NULL;
    journal->sieve = NULL;
    return told && journal_end(journal, error) && catalog_check_current(viewed->catalog, error);
}

bool trail_is_abridged(const Viewed *viewed)
{
    Confinement confinement = confinement_of(viewed);
    return is_confined(&confinement);
}
