/* Paths, which may hold any bytes but NUL. */
#pragma once
#include <stdbool.h>

/* The part after the last slash, borrowed. */
const char *path_name(const char *path);

/* Whether `path` is `folder` or lies below it. Both are resolved. */
bool path_is_within(const char *path, const char *folder);

/* Absolute, with links followed as far as it exists. */
char *path_resolve(const char *path);
