/* Tells of what was taken in from a collector. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_instalment(Story *story);

/* After any event's story: if it is a collector's, when and by whom it was done there. */
void tell_original(Story *story);
