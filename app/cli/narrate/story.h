/* An event being told, in words and as JSON at once. */
#pragma once
#include "archive/archive.h"
#include "base/json.h"

typedef struct {
    Archive *archive; /* may be NULL */
    const Event *event;
    GString *words;
    Json *facts;
} Story;

/* Says `before` and the value, unless either is NULL; scripts get it either way. */
void tell(Story *story, const char *before, const char *key, const char *value);
void tell_time(Story *story, const char *before, const char *key, int64_t time);
void tell_hash(Story *story, const char *before, const char *key, Slice hash);

/* Names an earlier entry by its id and, if it is a record that can be read, by its path. */
void tell_entry(Story *story, const char *before, const char *key, uint64_t number);
