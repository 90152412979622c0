/* Runs one job at a time as a command of its own, so that no job's fault can end the daemon. */
#pragma once
#include "app/daemon/agenda.h"

#include <signal.h>

/* Asks a crawl to give way to other work. */
#define SIGNAL_YIELD SIGUSR1

/* What every job's command line needs. It is all borrowed. */
typedef struct {
    const char *passphrase_file, *verify_slice; /* each may be NULL */
    bool run_approved, json;
} JobOptions;

/* Zeroed, it is idle. */
typedef struct {
    GPid pid;
    Job job;
    uint64_t entry;   /* of the job's source, or 0 */
    int64_t since;    /* by the monotonic clock */
    int64_t launched; /* the same by the calendar */
    uint64_t entries; /* that the ledger had then */
    bool partial;     /* it looks only at paths that a watcher has named */
    bool asked;       /* to end early */
    bool hurried;     /* and before its slice was over */
    bool keeps_turn;  /* it may not be hurried */
} Runner;

void runner_start(Runner *runner, Agenda *agenda, Job job, const JobOptions *options);

/* Whether its job has just ended; with `wait`, once it has. The agenda is then to be refreshed. */
bool runner_reap(Runner *runner, Agenda *agenda, bool wait);

/*
 * Has a job that has had its slice give way, if a more urgent or an equal one is waiting. For a
 * change in a watched folder, or for a person's command, it mostly does so sooner.
 */
void runner_make_way(Runner *runner, Agenda *agenda);

void runner_stop(Runner *runner);
