/* Tells threads that an earlier stage has more for them, or has ended. Zeroed, it is ready. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t signals;
    bool closed;
} RelayState;

typedef struct {
    GMutex mutex;
    GCond changed;
    RelayState state;
} Relay;

void relay_signal(Relay *relay);
void relay_close(Relay *relay);

/* Take this before looking for work; if none is found and it was closed, none will come. */
RelayState relay_state(Relay *relay);

/* Returns once the state is no longer `seen`. */
void relay_wait(Relay *relay, RelayState seen);

/* The same, or false after that many microseconds. */
bool relay_wait_for(Relay *relay, RelayState seen, int64_t most);

void relay_clear(Relay *relay);
