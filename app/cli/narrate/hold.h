/* Says what the events of holds and their notices mean. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_hold_act(Story *story);

/* The number of the matter that such an event belongs to, or 0. */
uint64_t hold_act_matter(const Event *event);
