/* Tells the events that concern keys, media, copies and outside proof. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_safekeeping(Story *story, const EventMessage *as);
