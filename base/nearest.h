/* Finds the name that a person most likely meant, among those that are offered. */
#pragma once
#include <stddef.h>

/* Start with `Nearest nearest = {.typed = text}`. All text is borrowed UTF-8. */
typedef struct {
    const char *typed;
    const char *name; /* NULL while none is near */
    size_t edits;
} Nearest;

/* Letter case does not count. Of equally near names, the first is kept. */
void nearest_offer(Nearest *nearest, const char *name);
