/* A program that works for a crawl, and is heard under a time-out and the crawl's pace. */
#pragma once
#include "ingest/pace.h"

/* Use it from one thread at a time. */
typedef struct Child Child;

typedef enum {
    /* Its three streams are pipes. All that it starts is killed with it, or if the crawl dies. */
    WIRING_PIPES,

    /* With these it is in a session of its own, where it gets no Ctrl-C and has no terminal. */
    WIRING_SOCKET,        /* it reads and answers on its standard input, and prints to nowhere */
    WIRING_ALL_BY_SOCKET, /* all three streams are that socket */
} Wiring;

/* Runs it in `folder`, or with NULL in this process's, and with only those variables. */
Child *child_start(const char *const *words, const char *const *variables, const char *folder,
                   Wiring wiring, GError **error);

/* Gives it input, while it is being heard. The copy that waits meanwhile is wiped. */
void child_tell(Child *child, Slice bytes);

/* Ends its input, once it has been told all. */
void child_hang_up(Child *child);

/*
 * Waits for up to `most` bytes, which are borrowed until the next call; none once it has exited and
 * there are no more. It fails as pace_check does; and with FAULT_OFFLINE after a silence of
 * `patience` microseconds, unless that is 0.
 */
bool child_hear(Child *child, size_t most, Pace *pace, int64_t patience, Slice *bytes,
                GError **error);

/* After its end, as waitpid gives it. */
int child_status(const Child *child);

/* The last of its standard error, if that is a pipe. */
const char *child_complaints(const Child *child);

/* Kills it. */
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)
