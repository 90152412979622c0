/* Shows how far long work has come, how fast it goes and how long is left, on a terminal. */
#pragma once
#include "base/progress.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *doing;  /* as "Capturing" */
    const char *things; /* as "files"; NULL if only bytes are counted */
    const Progress *progress;
    unsigned passes; /* how often each byte is counted */
} MeterStage;

typedef struct Meter Meter;

/* `share` is from 0 to 1, or below 0 while unknown. It is called on the meter's own thread. */
typedef void MeterFunc(const char *line, double share);

/* From now on meters are shown by this, and not on the terminal. */
void meter_divert(MeterFunc *show);

/* Shows the first stage that is not finished. NULL, which needs no stopping, if not wanted. */
Meter *meter_start(const MeterStage *stages, size_t count);

void meter_stop(Meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meter, meter_stop)
