/* Says what was done to the retention policy, and to the events that its periods run from. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_policy(Story *story);
void tell_occurrences(Story *story);
