/* An archive opened for searching: the index, joined with what the catalog knows of each record. */
#pragma once
#include "archive/catalog/custodians.h"
#include "discovery/query/lexicon.h"
#include "discovery/query/snippet.h"
#include "discovery/query/sweep.h"
#include "discovery/search/confinement.h"
#include "discovery/search/roster.h"

/* Borrows an unlocked archive, and writes nothing. It sees nothing that is added later. */
typedef struct Searcher Searcher;

/* FAULT_DAMAGED: the index needs a rebuild. */
Searcher *searcher_open(Archive *archive, GError **error);

/* The same, seeing only the first `position` entries of the ledger. */
Searcher *searcher_open_at(Archive *archive, uint64_t position, GError **error);

/*
 * The same, with the site words of an entry that searcher_words_entry once gave. If the archive's
 * index has others, this first builds a temporary one, which takes as long as a rebuild.
 */
Searcher *searcher_open_with_words(Archive *archive, uint64_t position, uint64_t words_entry,
                                   GError **error);

/*
 * Makes it see the acts, such as taggings, that the ledger has gained, and no other records.
 * Nothing that was borrowed from it may be in use, and it must not be confined.
 */
bool searcher_catch_up(Searcher *searcher, GError **error);

/*
 * From now on every answer is as if the archive had nothing else; with NULL, as it was opened.
 * Nothing that was borrowed from it may be in use.
 */
bool searcher_confine(Searcher *searcher, const Confinement *confinement, GError **error);
const Confinement *searcher_confinement(const Searcher *searcher);

/* How many entries it sees. */
uint64_t searcher_position(const Searcher *searcher);

/* Why the index does not cover them all, with the cure; NULL if it does. */
const char *searcher_shortfall(const Searcher *searcher);

Catalog *searcher_catalog(const Searcher *searcher);
Index *searcher_index(const Searcher *searcher);
Sweep *searcher_sweep(Searcher *searcher);
const Custodians *searcher_custodians(const Searcher *searcher);

/* The dictionaries in effect at its position, but the site words that its index was built with. */
const Lexicon *searcher_lexicon(const Searcher *searcher);

/* The `configured` entry that those site words come from; 0 for none. */
uint64_t searcher_words_entry(const Searcher *searcher);

/* A warning that other site words are waiting for a rebuild; NULL if none are. */
const char *searcher_words_wait(const Searcher *searcher);

/* The first time, it takes 36 bytes for every item. For a few items, see sift.h. */
const Roster *searcher_roster(Searcher *searcher, GError **error);

bool searcher_has_roster(const Searcher *searcher);

/* As searcher_roster, whatever it is confined to. */
const Roster *searcher_whole_roster(Searcher *searcher, GError **error);

/* Something that is worked out from the whole archive, and so is worth keeping. */
typedef struct {
    void *(*make)(Searcher *searcher, GError **error);
    GDestroyNotify free;
    bool lasting; /* neither a confinement nor an act bears on it */
} Derivation;

/* Makes it the first time, and keeps it for as long as it holds. */
const void *searcher_derive(Searcher *searcher, const Derivation *derivation, GError **error);

bool searcher_has_derived(const Searcher *searcher, const Derivation *derivation);

/* The ways in which an answer about one record can depend on which others exist. */
typedef enum { RELIANCE_FOLDING = 1, RELIANCE_LINKS = 2 /* threads and copies */ } Reliance;

/* Whether any of its searches so far has. */
void searcher_note_reliance(Searcher *searcher, Reliance reliance);
bool searcher_relied(const Searcher *searcher, Reliance reliance);

/* Everything is borrowed for the call. */
typedef struct {
    Id id;
    Id parent; /* `entry` is 0 if it has none in sight */
    const Item *item;
    const Record *record;
    const char *custodian; /* as it is now, or NULL */
} Hit;

typedef bool HitFunc(void *context, const Hit *hit, GError **error);

/* Each of these may be called from a HitFunc. */

/* In the order of their slots. */
bool searcher_each(Searcher *searcher, const ItemSet *slots, HitFunc *each, void *context,
                   GError **error);

bool searcher_visit(Searcher *searcher, uint32_t slot, HitFunc *each, void *context,
                    GError **error);

/* As index_each_item. */
bool searcher_each_item(Searcher *searcher, bool only_exceptions, uint64_t since, HitFunc *each,
                        void *context, GError **error);

/* What the evidence says of an item. It is borrowed until the next of these three calls. */
bool searcher_detail(Searcher *searcher, const Item *item, ItemDetail *detail, GError **error);

/* Sends the item's text, if it has any. */
bool searcher_text(Searcher *searcher, const Item *item, Sink sink, GError **error);

Snippet *searcher_snippet(Searcher *searcher, const Query *query, const Item *item, size_t width,
                          GError **error);

/* Then it takes one more call to free it. */
Searcher *searcher_ref(Searcher *searcher);

void searcher_free(Searcher *searcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Searcher, searcher_free)
