/* Says what a destruction did, and what is left of the entries that it erased. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_destruction(Story *story, const Destruction *destruction);
void tell_disposal_end(Story *story);

/* As narrate, for an event of which only the entry is left. */
char *narrate_erased(Archive *archive, const Event *event, Json *object);
