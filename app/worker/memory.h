/* The limit on what parsers may allocate. Under AddressSanitizer there is none. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Allows `bytes` more than is in use now. A crash after a refusal exits as WORKER_EXIT_MEMORY. */
bool memory_limit(uint64_t bytes, GError **error);

/* Exits as WORKER_EXIT_MEMORY if an allocation was refused, since a parser may have hidden that. */
void memory_exit_if_refused(void);
