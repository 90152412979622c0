/* Tells of the web application's users, and of what they have seen. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_serving(Story *story, const EventMessage *as);

/* Whether it belongs in the report of searches. */
bool access_is_search(const AccessDetail *access);
