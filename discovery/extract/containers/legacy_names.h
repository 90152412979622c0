/* Names and comments in a code page that the archive does not state. */
#pragma once
#include "base/slice.h"

/* One name is little to guess from, so all of an archive's are judged together. Start as {0}. */
typedef struct {
    GString *sample;
    size_t judged; /* how much of the sample */
    char charset[48];
} LegacyNames;

void legacy_names_learn(LegacyNames *names, Slice name);

/* As UTF-8, which it may be already. */
char *legacy_names_decode(LegacyNames *names, Slice name);

void legacy_names_clear(LegacyNames *names);
