/* Starting and ending the muniment-worker program. */
#pragma once
#include "discovery/worker/protocol.h"
#include "discovery/worker/worker.h"

typedef struct {
    pid_t pid;  /* 0 while none runs */
    int socket; /* after worker_process_start, it does not block */
    Inbox inbox;
    char *extractors; /* as it named them */
} WorkerProcess;

/* Returns once the worker is confined. It dies with the calling thread. */
bool worker_process_start(WorkerProcess *process, const WorkerSetup *setup, GError **error);

/* The same for another `mode` that takes a setup. */
bool worker_process_start_as(WorkerProcess *process, char *mode, const WorkerSetup *setup,
                             GError **error);

/* Only starts one with the option `mode`, and leaves its socket blocking. */
bool worker_process_spawn(WorkerProcess *process, char *mode, GError **error);

/* Bytes in memory now; 0 if that cannot be told. */
uint64_t worker_process_resident(const WorkerProcess *process);

/* Hangs up, kills it if it is still there after `patience_ms`, and returns its wait status. */
int worker_process_stop(WorkerProcess *process, int patience_ms);

/* Runs one to its end with the option `mode`, and `file` in the socket's place. */
bool worker_process_run(char *mode, int file, GError **error);
