/* A list of passwords to try on encrypted documents. It is never stored. */
#pragma once
#include "app/cli/invocation.h"

#define OPTION_PASSWORDS(variable)                                                                 \
    OPTION_TEXT("passwords", variable, "FILE", "Passwords to try on documents, one a line")

/* The passwords, a line each, in UTF-8. With no `path` there are none. */
char *passwords_load(const char *path, GError **error);
