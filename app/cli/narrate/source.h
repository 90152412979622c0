#pragma once
#include "app/cli/narrate/story.h"

/* The events of named sources and of offloading. */
void tell_sourcing(Story *story, const EventMessage *as);
