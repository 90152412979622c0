#pragma once
#include "app/cli/narrate/story.h"

/* The events of productions, redactions and clawbacks. */
void tell_producing(Story *story, const EventMessage *as);
