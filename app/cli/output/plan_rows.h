/* The records of a plan or a request, a row each: for people, as JSON, or as CSV. */
#pragma once
#include "app/cli/output/plan_summary.h"

typedef enum { ROWS_TEXT, ROWS_JSON, ROWS_CSV } RowFormat;

/* Everything is borrowed. */
typedef struct {
    Searcher *searcher;
    const Plans *plans;
    const Erasure *erasure;     /* or NULL */
    const Judgement *judgement; /* of today; or NULL */
    RowFormat format;
    const char *only; /* a standing, or NULL */
} Rows;

/* FAULT_REFUSED unless it is NULL or a standing that a row can have. */
bool rows_check_only(const char *only, GError **error);

bool print_plan_rows(const Rows *rows, const Plan *plan, const PlanList *list, GError **error);

/* Those in `records`, as the judgement has them; the others as destroyed. */
bool print_judged_rows(const Rows *rows, const NumberSet *records, GError **error);

/* The same, as an array. */
Json *judged_rows_json(const Rows *rows, const NumberSet *records, GError **error);
