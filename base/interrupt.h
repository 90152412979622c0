/* A request to stop, which long work polls so that it can stop at a clean place. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP make the request; a second SIGINT or SIGTERM kills. */
void interrupt_catch_signals(void);

/* Makes the request from within, as when one of several threads has failed. */
void interrupt_request(void);

bool interrupt_requested(void);

/* False, with FAULT_INTERRUPTED, once the request is made. */
bool interrupt_check(GError **error);
