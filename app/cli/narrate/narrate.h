/* Says what an event means, in words and as JSON. */
#pragma once
#include "archive/archive.h"
#include "base/json.h"

/*
 * A phrase for an event whose detail is read; its facts are added to `object`. With `archive`, the
 * records that it refers to are named by their paths too.
 */
char *narrate(Archive *archive, const Event *event, Json *object);

/* The account that made an entry, as people know it. */
char *narrate_actor(const Entry *entry);
