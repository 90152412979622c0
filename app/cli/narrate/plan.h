/* Says what the events of disposal plans and erasure requests mean. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_plan_act(Story *story);
