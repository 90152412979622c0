/* The reasons for an exception, as people type them and as they are explained. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Puts `typed`, which may be NULL, in lower case. FAULT_REFUSED: there is no such reason. */
bool reason_check(char *typed, GError **error);

/* What can be done about it; NULL for a reason of a later version. */
const char *reason_cure(const char *reason);
