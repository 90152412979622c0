/* What all holds need to know of the records, from one pass: whose, from where, and their kin. */
#pragma once
#include "discovery/search/searcher.h"
#include "retention/holds/hold.h"

typedef struct HoldCensus HoldCensus;

typedef enum {
    CENSUS_FULL,
    CENSUS_OF_FEW, /* it may know only those asked about, and all through which they can be held */
    CENSUS_AROUND, /* the same, where it is these others too that are asked about */
    CENSUS_BY_INDEX, /* it may go by the index's columns: for showing, and never for destroying */
} CensusKind;

/* Up to the searcher's position. `holds` is an array of Hold, in order. */
HoldCensus *hold_census_take(Searcher *searcher, const GPtrArray *holds, CensusKind kind,
                             const NumberSet *few, GError **error);

const NumberSet *hold_census_records(const HoldCensus *census);

/* Whether it has found that these are the very records that the index has. */
bool hold_census_is_indexed(const HoldCensus *census);

typedef enum {
    ORIGIN_SOURCE,
    ORIGIN_PLACE,     /* its source, or a folder around it that some hold names as a source */
    ORIGIN_CUSTODIAN, /* the present one, by any name that was merged into it or is its person's */
    ORIGIN_EVER,      /* likewise, any that it has had since the hold was placed */
    ORIGIN_ALWAYS,    /* each that it has had since then, by its own name */
} OriginKind;

/* A record without a custodian has the empty name. */
typedef bool NameTest(const void *context, const char *name);

/* The records that pass. */
NumberSet *hold_census_select(const HoldCensus *census, const Hold *hold, OriginKind kind,
                              NameTest *test, const void *context);

/* Whether any does. */
bool hold_census_knows(const HoldCensus *census, const Hold *hold, OriginKind kind, NameTest *test,
                       const void *context);

/* Whether any record has that very name now, in any letter case. */
bool hold_census_has_custodian(const HoldCensus *census, const char *name);

/* The custodian's or source's name that was most likely meant, borrowed; or NULL. */
const char *hold_census_nearest(const HoldCensus *census, bool of_sources, const char *typed);

/* The sources of these records, or their present custodians, in order. Only the array is yours. */
GPtrArray *hold_census_names(const HoldCensus *census, bool of_sources, const NumberSet *records);

/* The other versions of their documents, through any rename and past destroyed versions. */
NumberSet *hold_census_kin(HoldCensus *census, const NumberSet *records, GError **error);

/* The other members of their received families, and all versions of those. */
NumberSet *hold_census_families(HoldCensus *census, const NumberSet *records, GError **error);

void hold_census_free(HoldCensus *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HoldCensus, hold_census_free)

/* Each is a NameTest whose context is an array of names, which are compared whole, in any case. */
NameTest is_among_custodians, is_among_sources;
