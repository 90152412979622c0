/* Whose work an event is, and how much of it the visitor may be told. */
#pragma once
#include "archive/archive.h"
#include "base/json.h"

/* The number of the matter that the event belongs to, or 0; and what may be said outside that. */
uint64_t event_matter(const Event *event, const char **outline);

/*
 * Whether the visitor may learn that it happened at all; ask before narrating it. One who sees only
 * a part of the archive learns of no event whose detail is gone.
 */
bool event_is_in_sight(const Event *event, bool has_detail);

/* Whether they may be told more than its action, given what narrating it has brought out. */
bool event_may_be_told(Archive *archive, const Event *event, const Json *facts);
