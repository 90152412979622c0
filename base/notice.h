/* Words for the person at the controls, from layers that do not print. */
#pragma once
#include <glib.h>

/* Set once, before any thread starts. The handler may be called from any thread. */
void notice_set_handler(void (*handler)(const char *message));

void notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
