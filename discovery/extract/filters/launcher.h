/*
 * A process beside each worker that starts outside programs for it, since a worker can start
 * none. It never looks into a document. When the worker ends, however that comes about, it kills
 * what it started, removes its files, and ends too.
 */
#pragma once
#include "discovery/worker/protocol.h"
#include "discovery/worker/setup.h"

/* What passes between the two, in the frames of worker/protocol.h. */
typedef enum {
    LAUNCH_INPUT = 1,  /* more bytes of it; it serves each run until LAUNCH_FORGET */
    LAUNCH_INPUT_FILE, /* instead: a descriptor comes with the frame */
    LAUNCH_TYPED,      /* all of standard input, for the next run */
    LAUNCH_LIST,       /* more bytes of the list, for the next run */
    LAUNCH_RUN,        /* a CommandNumber, as an unsigned */
    LAUNCH_STOP,       /* the run, if it is not over */
    LAUNCH_FORGET,
    LAUNCH_OUTPUT, /* from the launcher: more of what the program printed */
    LAUNCH_ENDED,  /* once for each run: its wait status as an int, and what it complained of */
} LaunchFrame;

enum { LAUNCH_UNABLE = -1 }; /* instead of a wait status: the program never ran */

/*
 * Starts it as a child of this process's parent, in this process's group, so that the parent can
 * wait for it. Returns the socket to it, or -1.
 */
int launcher_start(const WorkerSetup *setup, GError **error);

/* `file` goes along unless it is -1. False if the other side is gone. */
bool launch_send(int socket, LaunchFrame kind, Slice payload, int file);
