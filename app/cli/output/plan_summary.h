/* A plan as its approver sees it: what it would destroy, by class and owner, and what stays. */
#pragma once
#include "base/json.h"
#include "retention/plans/judgement.h"
#include "retention/plans/plan_list.h"

/* Everything is borrowed. */
typedef struct {
    Catalog *catalog;
    const Plans *plans;
    const Plan *plan; /* perhaps of a draft */
    const PlanList *list;
    const Judgement *judgement; /* of its records as they stand now; or NULL */
} PlanView;

/* run, cancelled, approved or proposed. */
const char *plan_state(const Plan *plan, const PlanList *list);

Json *plan_summary(const PlanView *view, GError **error);

/* On standard error: its warnings, and any jump of the clock. */
void print_plan_warnings(const Json *summary);

/* With its warnings, and unless `json` the step that comes next. */
void print_plan(const Json *summary, bool json);

/* Makes a plan of the judgement, or with `dry` only a draft, and prints it. */
bool propose_and_print(Searcher *searcher, const Plans *plans, const Erasure *erasure,
                       const Judgement *judgement, bool dry, bool json, GError **error);
