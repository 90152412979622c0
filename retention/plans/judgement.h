/* Whether records may go: the schedule, the holds and the deferrals taken together. */
#pragma once
#include "retention/holds/coverage.h"
#include "retention/plans/plans.h"
#include "retention/schedule/schedule.h"

/* Everything is borrowed for the call. */
typedef struct {
    const Plans *plans;
    const Erasure *erasure; /* NULL for expiry */
    const NumberSet *among; /* NULL for all, and then only those whose period has ended are given */
    int64_t now;

    /* Each that is set narrows it. FAULT_REFUSED if no record has it. */
    const char *class_name, *owner, *source;
} Question;

/* What many verdicts have in common. It is the judgement's, and its text may be NULL. */
typedef struct {
    const char *class_name, *authority; /* where a class resists an erasure, that one */
    const char *owner; /* none for a request, whose plans must not point to a person */
    unsigned approvals;
} Basis;

typedef struct {
    uint64_t record : 56;
    Standing standing : 7;
    bool at_source : 1;
    uint64_t size;
    int64_t due; /* the end of the basis's period, if it is known */
    const Basis *basis;
} Verdict;

/* It must not outlive its searcher. */
typedef struct {
    GArray *verdicts; /* in the order of records */
    uint64_t uncovered;
    bool narrowed;
    GPtrArray *warnings; /* of the schedule and the holds */
    Schedule *schedule;
    Coverage *coverage;
    GStringChunk *strings;
    GHashTable *bases;
} Judgement;

Judgement *judgement_make(Searcher *searcher, const Question *question, GError **error);

/* NULL if it has none. */
Verdict *judgement_of(const Judgement *judgement, uint64_t record);

uint64_t judgement_count(const Judgement *judgement, Standing standing);

void judgement_free(Judgement *judgement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judgement, judgement_free)
