/* One run of an outside program, as the launcher sees it. */
#pragma once
#include "discovery/worker/setup.h"

/* Borrowed descriptors. `typed` may be -1. */
typedef struct {
    int input, typed, list;
} RunFiles;

/*
 * Sends what the program prints to `socket`, until it ends, or the worker there speaks or goes.
 * Returns its wait status or LAUNCH_UNABLE. By then none of its processes or files is left.
 */
int run_command(const WorkerSetup *setup, unsigned number, RunFiles files, int socket,
                GString *complaint);
