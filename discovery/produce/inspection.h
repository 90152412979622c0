/* Reads a production's files back, to see that nothing withheld or redacted is in them. */
#pragma once
#include "base/spool.h"
#include "discovery/produce/shipment.h"

/* Start with `g_auto(Inspection) inspection = {0}`. */
typedef struct {
    Spool *sums;    /* a line for each file, as sha256sum writes it */
    Json *findings; /* each with `where`, `of` and `what` */
    uint64_t grave; /* those that nobody can let pass */
} Inspection;

/* Of the exhibits' files and `tables`. It removes every other file but UNFINISHED_FILE. */
bool inspection_make(Inspection *inspection, const Shipment *shipment, const GPtrArray *tables,
                     GError **error);

/* Reads one more file for its line. */
bool inspection_add_sum(Inspection *inspection, const char *folder, const char *path,
                        GError **error);

void inspection_clear(Inspection *inspection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inspection, inspection_clear)
