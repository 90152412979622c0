/* Which records the holds in force keep. Doubt means held. */
#pragma once
#include "discovery/search/searcher.h"
#include "retention/holds/hold_census.h"

typedef struct Coverage Coverage;

/*
 * For the holds at the searcher's position, and the records in `among` or with NULL all. It fails
 * rather than leave a hold unjudged. The searcher may be an excerpt's.
 */
Coverage *coverage_find(Searcher *searcher, const NumberSet *among, GError **error);

/* For showing what one hold keeps. It borrows the hold, which may be only proposed. */
Coverage *coverage_find_one(Searcher *searcher, const Hold *hold, GError **error);

/*
 * The same for `holds`, in the order of placing, and a few records, without a pass over the others.
 * Its warnings mean nothing.
 */
Coverage *coverage_find_for_few(Searcher *searcher, const GPtrArray *holds, const NumberSet *few,
                                GError **error);

/* Those that any hold keeps. */
const NumberSet *coverage_records(const Coverage *coverage);

/* Those that one of its holds keeps, by the hold's entry; with `tie` below TIES, in that way.
 */
NumberSet *coverage_kept_by(const Coverage *coverage, uint64_t hold, unsigned tie);

/* NULL if no hold is in force, or only some records were asked about. It needs the searcher still.
 */
const HoldCensus *coverage_census(const Coverage *coverage);

/* The names of the holds that keep a record, in the order of placing. Only the array is yours. */
GPtrArray *coverage_holds_of(const Coverage *coverage, uint64_t record);

/* How a hold comes to keep a record. Where several are true, the first counts. */
typedef enum {
    TIE_NAMED,
    TIE_MATCH,
    TIE_UNDATED,
    TIE_UNSEARCHABLE,
    TIE_LINKED,
    TIE_EARLIER,
    TIE_UNREAD, /* the only one that can lapse: the record's first reading decides */
    TIE_DIRECTORY,
    TIE_VERSION,
    TIE_FAMILY,
    TIES
} Tie;

/* For scripts, as "named"; and for people, as "the hold names it by id". */
const char *tie_name(Tie tie);
const char *tie_words(Tie tie);

typedef struct {
    const Hold *hold; /* borrowed from the coverage */
    Tie tie;
} Grip;

/* An array of Grip: each hold on a record, in the order of placing. */
GArray *coverage_grips(const Coverage *coverage, uint64_t record);

/*
 * Lines for the person, such as that a hold names nobody known or matches nothing. They speak of
 * all the searcher's records, whatever `among` was, so an excerpt's mean nothing.
 */
const GPtrArray *coverage_warnings(const Coverage *coverage);

void coverage_free(Coverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)
