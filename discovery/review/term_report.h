/* The search-term report: what each term of a list finds within a scope. */
#pragma once
#include "discovery/review/term_list.h"
#include "discovery/search/scope.h"

typedef struct {
    uint64_t hits;
    uint64_t with_families;
    uint64_t unique;              /* hits of no other term */
    uint64_t versions, documents; /* the records that hold the hits, and their paths */
    GArray *by_custodian;         /* of uint64_t: hits, as the report's custodians are ordered */
} Figures;

typedef struct {
    const ListedTerm *listed;
    char *fault; /* why it was not searched; then the rest is empty */
    char *reading;
    GPtrArray *warnings;
    GPtrArray *expansions; /* of Expansion; NULL unless they were asked for */
    Figures figures;
} TermRow;

typedef struct {
    GArray *rows;
    GPtrArray *custodians; /* all that have items in the scope, by name; NULL, for none, is last */
    Figures total;         /* of the items that any term hits */
    Figures scope;         /* of all that was searched */
    uint64_t unsearchable, undated, undated_unsearchable; /* as in a Result */
    uint64_t folded; /* hits left out of the total as duplicates */
    unsigned faults;
} TermReport;

/* Borrows the list. A term that is refused gets its fault, and the others go on. */
TermReport *term_report_make(Scope *scope, const TermList *list, bool with_expansions,
                             GError **error);

void term_report_free(TermReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TermReport, term_report_free)
