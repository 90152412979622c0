/* What needs a person's attention in an archive. It reads no content, and asks no server but the
 * cluster. */
#pragma once
#include "archive/archive.h"
#include "base/json.h"

typedef struct {
    Archive *archive;
    uint64_t verify_days, drill_days, lag_hours, copies;
    uint64_t free_bytes; /* 0 for a twentieth of the disk */
    int64_t now;
    bool patient; /* work that is under way is no reason, and does not end an earlier one */

    /* Of the run. */
    const char *check;
    Json *reasons;
} Examination;

/* With the limits that `health` has unless it is given others. */
Examination examination_usual(Archive *archive);

/* `skip` is NULL, or names checks with commas between. FAULT_REFUSED: one is unknown. */
bool examination_check_names(const char *skip, GError **error);

/* What a reason is about when its check could not be made. */
#define ABOUT_THE_CHECK ""

/* A list of objects with `check`, `reason`, and `about`, which stays the same while it lasts. */
Json *examination_run(Examination *examination, const char *skip);
