/* Prints a policy's file plan, the records under it, and what a change would do. */
#pragma once
#include "app/cli/output.h"
#include "retention/schedule/simulation.h"

typedef enum { FORM_PLAIN, FORM_JSON, FORM_CSV } Form;

/* Each line as a notice. */
void print_notices(const GPtrArray *warnings);

/* Each class, with how many records it governs at `now`; and the schedule's warnings. */
bool print_file_plan(Schedule *schedule, int64_t now, Form form, GError **error);

/* The records that a class governs and that are in a state; either name may be NULL for any. */
bool print_terms(Schedule *schedule, const char *class_name, const char *state, int64_t now,
                 Form form, GError **error);

/* Counts each effect; or with `listed`, an effect's name or "all", lists the records. */
bool print_simulation(Schedule *before, Schedule *after, const char *listed, int64_t now, Form form,
                      GError **error);
