/* Tells of review batches and alerts. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_reviewing(Story *story, const EventMessage *as);
