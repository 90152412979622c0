/* Prints ledger entries in words or as JSON, without showing one matter's work outside it. */
#pragma once
#include "app/cli/visitor.h"
#include "base/json.h"

/* Start with `g_auto(Journal) journal = {archive, json}`. */
typedef struct {
    Archive *archive;
    bool json;
    uint64_t matter;  /* whose events are told in full */
    bool all_matters; /* everyone's are */
    bool csv;         /* with these columns: */
#define JOURNAL_COLUMNS "entry,time,user,action,matter,query,hits,address,summary"

    /*
     * Each may be NULL. `sift` may trim an event, whose `as` is set if it is `legible`, or with
     * false leave it out. `told`, an array, gets the entries in place of standard output.
     */
    bool (*sift)(void *sieve, Event *event, bool legible, uint64_t matter);
    void *sieve;
    Json *told;

    Event event;
    uint64_t unreadable;
    bool tried_names;
    Definitions *names;
} Journal;

/* Whether the events of that matter, or with 0 of none, are told in full and not only in outline.
 */
static inline bool journal_is_open(const Journal *journal, uint64_t matter)
{
    return !matter ||
           (visitor_knows(matter) && (journal->all_matters || matter == journal->matter));
}

bool journal_print(Journal *journal, uint64_t number, GError **error);

/* Fails if the detail of an entry could not be read. */
bool journal_end(const Journal *journal, GError **error);

void journal_clear(Journal *journal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Journal, journal_clear)
